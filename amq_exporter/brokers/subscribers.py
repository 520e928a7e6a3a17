"""What the names of backlogs say about the topics that they belong to."""

import re

from amq_exporter.brokers.wildcards import covers, is_wildcard
from amq_exporter.settings.matcher import Matcher
from amq_exporter.snapshot import Snapshot, Subscriber

# Classic's default naming. Artemis turns such queues into ordinary subscriptions.
_VIRTUAL_TOPIC_QUEUE = re.compile(r"Consumer\.[^.]+\.(VirtualTopic\..+)", re.DOTALL)


def note_topics(snapshot: Snapshot, matcher: Matcher) -> None:
    """Marks virtual topics' queues, and finds the topic whose settings each wildcard takes."""
    wildcards = []
    for queue in snapshot.backlogs:
        if queue.dlq:
            queue.subscriber = None
        elif queue.name.startswith("Consumer.") and not queue.address:
            found = _VIRTUAL_TOPIC_QUEUE.fullmatch(queue.name)
            queue.subscriber = Subscriber(found[1], None, queue.name) if found else queue.subscriber
        if queue.subscriber and matcher.entries and is_wildcard(queue.subscriber.topic):
            wildcards.append(queue.subscriber)
    if not wildcards:
        return
    topics = sorted(
        (not matcher[topic.name].options.critical, topic.name)
        for topic in snapshot.topics
        if matcher[topic.name].entries and not is_wildcard(topic.name)
    )
    covered = {
        wildcard: next(filter(covers(wildcard), (name for _, name in topics)), None)
        for wildcard in {each.topic for each in wildcards}
    }
    for each in wildcards:
        each.covered = covered[each.topic]
