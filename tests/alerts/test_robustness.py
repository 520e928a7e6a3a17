"""Each alert's own incident again: with failing scrapes, and with a label added."""

import copy
import re

import pytest

from amq_exporter.settings.destinations import EXEMPTIBLE
from amq_exporter.symptoms.catalogue import SYMPTOMS
from tests.alerts.pack import ALERTS, GROUPS, INCIDENTS, OTHER_ALERTS, replay

# These are about failing scrapes themselves.
ABOUT_SCRAPES = re.compile("Exporter(Down|Absent)|ScrapesFailing")


def firing(name):
    return f'count(ALERTS{{alertname="{name}", alertstate="firing"}})'


def expect(expression, at, value):
    samples = [] if value is None else [{"labels": "{}", "value": value}]
    return {"promql_expr_test": [{"expr": expression, "eval_time": at, "exp_samples": samples}]}


def test_exactly_the_alerts_about_destinations_can_be_exempted():
    named = {name for name, rule in ALERTS.items() if "$labels.destination" in str(rule)}
    assert named == set(EXEMPTIBLE) - {"all"} == {symptom.alert for symptom in SYMPTOMS}


def spelt_out(values):
    """promtool's notation, as one value for each step."""
    steps = []
    for part in str(values).split():
        if found := re.fullmatch(r"_x(\d+)", part):
            steps += ["_"] * int(found[1])
        elif found := re.fullmatch(r"(-?[\d.e]+)([+-][\d.e]+)?x(\d+)", part):
            steps += [
                repr(float(found[1]) + n * float(found[2] or 0)) for n in range(int(found[3]) + 1)
            ]
        else:
            steps.append(part)
    return steps


def gap_case(name):
    """Every fifth scrape does not reach the exporter. It must still fire, and only once."""
    incident = INCIDENTS[name]
    # Every real scrape has it, and the rules tell a gap by it.
    up = [{"series": 'activemq_up{broker="b"}', "values": "1x200"}]
    series = [
        {
            **each,
            "values": " ".join(
                "stale" if n % 5 == 3 else v for n, v in enumerate(spelt_out(each["values"]))
            ),
        }
        for each in incident.series + ([] if "activemq_up{" in str(incident.series) else up)
    ]
    until = f"{int(incident.eval_time.removesuffix('m')) + 2}m"
    state = f"(sgn({firing(name)}) or vector(0))[{until}:{incident.evaluation_interval}]"
    starts = f"changes({state}) - resets({state})"
    return {"name": "with gaps", "input_series": series, **expect(starts, until, 1)}


def labelled(groups):
    """As Helm values or vmalert would."""
    groups = copy.deepcopy(groups)
    for rule in (rule for group in groups for rule in group["rules"] if "alert" in rule):
        rule["labels"] |= {"team": "messaging", "alertgroup": "activemq"}
    return groups


@pytest.mark.heavy
@pytest.mark.parametrize("name", OTHER_ALERTS)
def test_it_survives_gaps_and_labels(name, tmp_path):
    incident = INCIDENTS[name]
    cases = [{"name": "with labels", **expect(f"sgn({firing(name)})", incident.eval_time, 1)}]
    if incident.interval == "1m" and not ABOUT_SCRAPES.search(name):
        cases.append(gap_case(name))

    status, output = replay(tmp_path, incident, cases, labelled(GROUPS))

    assert status == 0, output
