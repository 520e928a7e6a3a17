"""The manual's recipes on a real Prometheus. Only ports, addresses and intervals are changed."""

import pytest
import yaml

from tests.deploy.resolver import Resolver
from tests.deploy.tools import conda_tool
from tests.faults.fixtures import DEPTHS
from tests.lab.broker import PASSWORD, USER
from tests.lab.exporter import COMMAND, http_get
from tests.lab.processes import ROOT, wait_until
from tests.lab.prometheus import Prometheus
from tests.settings.pages import example

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900)]

PAIR = ("orders-a.mq.example", "orders-b.mq.example")


@pytest.fixture
def resolver(tmp_path, own, broker):
    services = [("_jolokia._tcp.orders.mq.example", host, broker.http_port) for host in PAIR]
    return own(Resolver(tmp_path, [*PAIR, "mq.billing.example"], services))


@pytest.fixture
def exporter(tmp_path, start, broker, resolver):
    text = example("discovery.md", "yaml").replace("8161", str(broker.http_port))
    config = yaml.safe_load(text.replace("10.42.", "127.0."))
    del config["web"]  # It listens on loopback.
    for login in (config, *config["probe"]["logins"].values()):
        file = tmp_path / login["password_file"]
        file.write_text(PASSWORD)
        login.update(username=USER, password_file=str(file))
    return start(config=config, env={}, command=(*resolver.wrapper, *COMMAND))


@pytest.fixture
def discover(tmp_path, own, exporter, resolver):
    """Runs a recipe, and gives each broker's labels once so many are up."""

    def run(recipe, brokers, edit=lambda job: None, **options):
        text = (ROOT / f"examples/prometheus-{recipe}.yml").read_text()
        config = yaml.safe_load(text.replace("amq-exporter:19161", exporter.address))
        [job] = config["scrape_configs"]
        job.update(scrape_interval="2s", scrape_timeout="2s")
        edit(job)
        prometheus = own(Prometheus(tmp_path, config, wrapper=resolver.wrapper, **options))
        depths = f'activemq_queue_messages{{destination="orders"}} == {DEPTHS["orders"]}'
        wait_until(lambda: len(prometheus.query(depths)) == brokers, "scrapes", interval=0.2)
        assert len(prometheus.api("targets")["activeTargets"]) == brokers
        found = {s["metric"]["broker"]: s["metric"] for s in prometheus.query("activemq_up == 1")}
        for series in prometheus.query("activemq_broker_ha_info"):
            found[series["metric"]["broker"]] |= series["metric"]
        page = http_get(exporter.url)
        assert [name for name in found if f"<h2>{name}</h2>" not in page] == []
        assert {labels["job"] for labels in found.values()} == {"amq-exporter"}
        return found

    return run


def groups(found):
    return {name: labels.get("ha_group") for name, labels in found.items()}


def test_from_a_file(discover, broker, tmp_path):
    listed = (ROOT / "examples/brokers.yml").read_text()
    (tmp_path / "brokers.yml").write_text(listed.replace("8161", str(broker.http_port)))
    pair = {f"{host}:{broker.http_port}": "orders" for host in PAIR}
    assert groups(discover("file", 3)) == pair | {"billing": None}


def test_from_dns(discover, broker):
    found = discover("dns", 2)
    assert groups(found) == {f"{host}:{broker.http_port}": "orders" for host in PAIR}
    assert len({labels["member"] for labels in found.values()}) == 2


def test_from_kubernetes(discover, broker, cluster):
    ports = [
        {"name": "jolokia", "containerPort": broker.http_port},
        {"name": "openwire", "containerPort": broker.port},
    ]
    wanted, group = {"amq-exporter/probe": "true"}, {"amq-exporter/ha-group": "orders"}
    cluster.run_pod("messaging", "mq-0", "127.0.0.1", ports, wanted, group)
    cluster.run_pod("messaging", "unlabelled", "127.0.0.1", ports, {})
    cluster.run_pod("elsewhere", "mq-0", "127.0.0.1", ports, wanted)

    found = discover(
        "kubernetes",
        1,
        lambda job: job["kubernetes_sd_configs"][0].update(cluster.access),
        # Debian builds Prometheus without Kubernetes discovery.
        program=conda_tool("prometheus", ("prometheus=2.34.0",)),
    )

    expected = dict.fromkeys(["broker", "instance", "member"], "messaging/mq-0")
    expected |= {"namespace": "messaging", "ha_group": "orders"}
    assert found["messaging/mq-0"].items() >= expected.items()
