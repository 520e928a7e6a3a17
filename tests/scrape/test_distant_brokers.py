"""A distant broker is read in few requests, and gives the same figures."""

from amq_exporter.jolokia import batching, client
from tests.fake.fixtures import both_flavors


def figures(metrics):
    return {
        (sample.name, *sample.labels.values()): sample.value
        for sample in metrics.samples
        if "_seconds" not in sample.name
    }


@both_flavors
async def test_a_distant_broker_takes_few_requests(flavor, fake, server, reader, monkeypatch):
    fake.queue("orders", ConsumerCount=1)
    fake.consumer("orders")
    if flavor == "classic":
        fake.connector("openwire", 2)
        fake.topic("prices")
        fake.durable("prices", "shop", "ticker")

    async def least_requests():
        exporter, counts = reader(server.address), []
        for _ in range(8):
            server.reply_sizes.clear()
            metrics = await exporter.scrape()
            counts.append(len(server.reply_sizes))
        return min(counts), figures(metrics)

    near, near_figures = await least_requests()
    monkeypatch.setattr(client, "_DISTANT_SECONDS", 0)
    monkeypatch.setattr(batching, "_PROMPT_ROUND_TRIPS", 1e6)
    server.latency = 0.02
    distant, distant_figures = await least_requests()

    assert distant_figures == near_figures
    assert distant <= 6 < near
