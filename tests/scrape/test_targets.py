"""Which broker /probe means, where one host has several."""

import pytest

from amq_exporter.scrape.fleet import Fleet
from amq_exporter.settings import Settings

URLS = ["proxy:80/billing", "proxy:80/orders/api/jolokia", "single:80/billing"]


@pytest.mark.parametrize(
    "settings",
    [
        {"brokers": [{"name": url[::-1], "url": url} for url in URLS]},
        {"brokers": [], "probe": {"allow": URLS}},
    ],
    ids=["configured", "allowed"],
)
async def test_the_path_picks_the_broker(settings):
    expected = {
        "proxy:80/billing": URLS[0],
        "proxy:80/orders": URLS[1],
        "http://proxy/billing/api/jolokia/": URLS[0],
        "proxy:80/other": None,
        "proxy:80": None,
        "single:80": URLS[2],
        "single:80/orders": None,
    }
    fleet = Fleet(Settings.model_validate(settings))
    found = {asked: fleet.find(asked) for asked in expected}
    await fleet.close()

    urls = {a: t and str(t.settings.url).removeprefix("http://") for a, t in found.items()}
    assert urls == expected
