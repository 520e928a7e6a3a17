"""Fits the files to one site. It edits their text, so that layout and comments survive."""

import json
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from amq_exporter.assets.sources import DASHBOARDS, RULES

DEFAULT_JOB = "amq-exporter"
DEFAULT_SECRETS = "/etc/alertmanager/secrets"
DEFAULT_EXPORTER = "localhost:19161"
DEFAULT_ALERTMANAGER = "localhost:9093"

_ANY_JOB = 'job=~".*amq-exporter.*"'
_RUNBOOK = re.compile(r"^( +)runbook_url: docs/runbooks/(\S+)$", re.MULTILINE)
_EXAMPLE_JOB = re.compile(rf"\b(job_name|replacement): {DEFAULT_JOB}(?![\w-])")
_SECRET = re.compile(rf"{DEFAULT_SECRETS}(/\S+)")
_PICTURE = re.compile(r"^!\[.*\]\(images/.*\)\n+", re.MULTILINE)
_BOARD = (
    "{{ if $labels.destination }}destination{{ else if $labels.broker }}broker"
    "{{ else }}fleet{{ end }}"
)

_RULE_HEAD = """\
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: amq-exporter
spec:
  groups:
"""
_PROMETHEUS = """\
# Run Prometheus with this file, or copy its parts into your own.
global:
  scrape_interval: 30s
  evaluation_interval: 30s
rule_files:
  - alerts/*.rules.yml
alerting:
  alertmanagers:
    - static_configs:
        - targets: [{alertmanager}]
scrape_configs:
  - job_name: {job}
    scrape_interval: 30s
    scrape_timeout: 20s
    static_configs:
      - targets: [{exporter}]
"""


@dataclass(frozen=True)
class Site:
    # Both without a slash at the end. The first is the folder that holds the runbooks.
    runbooks_url: str
    grafana_url: str | None = None
    job: str = DEFAULT_JOB
    secrets: str = DEFAULT_SECRETS
    prometheus_rule: bool = False
    exporter: str = DEFAULT_EXPORTER
    alertmanager: str = DEFAULT_ALERTMANAGER


def fitted(sources: dict[str, str], site: Site) -> dict[str, str]:
    files = {name: _fit(PurePosixPath(name), text, site) for name, text in sources.items()}
    files["prometheus.yml"] = _PROMETHEUS.format(
        job=_quoted(site.job),
        exporter=_quoted(site.exporter),
        alertmanager=_quoted(site.alertmanager),
    )
    if site.prometheus_rule:
        rules = [text for name, text in files.items() if PurePosixPath(name).match(RULES)]
        files["prometheus-rule.yaml"] = prometheus_rule(rules)
    return files


def prometheus_rule(rule_files: Iterable[str]) -> str:
    groups = (("\n" + text).split("\ngroups:\n", 1)[1] for text in rule_files)
    return _RULE_HEAD + "".join(textwrap.indent(text, "  ") for text in groups)


def _fit(path: PurePosixPath, text: str, site: Site) -> str:
    # Exact, because a short name such as mq is part of other jobs' names.
    job = _ANY_JOB if site.job == DEFAULT_JOB else f'job="{site.job}"'
    if path.match(RULES):
        text = text.replace(_ANY_JOB, job)
        return _RUNBOOK.sub(lambda found: _links(found[1], found[2], site), text)
    if path.match(DASHBOARDS):
        text = text.replace(_quoted(_ANY_JOB)[1:-1], _quoted(job)[1:-1])
        return text.replace('"docs/runbooks/', _quoted(f"{site.runbooks_url}/")[:-1])
    if path.name == "alertmanager.yml":
        return _SECRET.sub(lambda found: _quoted(site.secrets + found[1]), text)
    if path.suffix == ".md":
        # The pictures are not part of the package.
        return _PICTURE.sub("", text)
    if path.parts[0] == "examples" and site.job != DEFAULT_JOB:
        return _EXAMPLE_JOB.sub(lambda found: f"{found[1]}: {_quoted(site.job)}", text)
    return text


def _links(indent: str, runbook: str, site: Site) -> str:
    links = {"runbook_url": f"{site.runbooks_url}/{runbook}"}
    if site.grafana_url:
        variables = "".join(
            f"{{{{ with $labels.{label} }}}}&var-{label}={{{{ . | urlquery }}}}{{{{ end }}}}"
            for label in ("cluster", "namespace", "instance", "broker", "destination")
        )
        links["dashboard_url"] = (
            f"{site.grafana_url}/d/activemq-{_BOARD}?from=now-3h&to=now{variables}"
        )
    return "\n".join(f"{indent}{name}: {_quoted(url)}" for name, url in links.items())


def _quoted(text: str) -> str:
    """Quotes text for JSON and YAML alike."""
    return json.dumps(text, ensure_ascii=False)
