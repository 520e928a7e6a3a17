"""The manual's commands run, its settings load, and its sample output is what the product prints.

tests/test_packaging.py runs the README's quick start.
"""

import re
import shlex
import subprocess
import textwrap

import pytest
import yaml

from amq_exporter.cli.main import main
from amq_exporter.cli.options import OPTIONS
from tests.alerts.pack import promtool
from tests.fake.brokers import FakeClassic
from tests.fake.server import FakeServer
from tests.faults.certificates import Authority
from tests.lab.artemis import WITH_COUNTERS as ARTEMIS_PLUGIN
from tests.lab.classic import WITH_COUNTERS as CLASSIC_PLUGIN
from tests.lab.processes import ROOT
from tests.lab.prometheus import tool
from tests.manual.references import GENERATED, PAGES
from tests.settings.pages import example, examples, page
from tests.symptoms.incidents import INCIDENTS, PAGE
from tests.symptoms.test_rules import Story, document

MANUAL = [each.name for each in PAGES[1:]]
PROSE = "\n".join(GENERATED.sub("", each.read_text()) for each in PAGES)
COMMANDS = [
    line
    for name in MANUAL
    for block in examples(name, "sh")
    for line in block.replace("\\\n", "").splitlines()
    if line.startswith("amq-exporter ")
]
# The first key of each YAML example that is not the exporter's own file.
OTHER_FILES = ("components:", "apiVersion:", "image:", "tls_server_config:", "- name:")
SETTINGS = [
    pytest.param(block, id=name)
    for name in MANUAL
    for block in examples(name, "yaml")
    if not block.startswith(OTHER_FILES)
]


def yaml_example(name, start):
    [block] = (each for each in examples(name, "yaml") if each.startswith(start))
    return block


@pytest.fixture
def site(tmp_path, command_line):
    """The working directory, with the files that the examples name."""
    command_line()
    files = {"cert_file": tmp_path / "server.crt", "key_file": tmp_path / "server.key"}
    Authority(tmp_path / "ca").issue("server.example", files)
    for name in re.findall(r"password_file: ([\w-]+)", PROSE):
        (tmp_path / name).write_text("secret\n")
    (tmp_path / "web.yml").write_text(example("security.md", "yaml"))
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/activemq.xml").write_text(
        f'<beans><broker xmlns="http://activemq.apache.org/schema/core" brokerName="lab">'
        f"{example('plugin.md', 'xml')}</broker></beans>"
    )
    return tmp_path


@pytest.fixture
def run(site, own, start, capsys, monkeypatch):
    """Runs a command on a fake broker, with the settings from Getting started."""
    broker = FakeClassic()
    broker.queue("orders", 600, MemoryUsageByteCount=600_000)
    server = own(FakeServer(broker))
    settings = example("getting-started.md", "yaml")
    assert "localhost:8161" in settings
    (site / "exporter.yml").write_text(settings.replace("localhost:8161", server.address))
    monkeypatch.setenv("COLUMNS", "100")

    def run(line):
        if "localhost:19161" in line:
            exporter = start(f"--config.file={site / 'exporter.yml'}", env={})
            exporter.scrape()
            line = line.replace("localhost:19161", exporter.address)
        elif re.match("amq-exporter (check|top)", line):
            assert "exporter.yml" in line
            line += " --interval=1s"
        status = main(shlex.split(line, comments=True)[1:])
        printed = capsys.readouterr()
        assert "amq-exporter: " not in printed.err
        return status, printed.out.replace(server.address, "localhost:8161")

    return run


@pytest.mark.parametrize("line", COMMANDS)
def test_the_command_runs(run, line):
    status, output = run(line)

    # An exporter that has only just started has no full verdict.
    assert status in ({2} if "check --exporter" in line else {0, 1})
    assert output


def shape(text):
    return re.sub(r"\d+", "0", " ".join(text.split()))


def test_check_prints_the_sample(run):
    command, _, sample = example("diagnosis.md", "console").partition("\n")

    status, output = run(command.removeprefix("$ "))

    assert status == 1
    assert [part for part in sample.split("...\n") if shape(part) not in shape(output)] == [], (
        output
    )


def test_a_page_reads_like_the_sample(tmp_path):
    [incident] = (each for each in INCIDENTS if each.name == "the_consumer_of_a_flowing_queue_dies")
    story = Story(incident)
    [start] = (spans[0][0] for alert, spans in story.pager.spans.items() if PAGE in alert.name)
    # promtool prints what it got where a test expects nothing.
    expect_nothing = [{"alertname": f"ActiveMQ{PAGE}", "eval_time": f"{start}s"}]
    tests = [{"input_series": story.inputs(), "alert_rule_test": expect_nothing}]

    _, got = promtool("test", "rules", document(tmp_path, tests))

    text = re.search(r'description="(.*?)", runbook_url', got)[1]
    text = text.replace(f"q on {incident.name}", "orders on mq-1").replace("\\n", " ")
    assert text.split() == example("diagnosis.md", "text").split()


@pytest.mark.usefixtures("site")
@pytest.mark.parametrize("block", SETTINGS)
def test_the_settings_are_valid(block, command_line):
    assert main([*command_line(file=block), "--config.check"]) == 0


def test_alertmanager_accepts_the_webhook(site):
    main(["assets", "monitoring"])
    file = site / "monitoring/alerts/alertmanager/alertmanager.yml"
    hook = textwrap.indent(yaml_example("paging.md", "- name:"), "  ")
    text = file.read_text()
    for name, replacement in {"activemq-page": hook, "payments-page": ""}.items():
        text, found = re.subn(rf"  - name: {name}\n(    .*\n)+", replacement, text)
        assert found == 1
    file.write_text(text)
    command = [tool("amtool"), "config", "routes", "test", f"--config.file={file}"]

    labels = [f"alertname=ActiveMQ{PAGE}", "severity=critical", "owner=payments"]
    assert "activemq-page" in subprocess.check_output([*command, *labels], text=True)


def test_the_chart_has_the_values_and_takes_the_settings(load):
    values = yaml.safe_load(yaml_example("deployment.md", "image:"))
    chart = yaml.safe_load((ROOT / "deploy/helm/amq-exporter/values.yaml").read_text())
    for key, value in values.items():
        assert type(value) is type(chart[key])
        assert isinstance(value, str) or value.keys() <= chart[key].keys()
    assert load(file=yaml.safe_dump(values["config"])).targets()[0].label == "orders"


def test_the_plugins_are_installed_as_on_the_real_brokers():
    for block, tested in zip(
        examples("plugin.md", "xml"), (CLASSIC_PLUGIN, ARTEMIS_PLUGIN), strict=True
    ):
        assert block.splitlines()[1].strip() in tested


def test_the_files_make_targets_and_variables_that_are_named_exist():
    paths = re.findall(r"\b(?:deploy|requirements|tests)/[\w./-]*\w", PROSE)
    assert [path for path in paths if not (ROOT / path).exists()] == []
    modules = re.findall(r"`([\w/]+\.py)`", page("development.md"))
    roots = ROOT, ROOT / "amq_exporter"
    assert [name for name in modules if not any((r / name).exists() for r in roots)] == []
    targets = set(re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    assert set(re.findall(r"(?:^|`|=1 )make (\w+)", PROSE, re.MULTILINE)) <= targets
    others = {"AMQ_EXPORTER_CONFIG_FILE", "AMQ_EXPORTER_CLOCK_RATE"}
    variables = set(re.findall(r"AMQ_EXPORTER_\w+", PROSE))
    assert variables - others <= {option.variable for option in OPTIONS}
