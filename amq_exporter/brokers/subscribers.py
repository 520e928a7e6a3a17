"""What the names of backlogs say about the topics that they belong to."""

import re
from bisect import bisect_left

from amq_exporter.brokers.wildcards import covers, is_wildcard, prefixes
from amq_exporter.settings.matcher import Matcher
from amq_exporter.snapshot import Snapshot, Subscriber

# Classic's default naming. Artemis turns such queues into ordinary subscriptions.
_VIRTUAL_TOPIC_QUEUE = re.compile(r"Consumer\.[^.]+\.(VirtualTopic\..+)", re.DOTALL)
# A wildcard is tried on at most so many of the topics that have settings and begin as it does.
_MOST_TRIED = 200


def virtual_topic_of(queue: str) -> str | None:
    found = _VIRTUAL_TOPIC_QUEUE.fullmatch(queue)
    return found[1] if found else None


def note_topics(snapshot: Snapshot, matcher: Matcher) -> None:
    """Marks virtual topics' queues, and finds the topic whose settings each wildcard takes."""
    wildcards = []
    for queue in snapshot.backlogs:
        if queue.dlq:
            queue.subscriber = None
        elif not queue.address and (topic := virtual_topic_of(queue.name)):
            queue.subscriber = Subscriber(topic, None, queue.name)
        if not (each := queue.subscriber):
            continue
        if queue.is_queue:
            matcher.include_with_topic(queue.name, each.topic)
        if matcher.entries and is_wildcard(each.topic):
            wildcards.append(each)
    if not wildcards:
        return
    named = sorted(
        topic.name
        for topic in snapshot.topics
        if matcher[topic.name].entries and not is_wildcard(topic.name)
    )
    critical = [name for name in named if matcher[name].options.critical]
    covered = {
        wildcard: _first_covered(wildcard, critical) or _first_covered(wildcard, named)
        for wildcard in {each.topic for each in wildcards}
    }
    for each in wildcards:
        each.covered = covered[each.topic]


def _first_covered(wildcard: str, names: list[str]) -> str | None:
    for prefix in prefixes(wildcard):
        start = bisect_left(names, prefix)
        for name in names[start : start + _MOST_TRIED]:
            if not name.startswith(prefix):
                break
            if covers(wildcard, name):
                return name
    return None
