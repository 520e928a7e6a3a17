"""Pieces of PromQL that follow the variables and keep brokers apart."""

# Sidecars all call their broker localhost:8161, so `broker` alone identifies nothing.
BROKER = ("cluster", "namespace", "instance", "broker")
DESTINATION = (*BROKER, "destination")
LINES = 10
ROWS = 50


def select(metric: str, labels: tuple[str, ...], *matchers: str) -> str:
    chosen = (f'{label}=~"${label}"' for label in labels)
    return f"{metric}{{{', '.join([*matchers, *chosen])}}}"


def of_broker(metric: str, *matchers: str) -> str:
    return select(metric, BROKER, *matchers)


def of_destination(metric: str) -> str:
    return select(metric, DESTINATION)


def measure(name: str) -> str:
    """One of the exporter's measures or limits, with the labels of the destination alone."""
    metric = f"activemq_{name}"
    # A subscriber's stands under its topic, with its queue's name in another label.
    of_subscriber = of_broker(metric, 'queue!=""', 'queue=~"$destination"')
    renamed = f'label_replace({of_subscriber}, "destination", "$1", "queue", "(.+)")'
    direct = select(metric, DESTINATION, 'subscription=""')
    own = by("max", DESTINATION, f"{direct} or {renamed}")
    plain = f"({queue('messages')} or {topic('enqueued_total')})"
    return f"({own} + on ({', '.join(DESTINATION)}) group_right () 0 * {plain})"


def threshold(name: str) -> str:
    """What the user has set for a destination."""
    own = select("activemq_destination_threshold", DESTINATION, f'threshold="{name}"')
    return f"max without (threshold) ({own})"


def queue(name: str) -> str:
    return of_destination(f"activemq_queue_{name}")


def topic(name: str) -> str:
    return of_destination(f"activemq_topic_{name}")


def labelled(expression: str, label: str, value: str) -> str:
    return f'label_replace({expression}, "{label}", "{value}", "", "")'


def either(for_queues: str, for_topics: str) -> str:
    """A queue and a topic may share a name, so `kind` tells them apart."""
    return f"({labelled(for_queues, 'kind', 'queue')} or {labelled(for_topics, 'kind', 'topic')})"


def both(name: str, shape: str = "{}") -> str:
    """A metric that queues and topics have, each put into `shape`."""
    return either(shape.format(queue(name)), shape.format(topic(name)))


def rate(selector: str, window: str = "$__rate_interval") -> str:
    return f"rate({selector}[{window}])"


def by(aggregation: str, labels: tuple[str, ...], expression: str) -> str:
    return f"{aggregation} by ({', '.join(labels)}) ({expression})"


def peak(selector: str) -> str:
    return f"max_over_time({selector}[$__range] @ end())"


def growth(selector: str) -> str:
    return f"increase({selector}[$__range] @ end())"


def leaders(expression: str, ranking: str) -> str:
    """Ranked once for the whole range: topk() at each step would draw far more than LINES."""
    return f"({expression}) and topk({LINES}, {ranking})"


def highest(selector: str) -> str:
    return leaders(selector, peak(selector))


def firing(*matchers: str) -> str:
    """An alert that lacks a label, as one about a failover group does, is shown for any choice."""
    chosen = (f'{label}=~"${label}|"' for label in BROKER)
    return select(
        "ALERTS", (), 'alertname=~"ActiveMQ.*"', 'alertstate="firing"', *matchers, *chosen
    )


def zero_if_rules_see(seen: str = of_broker("activemq_up")) -> str:
    """Stands in for a count of nothing, for each broker that has the rules' output and `seen`."""
    rules = of_broker("activemq:threshold:temp_high_ratio")
    return f"0 * {rules} and on ({', '.join(BROKER)}) {seen}"


def count_alerts(*matchers: str) -> str:
    return f"count({firing(*matchers)}) or max({zero_if_rules_see()})"


def count_destinations(expression: str) -> str:
    seen = f"({both('consumers')} or {queue('messages')})"
    return f"count({expression}) or max({zero_if_rules_see(seen)})"
