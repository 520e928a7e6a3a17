"""The sidecar and the chart, as kubectl and Helm render them."""

import copy
import json
import os
import re

import pytest
import yaml

from amq_exporter import __version__
from tests.dashboards.boards import FILES
from tests.deploy.cluster import OPERATOR_KINDS
from tests.deploy.tools import CommandError, conda_tool, run, type_check
from tests.lab.broker import PASSWORD, USER
from tests.lab.processes import ROOT, wait_until
from tests.lab.prometheus import rule_files

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900)]

CHART = ROOT / "deploy/helm/amq-exporter"
REQUIRED = {"image": {"repository": "example"}, "config": {"brokers": ["orders:8161"]}}
EVERYTHING = {
    "loginSecret": "login",
    "secrets": ["billing", "tls"],
    "tolerations": [{"operator": "Exists"}],
    "podLabels": {"team": "messaging"},
    "serviceMonitor": {"enabled": True, "labels": {"release": "monitoring"}},
    "prometheusRule": {"enabled": True},
    "dashboards": {"enabled": True},
}


def kustomize(folder):
    return list(yaml.safe_load_all(run(conda_tool("kubectl"), "kustomize", folder)))


def helm(chart=CHART, **values):
    command = (conda_tool("helm"), "template", "central", chart, "-n", "default", "-f", "-")
    return list(
        filter(None, yaml.safe_load_all(run(*command, input=json.dumps(REQUIRED | values))))
    )


def only(kind, objects):
    (found,) = (item for item in objects if item["kind"] == kind)
    return found


def pod_of(kind, objects):
    return only(kind, objects)["spec"]["template"]


@pytest.fixture(scope="module")
def sidecar():
    return kustomize(ROOT / "deploy/kustomize/example")


@pytest.fixture(scope="module")
def central():
    return helm(**EVERYTHING)


def test_a_restricted_namespace_admits_the_sidecar(cluster, sidecar):
    assert cluster.admit(sidecar) == {"statefulset", "configmap", "podmonitor", "prometheusrule"}


def test_a_restricted_namespace_admits_the_chart(cluster, central):
    basics = {"deployment", "service", "configmap"}
    assert cluster.admit(central) == basics | {"servicemonitor", "prometheusrule"}
    for probes in ("HTTP", "HTTPS", "TCP"):
        assert cluster.admit(helm(probes=probes)) == basics


def test_the_namespace_refuses_a_sidecar_without_its_security_context(cluster, sidecar):
    loosened = copy.deepcopy(sidecar)
    del pod_of("StatefulSet", loosened)["spec"]["containers"][-1]["securityContext"]
    with pytest.raises(CommandError, match="violate PodSecurity"):
        cluster.admit(loosened)


def test_operator_objects_fit_the_operator_s_types(tmp_path, sidecar, central):
    package = "@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1"
    source = "".join(f'import type {{ I{k} }} from "{package}/{k}";\n' for k in OPERATOR_KINDS)
    for number, item in enumerate(sidecar + central):
        if item["kind"] in OPERATOR_KINDS:
            source += f"const object{number}: I{item['kind']} = {json.dumps(item)};\n"
    type_check(tmp_path, source)
    with pytest.raises(CommandError, match="scrapeTimeOut"):
        type_check(tmp_path, source.replace("scrapeTimeout", "scrapeTimeOut"))


def test_both_carry_the_shipped_rules_and_dashboards(sidecar, central, tmp_path):
    groups = [g for file in rule_files() for g in yaml.safe_load(file.read_text())["groups"]]
    run(conda_tool("helm"), "package", CHART, "-d", tmp_path)
    packaged = helm(tmp_path / f"amq-exporter-{__version__}.tgz", **EVERYTHING)
    for objects in (sidecar, central, packaged):
        assert only("PrometheusRule", objects)["spec"]["groups"] == groups
        dashboards = {
            name: text
            for item in objects
            if item["metadata"].get("labels", {}).get("grafana_dashboard") == "1"
            for name, text in item["data"].items()
        }
        assert dashboards == {file.name: file.read_text() for file in FILES}


def test_the_chart_puts_a_base_url_before_every_runbook():
    rules = helm(prometheusRule={"enabled": True, "runbookBaseUrl": "https://example.com/main/"})
    groups = only("PrometheusRule", rules)["spec"]["groups"]
    alerts = [rule for group in groups for rule in group["rules"] if "alert" in rule]
    assert {alert["annotations"]["runbook_url"] for alert in alerts} == {
        f"https://example.com/main/docs/runbooks/{alert['alert']}.md" for alert in alerts
    }


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"image": {}}, "image.repository"),
        ({"config": {}}, "config.brokers"),
        ({"probes": "grpc"}, "HTTP, HTTPS or TCP"),
        ({"config": {"brokers": [{"url": "a:1", "password": PASSWORD}]}}, "no password"),
        ({"config": {"brokers": [f"http://admin:{PASSWORD}@a:1"]}}, "no password"),
    ],
    ids=["image", "brokers", "probes", "password", "url"],
)
def test_the_chart_explains_bad_values(values, message):
    with pytest.raises(CommandError, match=message) as refusal:
        helm(**values)
    assert PASSWORD not in str(refusal.value)


