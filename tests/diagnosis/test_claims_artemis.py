"""What audit says of a broker.xml is what a broker does that is started with it."""

import pytest

from tests.diagnosis.commands import Audit, Check
from tests.lab.processes import wait_until

pytestmark = pytest.mark.brokers("artemis")

LARGE = {"size": 100_000, "persistent": False}


def setting(match, **keys):
    named = {key.replace("_", "-"): value for key, value in keys.items()}
    body = "".join(f"<{key}>{value}</{key}>" for key, value in named.items())
    return f'<address-setting match="{match}">{body}</address-setting>\n'


SMALL = {"max_size_bytes": "500K", "page_size_bytes": "200K"}
SETTINGS = (
    setting("drop.#", address_full_policy="DROP", **SMALL)
    + setting("drop.heir", redelivery_delay=1)
    + setting("drop.*.paged", address_full_policy="PAGE")
    + setting("fail", address_full_policy="FAIL", **SMALL)
    + setting("block", address_full_policy="BLOCK", **SMALL)
    + setting("page-drop", page_limit_messages=5, page_full_policy="DROP", **SMALL)
    + setting("page-fail", page_limit_messages=5, page_full_policy="FAIL", **SMALL)
    + setting("endless", max_delivery_attempts=-1)
    + setting("nowhere", dead_letter_address="")
    + setting("unbound", dead_letter_address="missing")
    + setting("created", dead_letter_address="made", auto_create_dead_letter_resources="true")
)


def depth(broker, name):
    return broker.read(broker.queue_mbean(name), "MessageCount")


def assert_drops(broker, name):
    assert broker.send(name, 30, **LARGE)["sent"] == 30
    assert depth(broker, name) < 20


def assert_fails_or_loses(broker, name):
    # What is lost is sent on credit that was granted before the address filled.
    with broker.producer(name, sync=False) as unaware:
        counts = unaware.send(2000, size=1000, persistent=False, tolerate_refusal=True)
    assert depth(broker, name) < counts["sent"]
    assert broker.send(name, 3, tolerate_refusal=True, **LARGE)["send_errors"] == 3


def assert_blocks(broker, name, log_code):
    producer = broker.producer(name)
    producer.send(30, background=True, **LARGE)
    wait_until(lambda: log_code in broker.process.output(), f"{name} to block")
    assert producer.counts()["sent"] < 30
    assert producer.counts()["send_errors"] == 0


@pytest.mark.heavy
def test_each_address_setting_does_what_audit_says(lab):
    broker = lab.broker(address_settings=SETTINGS)
    said = Audit(broker.config_file).findings

    dropping = {"drop.#": "drop.any", "drop.heir": "drop.heir", "page-drop": "page-drop"}
    assert said.subjects("full_drops") == {f'match="{match}"' for match in dropping}
    for name in dropping.values():
        assert_drops(broker, name)
    assert said.subjects("full_fails_or_loses") == {'match="fail"', 'match="page-fail"'}
    assert_fails_or_loses(broker, "fail")
    assert_fails_or_loses(broker, "page-fail")
    assert said.subjects("full_blocks") == {'match="block"'}
    assert_blocks(broker, "block", "AMQ222183")
    assert said.about('match="drop.*.paged"') == {"full_pages"}
    broker.send("drop.x.paged", 30, **LARGE)
    wait_until(lambda: depth(broker, "drop.x.paged") == 30, "all to be paged")

    assert said.subjects("unlimited_delivery") == {'match="endless"'}
    broker.send("endless", poison=True)
    assert broker.consume("endless", 40)["received"] == 40
    assert said.subjects("no_dead_letter_queue") == {'match="nowhere"', 'match="unbound"'}
    for name in ("nowhere", "unbound", "created"):
        broker.dead_letter(name)
        wait_until(lambda name=name: depth(broker, name) == 0, "the message to be given up")

    seen = Check(f"--broker.url={broker.address}").findings
    assert seen.subjects("dead_letters") == {"DLQ.created"}
    assert seen.subjects("address_full") == {*dropping.values(), "fail", "page-fail", "block"}
    assert seen.subjects("unlimited_delivery") == {"endless"}
    assert seen.subjects("no_dead_letter_queue") == {"nowhere", "unbound"}


@pytest.mark.every_release
def test_a_full_disk_does_what_audit_says(lab):
    recent = lab.release != "artemis-2.40"
    policies = setting("drop", disk_full_policy="DROP") + setting("fail", disk_full_policy="FAIL")
    # Any disk that holds a broker is 1% full.
    broker = lab.broker(max_disk_usage=1, address_settings=policies if recent else "")
    said = Audit(broker.config_file).findings
    assert "block when the disk" in said.one("full_pages", 'match="#"')["evidence"]
    assert_blocks(broker, "plain", "AMQ222212")
    if recent:
        assert said.subjects("full_drops") == {'match="drop"'}
        assert_drops(broker, "drop")
        assert said.subjects("full_fails_or_loses") == {'match="fail"'}
        assert broker.producer("fail").send(3, tolerate_refusal=True)["send_errors"] == 3
