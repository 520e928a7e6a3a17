"""The sidecar for the ArkMQ operator. The operator does not run: its part is played by kubectl."""

import copy
import json
from pathlib import Path

import pytest
import yaml

from tests.deploy.manifests import as_in_pod
from tests.deploy.resolver import Resolver
from tests.deploy.tools import CommandError
from tests.faults.fixtures import failed_collectors
from tests.lab.broker import PASSWORD, USER
from tests.lab.exporter import COMMAND
from tests.lab.processes import ROOT

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900)]


def load(path):
    return yaml.safe_load((ROOT / "deploy" / path).read_text())


RESOURCE = load("operator/artemis.yaml")


def patch_for(name, resource=RESOURCE):
    [template] = resource["spec"]["resourceTemplates"]
    assert template["selector"] == {"kind": "StatefulSet"}
    return json.loads(json.dumps(template["patch"]).replace("$(CR_NAME)", name))


def patched(cluster, patch):
    """A strategic merge, by the library that the operator uses, into a set with its names."""
    own = load("kustomize/example/broker.yaml")
    own["spec"]["template"]["spec"]["containers"][0]["name"] = "shop-container"
    flags = ("--local", "--type=strategic", "-o", "json", "-f", "-", "-p", json.dumps(patch))
    return json.loads(cluster.kubectl("patch", *flags, input=json.dumps(own)))


def containers(stateful_set):
    return stateful_set["spec"]["template"]["spec"]["containers"]


def test_the_patched_set_is_admitted_and_the_broker_stays_first(cluster):
    patch = patch_for("shop")
    result = patched(cluster, patch)
    assert cluster.admit([result]) == {"statefulset"}
    assert [each["name"] for each in containers(result)] == ["shop-container", "amq-exporter"]

    del containers(patch)[0]
    assert containers(patched(cluster, patch))[0]["name"] == "amq-exporter"


def test_the_plugin_s_patch_is_admitted_and_mounts_the_folder_that_it_names(cluster):
    resource = load("operator/artemis-plugin.yaml")
    result = patched(cluster, patch_for("shop", resource))
    [broker], [libraries] = containers(result), resource["spec"]["env"]

    assert cluster.admit([result]) == {"statefulset"}
    assert libraries["value"] in [mount["mountPath"] for mount in broker["volumeMounts"]]


def test_it_is_the_same_sidecar_and_the_pod_monitor_finds_it():
    patch = patch_for("shop")
    ours, usual = containers(patch)[-1], load("kustomize/sidecar/container.yaml")[0]["value"]
    for key in ("ports", "command", "resources"):
        assert ours[key] == usual[key]
    monitor = load("kustomize/pod-monitor/pod-monitor.yaml")["spec"]
    assert monitor["selector"]["matchLabels"] == patch["spec"]["template"]["metadata"]["labels"]


@pytest.mark.brokers("artemis-2.40")
def test_its_settings_read_a_console_with_the_operator_s_policy(lab):
    broker = lab.new_broker().configure()
    # As the operator's image leaves it: made for the pod's full name, without the strict check.
    policy = broker.instance / "etc/jolokia-access.xml"
    text = policy.read_text().replace("://localhost", "://shop-ss-0.shop-hdls-svc.default.svc")
    assert "shop-ss-0" in text
    policy.write_text(text.replace("<strict-checking/>", ""))
    broker.start().send("orders", 3)
    pod = patch_for("shop")["spec"]["template"]
    pod["metadata"]["name"] = "shop-ss-0"
    login = {"AMQ_USER": USER, "AMQ_PASSWORD": PASSWORD, "AMQ_CLUSTER_PASSWORD": "other"}
    _, env = as_in_pod(lab.folder / "pod", pod, secrets={"shop-credentials-secret": login})
    url = env["AMQ_EXPORTER_BROKER_URL"].replace(":8161/", f":{broker.http_port}/")
    resolver = lab.own(Resolver(lab.folder, ["shop-ss-0"]))

    exporter = lab.exporter(
        env=env | {"AMQ_EXPORTER_BROKER_URL": url}, command=(*resolver.wrapper, *COMMAND)
    )

    metrics = exporter.scrape()
    name = f"shop-ss-0:{broker.http_port}"
    assert metrics.get("activemq_queue_messages", "orders", broker=name) == 3
    assert not failed_collectors(metrics)
    mounted = {file.name for file in lab.folder.glob("pod/etc/amq-exporter/login/*")}
    assert mounted == {"username", "password"}


def test_the_resource_fits_the_operator_s_schema(cluster, operator_crd):
    definition = yaml.safe_load(Path(operator_crd).read_text())
    name, spec = definition["metadata"]["name"], definition["spec"]
    [version] = (each["name"] for each in spec["versions"] if each["storage"])
    resource = RESOURCE | {
        "apiVersion": f"{spec['group']}/{version}",
        "kind": spec["names"]["kind"],
    }
    assert resource == RESOURCE or resource["kind"] == "Broker"
    misspelt = copy.deepcopy(resource)
    misspelt["spec"]["resourceTemplates"][0]["selector"] = {"type": "StatefulSet"}

    def stored(item):
        flags = ("--dry-run=server", "--validate=strict", "-o", "json", "-f", "-")
        return json.loads(cluster.kubectl("create", *flags, input=json.dumps(item)))

    cluster.define(definition)
    try:
        assert stored(resource)["spec"] == RESOURCE["spec"]
        with pytest.raises(CommandError, match="unknown field"):
            stored(misspelt)
    finally:
        cluster.kubectl("delete", "crd", name)
