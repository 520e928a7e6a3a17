"""Telling Artemis's purges from its dead letters, where a scenario cannot choose the moment."""

from amq_exporter.brokers.artemis.dead_letters import _KillCounts
from amq_exporter.snapshot import Queue


def dead_letters(*reads):
    """Each read has how many a consumed queue has killed, and how many its DLQ has received."""
    kill_counts = _KillCounts()
    for killed, received in reads:
        kill_counts.note_kills(Queue("orders", consumers=1), killed, "DLA")
        kill_counts.addresses["DLA"].settle(
            None if received is None else [Queue("DLQ", enqueued=received)]
        )
    return kill_counts.sources["orders"].dead_lettered


def test_at_the_first_read_other_queues_dead_letters_do_not_explain_a_purge():
    assert dead_letters((500, 600)) == 0
    assert dead_letters((500, 500)) == 500


def test_kills_wait_for_a_dlq_that_goes_unread_once():
    assert dead_letters((0, 0), (500, None), (500, 0)) == 0
    assert dead_letters((0, 0), (500, None), (500, 500)) == 500


def test_where_the_dlq_is_never_read_a_consumed_queues_kills_count():
    assert dead_letters(*[(5, None)] * 5) == 5
