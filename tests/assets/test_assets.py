"""`amq-exporter assets`, in process."""

import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml

from amq_exporter.assets.folder import RECORD, write
from amq_exporter.assets.site import Site, fitted
from amq_exporter.assets.sources import sources
from amq_exporter.cli.main import main

SOURCES = sources()


def parsed(text):
    return yaml.load(text, yaml.CSafeLoader)


def groups(files):
    texts = (text for name, text in files.items() if name.endswith(".rules.yml"))
    return [group for text in texts for group in parsed(text)["groups"]]


def alerts(files):
    return [rule for group in groups(files) for rule in group["rules"] if "alert" in rule]


def on_disk(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_without_a_url_every_link_is_to_a_written_file(tmp_path):
    folder = tmp_path / "my {{ files }}"
    assert main(["assets", str(folder)]) == 0
    found = alerts(on_disk(folder))
    assert len(found) == len(alerts(SOURCES)) > 0
    for alert in found:
        link = alert["annotations"]["runbook_url"]
        assert "{" not in link
        assert Path(unquote(urlsplit(link).path)) == folder / f"docs/runbooks/{alert['alert']}.md"
    for page in folder.glob("docs/**/*.md"):
        for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text()):
            assert (page.parent / link).is_file()


@pytest.mark.parametrize("base", ["https://git/ops/", "https://git/ops/docs/runbooks/"])
def test_the_runbooks_url_is_that_of_the_folder_or_of_the_runbooks(tmp_path, base):
    main(["assets", str(tmp_path), f"--runbook-base-url={base}"])
    link = '"https://git/ops/docs/runbooks/ActiveMQExporterDown.md"'
    assert link in (tmp_path / "alerts/exporter.rules.yml").read_text()


def test_a_site_changes_only_links_and_the_job():
    site = Site("https://git/runbooks", "https://grafana", "infra/mq", prometheus_rule=True)
    files = fitted(SOURCES, site)
    assert parsed(files["prometheus-rule.yaml"])["spec"]["groups"] == groups(files)
    assert parsed(files["prometheus.yml"])["scrape_configs"][0]["job_name"] == "infra/mq"
    assert not [name for name in files if name[:4] != "docs" and ".*amq-exporter" in files[name]]
    [sharded, *_] = parsed(files["examples/prometheus-sharded.yml"])["scrape_configs"]
    assert sharded["relabel_configs"][-1]["replacement"] == "infra/mq"
    fleet = json.dumps(json.loads(files["grafana/dashboards/activemq-fleet.json"]))
    assert r"job=\"infra/mq\"" in fleet
    assert '"https://git/runbooks/${__data.fields.alertname}.md"' in fleet
    variables = {
        Path(name).stem[9:]: {each["name"] for each in json.loads(text)["templating"]["list"]}
        for name, text in files.items()
        if name.endswith(".json")
    }
    for ours, shipped in zip(alerts(files), alerts(SOURCES), strict=True):
        link = ours["annotations"].pop("dashboard_url")
        page, _, choices = link.removeprefix("https://grafana/d/activemq-").partition("?")
        assert re.findall(r"}}(\w+)", page) == ["destination", "broker", "fleet"]
        assert set(re.findall(r"var-(\w+)", choices)) <= variables["destination"]
        assert (
            variables["destination"] - {"destination"} <= variables["broker"] & variables["fleet"]
        )
        shipped["annotations"]["runbook_url"] = f"https://git/runbooks/{ours['alert']}.md"
        shipped["expr"] = shipped["expr"].replace('=~".*amq-exporter.*"', '="infra/mq"')
        assert ours == shipped


def test_a_dashboard_s_link_to_a_runbook_is_made_whole():
    name = "grafana/dashboards/board.json"
    files = fitted({name: '{"url": "docs/runbooks/${alertname}.md"}'}, Site("https://git/runbooks"))
    assert json.loads(files[name]) == {"url": "https://git/runbooks/${alertname}.md"}