def test_an_overlay_sets_variables_and_spares_other_stateful_sets(tmp_path):
    broker = yaml.safe_load((ROOT / "deploy/kustomize/example/broker.yaml").read_text())
    other = {**broker, "metadata": {"name": "other", "labels": {"amq-exporter/sidecar": "false"}}}
    (tmp_path / "sets.yaml").write_text(yaml.safe_dump_all([broker, other]))
    group = "AMQ_EXPORTER_BROKER_HA_GROUP"
    settings = {"kind": "ConfigMap", "apiVersion": "v1", "metadata": {"name": "amq-exporter"}}
    overlay = {
        "resources": ["sets.yaml"],
        "components": [os.path.relpath(ROOT / "deploy/kustomize/sidecar", tmp_path)],
        "patches": [{"patch": yaml.safe_dump({**settings, "data": {group: "orders"}})}],
    }
    (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump(overlay))
    objects = kustomize(tmp_path)
    assert only("ConfigMap", objects)["data"][group] == "orders"
    containers = {
        item["metadata"]["name"]: [
            c["name"] for c in item["spec"]["template"]["spec"]["containers"]
        ]
        for item in objects
        if item["kind"] == "StatefulSet"
    }
    assert containers == {"activemq": ["activemq", "amq-exporter"], "other": ["activemq"]}


def start_as_pod(lab, container, objects, volumes, **overrides):
    """Run the exporter with a container's variables and arguments, and its mounts in a folder."""
    root = lab.folder / "pod"
    for mount in container["volumeMounts"]:
        assert mount["readOnly"]
        place = root / mount["mountPath"].lstrip("/")
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(volumes[mount["name"]])
    env = {entry["name"]: entry.get("value", USER) for entry in container["env"]}
    for source in container.get("envFrom", []):
        name = source["configMapRef"]["name"]
        env |= next(item["data"] for item in objects if item["metadata"]["name"] == name)
    env = {key: re.sub("^/", f"{root}/", value) for key, value in env.items()}
    flags = [f.replace("=/", f"={root}/") for f in container.get("args", []) if "listen" not in f]
    return lab.exporter(flags=flags, env=env | overrides)


def volume(folder, file, text):
    folder.mkdir()
    (folder / file).write_text(text)
    return folder


def scraped_labels(lab, exporter, endpoint, discovered):
    """The labels of activemq_up after a real Prometheus has applied a monitor's relabelings."""
    relabelings = [
        {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in step.items()}
        for step in endpoint["relabelings"]
    ]
    job = {
        "job_name": "operator",
        "scrape_interval": "2s",
        "static_configs": [{"targets": [exporter.address], "labels": one} for one in discovered],
        "relabel_configs": relabelings,
    }
    prometheus = lab.prometheus({"scrape_configs": [job]})
    wait_until(lambda: len(prometheus.query("activemq_up == 1")) == len(discovered), "scrapes")
    return [series["metric"] for series in prometheus.query("activemq_up")]


@pytest.mark.brokers("classic-6.3")
def test_the_sidecar_s_settings_read_a_broker_and_pods_stay_distinct(lab, sidecar):
    broker = lab.broker()
    pod = pod_of("StatefulSet", sidecar)
    container = pod["spec"]["containers"][-1]
    volumes = {
        "amq-exporter-login": volume(lab.folder / "login", "password", PASSWORD),
        "config": volume(lab.folder / "config", "activemq.xml", broker.config_file.read_text()),
        "data": broker.data,
    }
    exporter = start_as_pod(
        lab, container, sidecar, volumes, AMQ_EXPORTER_BROKER_URL=broker.address
    )
    metrics = exporter.wait_for("activemq_directory_size_bytes", store="kahadb", value=bool)
    assert set(metrics.by("collector", "activemq_scrape_collector_success").values()) == {1}

    monitor = only("PodMonitor", sidecar)["spec"]
    assert monitor["selector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    (endpoint,) = monitor["podMetricsEndpoints"]
    assert endpoint["port"] == container["ports"][0]["name"]
    pods = [("shop", "activemq-0"), ("shop", "activemq-1"), ("billing", "activemq-0")]
    discovered = [
        {"__meta_kubernetes_namespace": namespace, "__meta_kubernetes_pod_name": name}
        for namespace, name in pods
    ]
    series = scraped_labels(lab, exporter, endpoint, discovered)
    assert {(labels["job"], labels["instance"]) for labels in series} == {
        ("amq-exporter", "/".join(pod)) for pod in pods
    }


@pytest.mark.brokers("classic-6.3")
def test_the_chart_s_settings_read_a_broker_under_labels_that_outlive_the_pod(lab):
    config = {"brokers": [{"name": "orders", "url": lab.broker().address}]}
    objects = helm(config=config, loginSecret="login", serviceMonitor={"enabled": True})
    text = only("ConfigMap", objects)["data"]["config.yml"]
    volumes = {
        "config": volume(lab.folder / "config", "config.yml", text),
        "login": volume(lab.folder / "login", "password", PASSWORD),
    }
    (container,) = pod_of("Deployment", objects)["spec"]["containers"]
    exporter = start_as_pod(lab, container, objects, volumes)
    (endpoint,) = only("ServiceMonitor", objects)["spec"]["endpoints"]
    service = {"__meta_kubernetes_namespace": "shop", "__meta_kubernetes_service_name": "central"}
    (labels,) = scraped_labels(lab, exporter, endpoint, [{**service, "pod": "central-x7k2p"}])
    assert labels == {
        "__name__": "activemq_up",
        "job": "amq-exporter",
        "instance": "shop/central",
        "broker": "orders",
    }
