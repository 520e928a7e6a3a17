import pytest
import yaml

from tests.lab.processes import ROOT, wait_until


@pytest.mark.brokers("classic-6.3")
@pytest.mark.heavy
def test_the_example_reads_each_broker_through_exactly_one_exporter(lab, broker):
    names = [f"broker-{number}" for number in range(8)]
    config = {"brokers": [{"name": name, "url": broker.address} for name in names]}
    exporters = [lab.exporter(config=config) for _ in range(2)]
    example = (ROOT / "examples/prometheus-sharded.yml").read_text()
    for number, exporter in enumerate(exporters):
        example = example.replace(f"exporter-{number}:19161", exporter.address)
    prometheus = lab.prometheus({**yaml.safe_load(example), "global": {"scrape_interval": "3s"}})

    def brokers(query):
        return sorted(series["metric"]["broker"] for series in prometheus.query(query))

    readers = "amq_exporter_broker_requests_total > 0"
    wait_until(lambda: set(brokers("activemq_up == 1")) == set(names), "every broker", interval=0.5)
    wait_until(lambda: set(brokers(readers)) == set(names), "the exporters' counts", interval=0.5)

    assert brokers('activemq_up{job="amq-exporter"}') == names
    assert brokers(readers) == names
    assert len(prometheus.query(f"count by (instance) ({readers})")) == 2
