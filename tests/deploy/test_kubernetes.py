"""The sidecar and the chart, as kubectl and Helm render them."""

import copy
import json
import os
import re
from pathlib import Path

import pytest
import yaml

from amq_exporter import __version__
from tests.dashboards.boards import FILES
from tests.deploy.cluster import OPERATOR_KINDS
from tests.deploy.manifests import CHART, as_in_pod, helm, kustomize, only, pod_of
from tests.deploy.tools import CommandError, conda_tool, run, type_check
from tests.lab.broker import PASSWORD, USER
from tests.lab.processes import ROOT, wait_until
from tests.lab.prometheus import rule_files
from tests.settings.pages import examples

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900)]

EVERYTHING = {
    "loginSecret": "login",
    "secrets": ["billing", "tls"],
    "tolerations": [{"operator": "Exists"}],
    "podLabels": {"team": "messaging"},
    "serviceMonitor": {"enabled": True, "labels": {"release": "monitoring"}},
    "prometheusRule": {"enabled": True},
    "dashboards": {"enabled": True},
}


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


def overlay(folder, components, resources=(), **rest):
    """The example's broker and a StatefulSet that is none of ours, with some components."""
    broker = yaml.safe_load((ROOT / "deploy/kustomize/example/broker.yaml").read_text())
    other = {**broker, "metadata": {"name": "other"}}
    (folder / "sets.yaml").write_text(yaml.safe_dump_all([broker, other]))
    paths = [os.path.relpath(ROOT / "deploy/kustomize" / name, folder) for name in components]
    kustomization = {"resources": ["sets.yaml", *resources], "components": paths, **rest}
    (folder / "kustomization.yaml").write_text(yaml.safe_dump(kustomization))
    return kustomize(folder)


def test_an_overlay_sets_variables_and_spares_other_stateful_sets(tmp_path):
    group = "AMQ_EXPORTER_BROKER_HA_GROUP"
    settings = {"kind": "ConfigMap", "apiVersion": "v1", "metadata": {"name": "amq-exporter"}}
    patch = yaml.safe_dump({**settings, "data": {group: "orders"}})
    objects = overlay(tmp_path, ["sidecar", "data-mount", "plugin"], patches=[{"patch": patch}])
    assert only("ConfigMap", objects)["data"][group] == "orders"
    containers = {
        item["metadata"]["name"]: [
            c["name"] for c in item["spec"]["template"]["spec"]["containers"]
        ]
        for item in objects
        if item["kind"] == "StatefulSet"
    }
    assert containers == {"activemq": ["activemq", "amq-exporter"], "other": ["activemq"]}
    assert "amq-exporter" not in str([o for o in objects if o["metadata"]["name"] == "other"])


@pytest.mark.parametrize("component", ["plugin", "artemis-plugin"])
def test_a_plugin_component_mounts_a_jar_that_it_has_copied(tmp_path, cluster, component):
    objects = overlay(tmp_path, ["sidecar", component])
    [pod] = (o["spec"]["template"]["spec"] for o in objects if o["metadata"]["name"] == "activemq")
    [copying], mount = pod["initContainers"], pod["containers"][0]["volumeMounts"][-1]

    assert cluster.admit(objects) == {"statefulset", "configmap"}
    assert mount["name"] == copying["volumeMounts"][0]["name"]
    assert mount["subPath"] == f"amq-exporter-{component}.jar"
    assert copying["command"] == ["cp", f"/opt/amq-exporter/{mount['subPath']}", "/plugin/"]
    assert "../" not in (ROOT / "deploy/kustomize" / component / "kustomization.yaml").read_text()


def login_in(folder, pod, objects):
    secrets = {"broker-credentials": {"AMQ_USER": USER, "AMQ_PASSWORD": PASSWORD}}
    _, env = as_in_pod(folder, pod, objects, secrets)
    return env["AMQ_EXPORTER_USERNAME"], Path(env["AMQ_EXPORTER_PASSWORD_FILE"]).read_text()


def test_the_sidecar_takes_a_secret_with_other_keys(tmp_path):
    [names] = (text for text in examples("deployment.md", "yaml") if "usernameKey" in text)
    (tmp_path / "login.yaml").write_text(names)
    objects = overlay(tmp_path, ["sidecar", "login"], ["login.yaml"])
    [ours] = (item for item in objects if item["metadata"]["name"] == "activemq")
    assert login_in(tmp_path, ours["spec"]["template"], objects) == (USER, PASSWORD)
    assert only("ConfigMap", objects)["data"].keys() == {"AMQ_EXPORTER_BROKER_URL"}


def test_the_chart_takes_a_secret_with_other_keys_and_only_discovered_brokers(tmp_path):
    keys = {"username": "AMQ_USER", "password": "AMQ_PASSWORD"}
    config = {"probe": {"allow": ["*.mq.example:8161"]}}
    objects = helm(config=config, loginSecret="broker-credentials", loginSecretKeys=keys)
    assert login_in(tmp_path, pod_of("Deployment", objects), objects) == (USER, PASSWORD)
    written = yaml.safe_load(only("ConfigMap", objects)["data"]["config.yml"])
    assert written == config | {"brokers": []}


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
    volumes = {"config": lab.folder / "config", "data": broker.data}
    volumes["config"].mkdir()
    (volumes["config"] / "activemq.xml").write_text(broker.config_file.read_text())
    secrets = {"amq-exporter-login": {"username": USER, "password": PASSWORD}}
    _, env = as_in_pod(lab.folder / "pod", pod, sidecar, secrets, volumes)
    exporter = lab.exporter(env=env | {"AMQ_EXPORTER_BROKER_URL": broker.address})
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
    secrets = {"login": {"username": USER, "password": PASSWORD}}
    flags, env = as_in_pod(lab.folder / "pod", pod_of("Deployment", objects), objects, secrets)
    exporter = lab.exporter(flags=flags, env=env)
    (endpoint,) = only("ServiceMonitor", objects)["spec"]["endpoints"]
    service = {"__meta_kubernetes_namespace": "shop", "__meta_kubernetes_service_name": "central"}
    (labels,) = scraped_labels(lab, exporter, endpoint, [{**service, "pod": "central-x7k2p"}])
    assert labels == {
        "__name__": "activemq_up",
        "job": "amq-exporter",
        "instance": "shop/central",
        "broker": "orders",
    }
