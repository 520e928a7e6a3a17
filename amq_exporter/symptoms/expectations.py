"""Less traffic or fewer consumers than the user has said that a destination must have."""

from amq_exporter.history.traffic import SHORTEST_WINDOW, Traffic
from amq_exporter.snapshot import Fact
from amq_exporter.symptoms.case import Case, Measure, symptom
from amq_exporter.symptoms.facts import lasted, of_client, rate, titled

# Long enough for a consumer to be restarted.
_LONGEST_WITH_TOO_FEW = 120
# Low traffic is suspected once this many expected messages are due. Fewer may be late by chance.
_FEWEST_MISSED = 10
# Traffic below this share of its limit is too low for chance, so a third of the window is enough.
_COLLAPSED = 0.25


def _about_traffic(traffic: Traffic, what: Fact) -> list[Fact]:
    facts = [titled(what)]
    facts += [titled(rate("usually ", traffic.usual))] if traffic.usual else []
    return facts + ([Fact("it no longer exists on the broker")] if traffic.is_gone else [])


def _is_unread(case: Case[Traffic]) -> bool:
    return case.subject.read_at < case.scene.history.now


@symptom("ActiveMQTrafficLow", "destination_silent", "seconds", Traffic, pages=True)
def silent(case: Case[Traffic]) -> Measure | None:
    """For how long no message has arrived, where max_silence_seconds is set."""
    traffic, limit = case.subject, case.chosen.get("max_silence_seconds")
    if not limit:
        return None
    if _is_unread(case):
        return Measure(None, limit, unsure=True)
    facts = _about_traffic(traffic, lasted("nothing for ", traffic.silent_seconds))
    return Measure(traffic.silent_seconds, limit, facts, unsure=traffic.arrived_at is None)


@symptom(
    "ActiveMQTrafficLow", "destination_arrivals", "per_second", Traffic, pages=True, is_floor=True
)
def slow(case: Case[Traffic]) -> Measure | None:
    """The rate at which messages arrive, where min_enqueued_per_second is set. It is taken over
    90 s, or over the time that the limit allows for 30 messages. Here too little is the fault."""
    traffic, limit = case.subject, case.chosen.get("min_enqueued_per_second")
    if not limit:
        return None
    if _is_unread(case):
        return Measure(None, limit, unsure=True)
    value, longer = traffic.rate(traffic.window), traffic.rate(2 * traffic.window)
    short = max(traffic.window / 3, SHORTEST_WINDOW)
    if not traffic.gap and (lately := traffic.rate(short)) is not None:
        value = lately if lately < _COLLAPSED * limit else value
    so_far = traffic.latest.arrived / (case.watched or 1)
    rates = value, traffic.rate(short / 3)
    shown = min((each for each in rates if each is not None), default=so_far)
    what = rate("only ", shown) if shown else lasted("nothing for ", traffic.silent_seconds)
    facts = [*_about_traffic(traffic, what), rate("it should get at least ", limit)]
    return Measure(
        value,
        limit,
        facts,
        unsure=value is None or (so_far if longer is None else longer) < limit,
        suspected=value is None and so_far < limit and limit * case.watched >= _FEWEST_MISSED,
    )


@symptom("ActiveMQTooFewConsumers", "destination_too_few_consumers", "seconds", Traffic, pages=True)
def too_few_consumers(case: Case[Traffic]) -> Measure | None:
    """For how long a destination has had fewer consumers than its min_consumers."""
    traffic, least = case.subject, case.chosen.get("min_consumers")
    if not least:
        return None
    if _is_unread(case) or traffic.consumers is None:
        return Measure(None, _LONGEST_WITH_TOO_FEW, unsure=True)
    if traffic.too_few_since is None:
        return Measure(0, _LONGEST_WITH_TOO_FEW)
    seconds = traffic.read_at - traffic.too_few_since
    have = (
        f"{traffic.consumers:,} of {least:,.0f} consumers for " if least > 1 else "no consumer for "
    )
    facts = [titled(lasted(have, seconds))]
    if traffic.left:
        client, left_at = traffic.left
        who = f"the last to leave was {client}, " if client else "the last one left "
        facts.append(of_client(lasted(who, traffic.read_at - left_at, " ago")))
    facts += [Fact("it no longer exists on the broker")] if traffic.is_gone else []
    is_from_the_start = traffic.too_few_since == traffic.began
    return Measure(seconds, _LONGEST_WITH_TOO_FEW, facts, True, is_from_the_start and seconds > 0)
