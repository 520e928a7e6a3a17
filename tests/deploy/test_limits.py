"""The manifests' limits, against what the default settings let the exporter use."""

import re

import pytest

from amq_exporter.settings import Settings
from amq_exporter.web.listener import MOST_CLIENTS
from tests.lab.processes import ROOT

MIB = 1 << 20
# The measurements under Resources in docs/deployment.md, rounded up.
AT_REST = 64 * MIB
BYTES_PER_REPLY_BYTE = 12

LIMITS = {
    "Sidecar": ("kustomize/sidecar/container.yaml", r"limits:\s+memory: (\d+)Mi"),
    "Chart": ("helm/amq-exporter/values.yaml", r"limits:\s+(?:#.*\s+)*memory: (\d+)Mi"),
    "systemd": ("systemd/amq-exporter.service", r"MemoryMax=(\d+)M"),
    "Compose": ("compose/compose.yaml", r"mem_limit: (\d+)m"),
}


def number_in(file, pattern):
    (number,) = re.findall(pattern, (ROOT / "deploy" / file).read_text())
    return int(number)


@pytest.mark.parametrize("way", LIMITS)
def test_the_memory_limit_holds_the_largest_replies_that_are_accepted(way):
    defaults = Settings()
    in_flight = defaults.max_requests * defaults.max_reply_bytes
    assert number_in(*LIMITS[way]) * MIB >= AT_REST + BYTES_PER_REPLY_BYTE * in_flight


@pytest.mark.parametrize("way", LIMITS)
def test_the_manual_states_the_memory_limit(way):
    manual = (ROOT / "docs/deployment.md").read_text()
    assert f"limits the exporter to {number_in(*LIMITS[way])} MiB" in manual


def test_systemd_allows_descriptors_for_every_client_and_request():
    allowed = number_in("systemd/amq-exporter.service", r"LimitNOFILE=(\d+)")
    assert allowed >= 4 * max(MOST_CLIENTS, Settings().scrape.max_requests)
