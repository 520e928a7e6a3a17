"""Renders the manifests, and starts the exporter as a kubelet would from one of their pods."""

import json
import re

import yaml

from tests.deploy.tools import conda_tool, run
from tests.lab.processes import ROOT

CHART = ROOT / "deploy/helm/amq-exporter"
REQUIRED = {"image": {"repository": "example"}, "config": {"brokers": ["orders:8161"]}}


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


def as_in_pod(folder, pod, objects=(), secrets=None, volumes=None):
    """The last container's flags and variables, with its mounts under `folder`.

    `secrets` has each Secret's data, and `volumes` a folder for each volume that is not in objects.
    """
    container = pod["spec"]["containers"][-1]
    config_maps = {o["metadata"]["name"]: o["data"] for o in objects if o["kind"] == "ConfigMap"}
    declared = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
    for mount in container["volumeMounts"]:
        assert mount["readOnly"]
        place = folder / mount["mountPath"].lstrip("/")
        place.parent.mkdir(parents=True, exist_ok=True)
        if mount["name"] in (volumes or {}):
            place.symlink_to(volumes[mount["name"]])
            continue
        place.mkdir()
        for name, text in _files(declared[mount["name"]], config_maps, secrets).items():
            (place / name).write_text(text)
    env = {}
    for source in container.get("envFrom", []):
        env |= config_maps[source["configMapRef"]["name"]]
    for entry in container["env"]:
        env[entry["name"]] = _value(entry, env, pod, secrets)
    flags = [flag for flag in container.get("args", []) if "listen" not in flag]
    return (
        [flag.replace("=/", f"={folder}/") for flag in flags],
        {name: re.sub("^/", f"{folder}/", value) for name, value in env.items()},
    )


def _files(volume, config_maps, secrets):
    if "configMap" in volume:
        return config_maps[volume["configMap"]["name"]]
    data = secrets[volume["secret"]["secretName"]]
    return {item["path"]: data[item["key"]] for item in volume["secret"].get("items", [])} or data


def _value(entry, earlier, pod, secrets):
    match entry:
        case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
            return secrets[name][key]
        case {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}:
            return pod["metadata"]["name"]
    return re.sub(r"\$\((\w+)\)", lambda found: earlier[found[1]], entry["value"])
