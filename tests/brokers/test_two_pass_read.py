import random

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
