import pytest

from tests.faults.fixtures import DEPTHS, depths, failed_collectors


@pytest.mark.brokers("artemis")
async def test_one_configuration_survives_a_move_from_classic_to_artemis(lab, proxy, reader):
    exporter = reader(proxy.address)
    assert depths(await exporter.scrape()) == DEPTHS

    proxy.broker = lab.broker()
    proxy.broker.send("orders", 7)
    metrics = await exporter.scrape()
    assert metrics.by("flavor", "activemq_broker_info") == {"artemis": 1}
    assert depths(metrics) == {"orders": 7, "DLQ": 0, "ExpiryQueue": 0}
    assert failed_collectors(metrics) == set()
