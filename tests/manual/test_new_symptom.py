"""The steps of "Add a symptom" in docs/development.md, followed in a copy of the repository."""

import re
import shutil
import subprocess
import sys
import textwrap

from tests.lab.processes import ROOT
from tests.settings.pages import page

# The example is renamed, so that this also passes where someone has added it.
ALERT = "ActiveMQFromTheManual"
NAMES = {"QueueTooDeep": "FromTheManual", "_deep": "_manual", "a_flood_arrives": "from_the_manual"}


def test_the_steps_give_an_alert_that_passes_the_tests(tmp_path):
    def edit(name, old, new):
        text = (tmp_path / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new, 1))

    def append(name, text):
        (tmp_path / name).write_text(f"{(tmp_path / name).read_text()}\n{text}")

    for folder in ("amq_exporter", "alerts", "tests", "docs/runbooks"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in (".cache", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    steps = page("development.md").partition("## Add a symptom")[2]
    steps = re.sub("|".join(NAMES), lambda found: NAMES[found[0]], steps)
    blocks = re.findall(r"```\w+\n(.*?) *```", steps, re.DOTALL)
    measure, comparison, incident = map(textwrap.dedent, blocks)

    counted = "from amq_exporter.symptoms.facts import counted\n"
    append("amq_exporter/symptoms/waiting.py", counted + measure)
    for name, table, entry in (
        ("settings/destinations.py", "EXEMPTIBLE = (", f'"{ALERT}",'),
        ("symptoms/steps.py", "BY_ALERT = {", f'"{ALERT}": "Add consumers.",'),
        ("findings/catalogue.py", "STATE = {", '"manual": Kind("warning", "Deep", "Drain it."),'),
        ("findings/live/verdicts.py", "FINDINGS = {", f'"{ALERT}": "manual",'),
    ):
        edit(f"amq_exporter/{name}", table, table + entry)
    rules, model = "alerts/symptoms.rules.yml", "ActiveMQTooFewConsumers"
    alert = re.search(rf" +- alert: {model}\n.*?\.md\n", (ROOT / rules).read_text(), re.DOTALL)[0]
    edit(rules, alert, alert + alert.replace(model, ALERT))
    waiting = re.search(r"activemq:seen:waiting\n.*\n( +).*\n", (ROOT / rules).read_text())
    edit(rules, waiting[0], waiting[0] + waiting[1] + comparison)
    sections = "".join(f"\n## {s}\n" for s in ("Meaning", "Impact", "Diagnosis", "Mitigation"))
    (tmp_path / f"docs/runbooks/{ALERT}.md").write_text(f"# {ALERT}\n{sections}")
    append("tests/symptoms/incidents.py", incident)

    chosen = "FromTheManual or from_the_manual or test_every_measure or test_every_alert_about"
    command = [sys.executable, "-m", "pytest", "--unit", "-v", "-k", chosen]
    command += [f"--basetemp={tmp_path / 'tmp'}", "tests/symptoms", "tests/alerts/test_pack.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
    assert f"test_it_fires_and_ends_with_the_verdict_and_quotes_it[{ALERT}] PASSED" in done.stdout