def test_an_upgrade_renews_and_removes_only_what_was_not_changed(tmp_path):
    write(tmp_path, dict.fromkeys(["old", "edited", "gone", "gone-edited"], "1\n"), force=False)
    (tmp_path / "old").write_bytes(b"1\r\n")
    for name in ("edited", "gone-edited", "theirs", "unrelated"):
        (tmp_path / name).write_text("mine")
    new = dict.fromkeys(["old", "edited", "theirs"], "2\n")

    for _ in range(2):
        assert write(tmp_path, new, force=False).kept == ["edited", "gone-edited", "theirs"]
    mine = dict.fromkeys(["edited", "gone-edited", "theirs", "unrelated"], "mine")
    assert on_disk(tmp_path) | {RECORD: ""} == {**mine, "old": "2\n", RECORD: ""}

    assert write(tmp_path, new, force=True).obsolete == ["gone-edited"]
    assert on_disk(tmp_path) | {RECORD: ""} == {**mine, **new, RECORD: ""}


def test_an_upgrade_goes_through_links_and_keeps_a_file_s_mode(tmp_path):
    folder, names = tmp_path / "monitoring", ["alerts/rules", "linked", "private"]
    write(folder, dict.fromkeys([*names, "alerts/gone"], "1"), force=False)
    for name in ("alerts", "linked"):
        (folder / name).symlink_to((folder / name).rename(tmp_path / name))
    (folder / "private").chmod(0o600)

    outcome = write(folder, dict.fromkeys(names, "2"), force=False)

    assert (outcome.written, outcome.removed, outcome.kept) == (names, ["alerts/gone"], [])
    assert (tmp_path / "alerts/rules").read_text() == (tmp_path / "linked").read_text() == "2"
    assert (folder / "private").stat().st_mode & 0o777 == 0o600


def test_prometheus_looks_at_the_given_addresses(tmp_path):
    flags = ["--exporter-address=[::1]:1234", "--alertmanager-address=http://alerts.example:80/"]
    assert main(["assets", str(tmp_path), *flags]) == 0
    config = parsed((tmp_path / "prometheus.yml").read_text())
    [job], [manager] = config["scrape_configs"], config["alerting"]["alertmanagers"]
    assert job["static_configs"] == [{"targets": ["[::1]:1234"]}]
    assert manager["static_configs"] == [{"targets": ["alerts.example:80"]}]


def test_a_record_cannot_remove_a_file_elsewhere(tmp_path):
    write(tmp_path, {"outside": "1"}, force=False)
    (tmp_path / "in").mkdir()
    record = (tmp_path / RECORD).read_text().replace("outside", "../outside")
    (tmp_path / "in" / RECORD).write_text(record)
    assert write(tmp_path / "in", {}, force=True).removed == []
    assert (tmp_path / "outside").exists()


def test_a_changed_or_unwritable_file_is_named_and_the_rest_is_written(tmp_path, capsys):
    (tmp_path / "prometheus.yml").write_text("mine")
    assert main(["assets", str(tmp_path)]) == 1
    assert f"kept {tmp_path}/prometheus.yml" in capsys.readouterr().err
    assert (tmp_path / "prometheus.yml").read_text() == "mine"

    (tmp_path / "prometheus-rule.yaml").mkdir()
    assert main(["assets", str(tmp_path), "--force", "--prometheus-rule"]) == 2
    assert "prometheus-rule.yaml: Is a directory" in capsys.readouterr().err
    assert "rule_files" in (tmp_path / "prometheus.yml").read_text()
    assert main(["assets", str(tmp_path / "prometheus.yml")]) == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ('assets out --job=hunter2"}', "--job: use letters"),
        ("assets out --runbook-base-url=git/hunter2", "--runbook-base-url: write it like"),
        ("assets out --dashboard-base-url=https://a:hunter2@grafana", "leave out the login"),
        ("assets out --dashboard-url=hunter2", "did you mean '--dashboard-base-url'"),
        ("assets out --exporter-address=hunter2", "--exporter-address: write it like host:port"),
        ("assets out --exporter-address=hunter2:99999", "write it like host:port"),
        ("assets out --alertmanager-address=https://a:hunter2@b:1", "edit prometheus.yml"),
        ("asset hunter2", "did you mean 'assets'?"),
        ("chekc --broker.url=mq", "did you mean 'check'?"),
        ("--log.level=info audit", "the subcommand comes first"),
        ("hunter2", "The subcommands are check, audit, assets"),
    ],
)
def test_a_mistake_is_explained_and_not_repeated(arguments, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    error = capsys.readouterr().err
    assert said in error
    assert "hunter2" not in error
    assert not list(tmp_path.iterdir())
