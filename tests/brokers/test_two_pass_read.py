import random

from amq_exporter.jolokia import objectname
from tests.faults.fixtures import depths


def read_by_name(classic):
    names = [r["mbean"] for r in classic.requests if "EnqueueCount" in r.get("attribute", ())]
    classic.requests.clear()
    return [name for name in names if "=Queue" in name]


async def test_it_is_exact_and_reads_only_what_changed(classic, exporter):
    queues = {f"q{number}": classic.queue(f"q{number}") for number in range(600)}
    await exporter.scrape()
    chance = random.Random(1)
    for step in range(5):
        read_by_name(classic)
        for name in chance.sample(sorted(queues), 3):
            queues[name]["EnqueueCount"] += 1
            queues[name][chance.choice(["QueueSize", "DequeueCount"])] += 1
        classic.remove(queues.pop(f"q{step}"))
        queues[f"new{step}"] = classic.queue(f"new{step}")

        snapshot = (await exporter.source.read(30))[0]

        truth = {name: (q["QueueSize"], q["EnqueueCount"]) for name, q in queues.items()}
        assert {queue.name: (queue.messages, queue.enqueued) for queue in snapshot.queues} == truth
        reads = read_by_name(classic)
        assert 3 < len(reads) < 30
        assert not any("*" in name for name in reads)


async def test_idle_queues_settings_are_renewed_in_turn(classic, exporter):
    queues = [classic.queue(f"q{number}") for number in range(240)]
    await exporter.scrape()
    for queue in queues:
        queue["Paused"] = True
    paused = [sum(q.paused for q in (await exporter.source.read(30))[0].queues) for _ in range(3)]
    assert paused == [4, 8, 12]


async def test_when_most_are_busy_one_full_read_replaces_both(classic, exporter):
    for number in range(200):
        classic.queue(f"q{number}", 1)
    await exporter.scrape()
    read_by_name(classic)
    assert len(depths(await exporter.scrape())) == 200
    assert [name[-2:] for name in read_by_name(classic)] == ["=*"]


def artemis_read_by_name(artemis):
    """The queues, and the addresses, that were read in full since the last call."""
    requests, artemis.requests = artemis.requests, []
    return [
        {objectname.key(r["mbean"], key) for r in requests if marker in r.get("attribute", ())}
        for key, marker in (("queue", "MessagesKilled"), ("address", "AddressSize"))
    ]


async def test_artemis_is_exact_and_reads_only_what_changed(artemis, exporter):
    queues = {f"q{number}": artemis.queue(f"q{number}") for number in range(300)}
    await exporter.scrape()
    artemis_read_by_name(artemis)
    queues["q100"].update(MessagesAdded=2, MessagesKilled=2)
    queues["q101"].update(MessagesAdded=1, MessageCount=1)
    queues["q102"].update(ConsumerCount=1)
    # The message was moved there, so it was not routed.
    artemis.address("q101", AddressSize=500)
    artemis.address("q103", UnRoutedMessageCount=7)

    metrics = await exporter.scrape()

    assert metrics.get("activemq_queue_dequeued_total", "q100") == 2
    assert metrics.get("activemq_queue_consumers", "q102") == 1
    assert metrics.get("activemq_address_memory_bytes", "q101") == 500
    assert metrics.get("activemq_address_unrouted_total", "q103") == 7
    assert len(depths(metrics)) == 301
    assert [3 < len(names) < 10 for names in artemis_read_by_name(artemis)] == [True, True]


async def test_an_artemis_queue_is_read_until_its_counters_have_caught_up(artemis, exporter):
    for number in range(300):
        artemis.queue(f"q{number}")
    # Its message has left the depth and is not yet counted as gone. A ring queue's never are.
    late, _ = (artemis.queue(name, MessagesAdded=1) for name in ("z-late", "z-ring"))
    await exporter.scrape()
    late["MessagesAcknowledged"] = 1

    assert (await exporter.scrape()).get("activemq_queue_dequeued_total", "z-late") == 1
    artemis_read_by_name(artemis)
    await exporter.scrape()
    assert not artemis_read_by_name(artemis)[0] & {"z-late", "z-ring", "*"}


async def test_with_time_only_for_the_narrow_pass_artemis_gives_only_depths(
    artemis, server, exporter
):
    queues = [artemis.queue(f"q{number}", int(number < 100)) for number in range(300)]
    await exporter.scrape()
    queues[0].update(MessageCount=5, MessagesAdded=9, MessagesAcknowledged=4)
    artemis.requests.clear()
    server.fail("hang", only="MessagesKilled")

    metrics = await exporter.scrape(3)

    assert depths(metrics)["q0"] == 5
    # The rules hold a queue's alerts while this is absent.
    assert metrics.get("activemq_queue_enqueued_total", "q0") is None
    assert not any(queue.stuck for queue in exporter.snapshot.queues)
    assert not any("RingSize" in request.get("attribute", ()) for request in artemis.requests)


async def test_an_artemis_dlq_that_gives_no_answer_still_takes_dead_letters(artemis, exporter):
    queues = [artemis.queue(f"q{number}") for number in range(300)]
    dlq = artemis.queue("DLQ", 7)
    await exporter.scrape()
    queues[0].update(MessagesAdded=7, MessagesKilled=7, AcknowledgeAttempts=70)
    dlq.update(MessageCount=14, MessagesAdded=14)
    read = artemis._read
    artemis._read = lambda request: {} if 'queue="DLQ"' in request["mbean"] else read(request)

    counts = [
        (await exporter.scrape()).get("activemq_queue_dead_lettered_total", "q0") for _ in range(4)
    ]

    assert counts == [0, 0, 0, 7]
