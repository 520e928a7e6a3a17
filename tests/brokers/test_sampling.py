import pytest

from amq_exporter.brokers.sampling import Guard, Refusal
from amq_exporter.findings.audit.configuration import read_configurations
from amq_exporter.snapshot import Broker, Declared, Queue, Usage

MB = 1 << 20
BUDGET = 4 * MB


def classic(memory=0.0):
    return Broker("classic", "b", memory=Usage(memory, 64 * MB))


def idle(name="q", **fields):
    """100 messages of 10 kB on disk."""
    on_disk = {"messages": 100, "stored_bytes": MB, "memory_bytes": 0, "cache_enabled": False}
    plain = {"consumers": 0, "prioritized": False, "spilling": False, "paused": False}
    return Queue(name, **(on_disk | plain | fields))


def verdicts(queues, broker=None, declared=None):
    guard = Guard(broker or classic(), declared or Declared(browse_may_expire=()), BUDGET)
    return [guard.admit(queue) for queue in queues]


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({}, None),
        ({"consumers": 1}, Refusal.DISPATCHING),
        ({"consumers": None}, Refusal.DISPATCHING),
        ({"paused": True}, Refusal.MAY_EXPIRE),
        ({"paused": None}, Refusal.MAY_EXPIRE),
        ({"prioritized": True}, Refusal.PRIORITIES),
        ({"prioritized": None}, Refusal.PRIORITIES),
        ({"spilling": True}, Refusal.SPILLING),
        ({"spilling": None}, Refusal.UNKNOWN_SIZE),
        ({"stored_bytes": None, "average_message_bytes": 1100}, Refusal.UNKNOWN_SIZE),
        ({"cache_enabled": True, "memory_bytes": None}, Refusal.UNKNOWN_SIZE),
        ({"cache_enabled": True, "stored_bytes": None, "memory_bytes": MB}, None),
        ({"stored_bytes": 5 * MB}, Refusal.TOO_HEAVY),
        ({"stored_bytes": 0}, Refusal.TOO_HEAVY),
        ({"memory_limit_bytes": 2 * MB}, Refusal.MEMORY),
        # Light on average, but its first messages could be all of the 10 MB.
        ({"messages": 10_000, "stored_bytes": 10 * MB}, Refusal.TOO_HEAVY),
    ],
    ids=str,
)
def test_one_queue(fields, refusal):
    assert verdicts([idle(**fields)]) == [refusal]


def strategy(element):
    return (
        f'<policyEntry queue="a"><deadLetterStrategy>{element}</deadLetterStrategy></policyEntry>'
    )


@pytest.mark.parametrize(
    ("policy", "refused"),
    [
        ("", []),
        (strategy('<sharedDeadLetterStrategy expiration="5"/>'), ["ActiveMQ.DLQ", "DLQ.a"]),
        (
            strategy('<individualDeadLetterStrategy queuePrefix="DLQ." expiration="${t}"/>'),
            ["ActiveMQ.DLQ", "DLQ.a"],
        ),
        (strategy('<individualDeadLetterStrategy queuePrefix="DLQ." expiration="5"/>'), ["DLQ.a"]),
        ('<policyEntry queue="DLQ.>" expireMessagesPeriod="0"/>', ["DLQ.a"]),
        ('<policyEntry queue="DLQ.>" expireMessagesPeriod="1000"/>', []),
    ],
)
def test_no_queue_is_browsed_that_may_hold_overdue_messages(tmp_path, policy, refused):
    file = tmp_path / "activemq.xml"
    file.write_text(
        f"<broker><destinationPolicy><policyMap><policyEntries>{policy}"
        "</policyEntries></policyMap></destinationPolicy></broker>"
    )
    names, declared = ["ActiveMQ.DLQ", "DLQ.a"], read_configurations(file)[0].declared
    assert verdicts(map(idle, names), declared=declared) == [
        Refusal.MAY_EXPIRE if name in refused else None for name in names
    ]


def test_an_artemis_queue_of_unknown_size_is_refused():
    queues = [idle("known"), idle("unknown", stored_bytes=None)]
    assert verdicts(queues, Broker("artemis", "b")) == [None, Refusal.UNKNOWN_SIZE]


CACHED = {"cache_enabled": True, "memory_bytes": MB + 102_400}


@pytest.mark.parametrize(
    "fields",
    [
        {"stored_bytes": MB - 102_400},
        # The broker reads ahead, so more than one page counts.
        {"messages": 800, "stored_bytes": MB - 800 * 1024},
        CACHED | {"stored_bytes": 0},
        # The persistent messages of a deep queue do not offset the others.
        CACHED | {"messages": 4096, "stored_bytes": 8 * MB, "memory_bytes": 13 * MB},
    ],
    ids=str,
)
def test_the_budget_is_cumulative(fields):
    queues = [idle(name, **fields) for name in "abcde"]
    assert verdicts(queues) == [None] * 4 + [Refusal.TOO_HEAVY]


def test_nothing_is_paged_into_a_broker_that_is_short_of_memory():
    queues = [idle("a"), idle("b"), idle("cached", cache_enabled=True)]
    assert verdicts(queues, classic(memory=0.28)) == [None, Refusal.MEMORY, None]
