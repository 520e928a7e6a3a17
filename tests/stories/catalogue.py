"""Each story, with its right outcome. Its queue has its name, and an owner of its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

PAGE = "ActiveMQCriticalQueueFailing"
TOO_OLD, STUCK = "ActiveMQMessagesTooOld", "ActiveMQConsumerStuck"
STALLED, RATIO = "ActiveMQConsumersStalled", "ActiveMQDeadLetterRatioHigh"
DIVERGENCE = "ActiveMQRedeliveryDivergence"
BOTH = ("classic", "artemis")
# In minutes from the start. By then every page is out, and the exporter can be restarted.
RESTART, CURE, END = 19, 23, 27


@dataclass(frozen=True)
class Story:
    queue: str
    title: str
    # Takes a Stage and the queue's name. It may return a function to call every half minute.
    start: Callable
    # What must fire, by flavour where they differ. Nothing above info may, if this is empty.
    alerts: set | dict = field(default_factory=set)
    cause: str | dict | None = None
    names_client: bool = False
    # It is broken, and only the plugin can tell.
    needs_plugin: bool = False
    # Without the plugin it is found or missed by chance, so it is not staged there.
    only_with_plugin: bool = False
    critical: bool = True
    thresholds: dict = field(default_factory=dict)
    flavors: tuple = BOTH
    # The minute of its fault, and within how many more the first notification must arrive.
    fault: float = 0
    within: float = 17
    # Whether it is cured at CURE, and so must be resolved within 3 minutes of that.
    cured: bool = False
    # It is told from the queue's habits, which a restarted exporter has yet to learn.
    needs_habits: bool = False

    @property
    def owner(self):
        return "payments" if self.queue == "outage" else f"team-{self.queue}"

    def expects(self, what, flavor):
        value = getattr(self, what)
        return value[flavor] if isinstance(value, dict) else value

    @property
    def settings(self):
        own = {"owner": self.owner, "critical": self.critical, "thresholds": self.thresholds}
        return {"match": self.queue, **own}


STORIES = []


def story(queue, title, alerts=(), **outcome):
    def add(start):
        expected = alerts if isinstance(alerts, dict) else set(alerts)
        STORIES.append(Story(queue, title, start, expected, **outcome))
        return start

    return add


def stops(queue, how, alert, cause, **outcome):
    """For a queue that flows for three minutes."""
    title = f"A flowing queue stops: {how}"
    return story(queue, title, {PAGE, alert}, cause=cause, fault=3, within=7, cured=True, **outcome)


def at(steps):
    """Calls each function at its minute."""
    return lambda number: steps.get(number / 2, lambda: None)()


@stops("stops-dead", "its consumer dies", TOO_OLD, "no consumer")
def _(stage, queue):
    listener = stage.listener(queue)
    stage.traffic(queue)
    return at({3: listener.close, CURE: lambda: stage.listener(queue)})


@stops("stops-hung", "its consumer hangs", STALLED, "all consumers hung", names_client=True)
def _(stage, queue):
    listener, producer = stage.listener(queue, act="wait_for_permit"), stage.broker.producer(queue)

    def tick(number):
        producer.send(10)
        if not 3 <= number / 2 < CURE:
            listener.permit(10 if number / 2 < CURE else 1000)

    return tick


@stops("stops-paused", "it is paused", TOO_OLD, "paused")
def _(stage, queue):
    stage.listener(queue)
    stage.traffic(queue)
    operate = partial(stage.broker.execute, stage.broker.queue_mbean(queue))
    return at({3: partial(operate, "pause()"), CURE: partial(operate, "resume()")})


@stops("stops-unwanted", "no selector matches", TOO_OLD, "nothing that the consumers will take")
def _(stage, queue):
    stage.listener(queue, selector="JMSPriority = 5")
    producer = stage.broker.producer(queue)

    def tick(number):
        producer.send(5, priority=5 if number / 2 < 3 else 4)
        if number / 2 == CURE:
            stage.listener(queue, anonymous=True)

    return tick


def subscriber(stage, topic, durable=None, away=lambda _: False, leaves=False):
    """One that takes all that is sent, except in the minutes in which it is away."""
    subscribe = partial(
        stage.broker.consumer, topic, "topic", durable=durable, client_id=f"app-{topic}"
    )
    producer, client, owed = stage.broker.producer(topic, "topic"), subscribe(), 0

    def tick(number):
        nonlocal client, owed
        producer.send(10)
        owed += 10
        if not away(number / 2):
            client = client or subscribe()
            client.receive(owed, background=True)
            owed = 0
        elif leaves and client:
            client.close()
            client = None

    return tick


def until_the_cure(minute):
    return 3 <= minute < CURE


@story("sub-hangs", "A topic's subscriber hangs", {PAGE, STALLED}, fault=3, within=7, cured=True)
def _(stage, topic):
    return subscriber(stage, topic, away=until_the_cure)


@story("sub-dies", "A durable subscriber dies", {PAGE, TOO_OLD}, fault=3, within=7, cured=True)
def _(stage, topic):
    return subscriber(stage, topic, "audit", until_the_cure, leaves=True)


@story("sub-deploys", "A durable subscriber is away for 3 minutes")
def _(stage, topic):
    return subscriber(stage, topic, "audit", lambda minute: 5 <= minute < 8, leaves=True)


@stops(
    "link-stops",
    "its link to a full broker forwards nothing",
    TOO_OLD,
    "a link that does not forward",
)
def _(stage, queue):
    producer, taker = stage.broker.producer(queue), stage.peer.consumer(queue)

    def tick(number):
        # One large batch fills the other broker's queue. Small ones drain in time on a fast clock.
        producer.send(10, size=20_000 if number / 2 < 5 else 100)
        if number / 2 < 3:
            taker.receive(10, background=True)
        elif number / 2 == CURE:
            taker.close()
            stage.peer.listener(queue, work_ms=0)

    return tick


@story("link-works", "A link forwards to another broker")
def _(stage, queue):
    stage.peer.listener(queue)
    stage.traffic(queue)


@story(
    "own-limit",
    "A limit of 2 minutes that the user has set is passed",
    {PAGE, TOO_OLD},
    cause="no consumer",
    thresholds={"max_age_seconds": "2m"},
    within=4,
    cured=True,
)
def _(stage, queue):
    stage.broker.send(queue)
    return at({CURE: lambda: stage.listener(queue)})


@story(
    "more-retries",
    "Redeliveries rise from none to 40% of the completions",
    {DIVERGENCE},
    fault=13,
    within=14,
    needs_habits=True,
    flavors=("artemis",),
)
def _(stage, queue):
    stage.listener(queue, consumers=5)
    producer = stage.broker.producer(queue)
    return lambda number: producer.send(15, act="fail_twice" if number / 2 >= 13 else None, every=5)


@story(
    "one-hangs",
    "One consumer hangs while the others work",
    {PAGE, STUCK},
    cause="one stuck consumer",
    names_client=True,
    within=7,
)
def _(stage, queue):
    stage.listener(queue)
    stage.broker.send(queue, act="hang")
    stage.traffic(queue)


@story(
    "poison",
    "A poison message is retried without limit while others flow",
    {"classic": {PAGE, STUCK}, "artemis": {PAGE, TOO_OLD}},
    cause="retrying",
    within=15,
    names_client=True,
)
def _(stage, queue):
    # Plain Classic shows a retry only to a scrape that meets its transaction. With the client's
    # pause of 1 s, a whole second of work would put every scrape at the same point of the cycle.
    stage.listener(queue, retries=-1, work_seconds=1.6)
    stage.broker.send(queue, act="fail")
    stage.traffic(queue, every_seconds=10)


@story(
    "poison-busy",
    "The broker retries a poison message beside busy traffic",
    {PAGE, TOO_OLD},
    cause="retrying",
    within=10,
    only_with_plugin=True,
    flavors=("artemis",),
)
def _(stage, queue):
    stage.listener(queue, consumers=5)
    stage.broker.send(queue, act="fail")
    stage.traffic(queue, every_seconds=0.05)


@story("outage", "An outage downstream: every message is dead-lettered", {PAGE, RATIO})
def _(stage, queue):
    stage.listener(queue, act="fail")
    stage.traffic(queue, every_seconds=5)


@story("outrun", "Producers outrun consumers", {PAGE}, cause="too slow", within=15)
def _(stage, queue):
    listener, producer = stage.listener(queue, act="wait_for_permit"), stage.broker.producer(queue)
    return lambda _: (producer.send(21), listener.permit(9))


@story(
    "unwanted",
    "No consumer's selector matches",
    {PAGE, TOO_OLD},
    cause="nothing that the consumers will take",
)
def _(stage, queue):
    stage.listener(queue, selector="JMSPriority = 5")
    stage.broker.send(queue, 5)


@story(
    "unwanted-flowing",
    "The same, while other messages flow",
    {PAGE, TOO_OLD},
    within=15,
    cause="nothing that the consumers will take",
)
def _(stage, queue):
    stage.listener(queue, selector="JMSPriority = 5")
    stage.broker.send(queue, 5)
    stage.traffic(queue, priority=5)


@story("dead", "The consumer is dead and 3 messages wait", {PAGE, TOO_OLD}, cause="no consumer")
def _(stage, queue):
    stage.broker.send(queue, 4)
    stage.broker.consume(queue)


@story(
    "all-hang", "All consumers hang", {PAGE, STALLED}, cause="all consumers hung", names_client=True
)
def _(stage, queue):
    stage.listener(queue, act="hang")
    stage.traffic(queue)


@story("paused", "The queue is paused", {PAGE, TOO_OLD}, cause="paused")
def _(stage, queue):
    stage.listener(queue)
    stage.broker.execute(stage.broker.queue_mbean(queue), "pause()")
    stage.traffic(queue, every_seconds=10)


@story(
    "plugin-bounded",
    "The broker retries three times, then dead-letters",
    {PAGE, RATIO},
    flavors=("classic",),
)
def _(stage, queue):
    stage.listener(queue, act="fail", retries=0)
    stage.traffic(queue, every_seconds=10)


@story(
    "plugin-endless",
    "The broker retries for ever",
    {PAGE, DIVERGENCE},
    cause="retrying",
    needs_plugin=True,
    flavors=("classic",),
)
def _(stage, queue):
    stage.listener(queue, act="fail", retries=0)
    stage.broker.send(queue, 9)


@story("own-dlq", "A queue with a DLQ of its own fails", {RATIO}, critical=False)
def _(stage, queue):
    stage.listener(queue, act="fail")
    stage.traffic(queue, every_seconds=10)


@story(
    "unrelated",
    "An ordinary queue loses its consumer",
    {TOO_OLD},
    cause="no consumer",
    critical=False,
    within=18,
)
def _(stage, queue):
    stage.broker.send(queue, 3)


for level in ("none", "connection", "session", "consumer"):

    @story(f"cache-{level}", f"Spring with cache level {level}")
    def _(stage, queue, level=level):
        stage.listener(queue, cache=f"CACHE_{level.upper()}", anonymous=True)
        stage.traffic(queue, every_seconds=5)


@story("deployment", "A deployment takes the consumer away for 3 minutes")
def _(stage, queue):
    listener = stage.listener(queue)
    stage.traffic(queue)
    return at({5: listener.close, 8: lambda: stage.listener(queue)})


@story("periodic", "A job empties its queue every 8 minutes")
def _(stage, queue):
    producer = stage.broker.producer(queue)

    def tick(number):
        producer.send(5)
        if number % 16 == 15:
            stage.broker.consume(queue, 80)

    return tick


@story(
    "browsed", "A browser polls a queue of parked messages", thresholds={"max_age_seconds": "24h"}
)
def _(stage, queue):
    stage.broker.send(queue, 20)
    return lambda _: stage.broker.client("browse", queue).close()


@story("keeps", "A non-destructive queue keeps what was consumed", flavors=("artemis",))
def _(stage, queue):
    stage.listener(queue, consumers=1)
    stage.traffic(queue, every_seconds=10)


@story("unheard", "A topic with no subscriber")
def _(stage, queue):
    stage.traffic(queue, kind="topic", every_seconds=10)


@story("third-try", "20% of messages succeed on the third try")
def _(stage, queue):
    stage.listener(queue, consumers=5)
    stage.traffic(queue, act="fail_twice", every=5)


def job_of(minutes, backlog):
    def start(stage, queue):
        listener = stage.listener(queue, consumers=1, act="wait_for_permit")
        producer = stage.broker.producer(queue)
        producer.send(backlog)

        def tick(number):
            if number and number % (2 * minutes) == 0:
                listener.permit()
                producer.send()

        return tick

    return start


story("slow-commit", "A consumer that commits every 4 minutes")(job_of(4, backlog=2))
story("long-job", "A 12-minute job", thresholds={"stall_seconds": "30m"})(job_of(12, backlog=1))


@story("nightly", "A nightly batch", thresholds={"max_age_seconds": "24h"})
def _(stage, queue):
    stage.traffic(queue, every_seconds=10)


@story("replies", "Replies that expire by design", thresholds={"expired_per_second": 100})
def _(stage, queue):
    stage.traffic(queue, every_seconds=5, ttl_ms=stage.milliseconds(20))


@story("batch", "A large batch drains steadily")
def _(stage, queue):
    with stage.broker.producer(queue, sync=False) as producer:
        producer.send(1500)
    listener = stage.listener(queue, act="wait_for_permit")
    return lambda _: listener.permit(10)


@story("ring", "A ring queue with no consumer", flavors=("artemis",))
def _(stage, queue):
    stage.traffic(queue)


@story("paged-dlq", "A DLQ that always pages holds 4 kB", critical=False, flavors=("artemis",))
def _(stage, queue):
    """It was filled before the start."""
