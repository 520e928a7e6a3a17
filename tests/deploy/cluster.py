"""A real kube-apiserver, without nodes, whose default namespace is restricted."""

import contextlib
import json
import os
import secrets

import trustme

from tests.deploy.tools import CommandError, conda_tool, run
from tests.lab.processes import Process, free_port, wait_until

OPERATOR_KINDS = ("PodMonitor", "ServiceMonitor", "PrometheusRule")


class Cluster:
    def __init__(self, folder, stack):
        etcd, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        port, token = free_port(), secrets.token_hex()
        (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
        authority = trustme.CA(key_type=trustme.KeyType.RSA)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
        certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
        certificate.private_key_pem.write_to_path(folder / "key.pem")
        commands = {
            "etcd": f"--listen-client-urls={etcd} --advertise-client-urls={etcd}"
            f" --listen-peer-urls={peers}",
            "kube-apiserver": f"--etcd-servers={etcd} --secure-port={port}"
            " --bind-address=127.0.0.1 --advertise-address=127.0.0.1"
            " --tls-cert-file=cert.pem --tls-private-key-file=key.pem --token-auth-file=tokens.csv"
            " --service-account-key-file=key.pem --service-account-signing-key-file=key.pem"
            " --service-account-issuer=lab --service-cluster-ip-range=10.0.0.0/24"
            " --endpoint-reconciler-type=none --disable-admission-plugins=ServiceAccount",
        }
        for name, flags in commands.items():
            server = Process([conda_tool(name), *flags.split()], folder / f"{name}.log", cwd=folder)
            stack.callback(server.kill)
        place = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "ca.pem"}
        kubeconfig = {
            "clusters": [{"name": "lab", "cluster": place}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "admin"}}],
            "current-context": "lab",
        }
        (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
        # Nothing else is inherited, so that no variable can lead a command to another cluster.
        self._environment = {
            "PATH": f"{conda_tool('kubectl').parent}:{os.environ['PATH']}",
            "HOME": str(folder),
            "KUBECONFIG": str(folder / "kubeconfig"),
        }
        # In the words of Prometheus's kubernetes_sd_configs.
        self.access = {
            "api_server": f"https://127.0.0.1:{port}",
            "authorization": {"credentials": token},
            "tls_config": {"ca_file": str(folder / "ca.pem")},
        }
        server.wait_until(self._restrict, "kube-apiserver")
        for kind in OPERATOR_KINDS:
            self.define(_definition(kind))

    def define(self, definition):
        """Adds a CRD. `kubectl wait` would fail on one that has no conditions yet."""
        self.kubectl("create", "-f", "-", input=json.dumps(definition))
        name = definition["metadata"]["name"]
        status = 'jsonpath={.status.conditions[?(@.type=="Established")].status}'

        def established():
            with contextlib.suppress(CommandError):
                return self.kubectl("get", "crd", name, "-o", status) == "True"

        wait_until(established, name)

    def _restrict(self):
        levels = (f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn"))
        try:
            self.kubectl("get", "--raw=/readyz")
            return self.kubectl("label", "namespace", "default", *levels)
        except CommandError:
            return None

    def kubectl(self, *arguments, **options):
        return run("kubectl", *arguments, env=self._environment, **options)

    def shell(self, script, folder):
        return run("bash", "-ec", script, env=self._environment, cwd=folder)

    def run_pod(self, namespace, name, address, ports, labels, annotations=None):
        """A pod as a kubelet would report it. Nothing runs."""
        container = {"name": "broker", "image": "broker", "ports": ports}
        about = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
        items = [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}},
            {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": about,
                "spec": {"containers": [container]},
            },
        ]
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
        self.kubectl("apply", "-f", "-", input=listed)
        status = json.dumps({"status": {"phase": "Running", "podIP": address}})
        self.kubectl("patch", "pod", name, "-n", namespace, "--subresource=status", "-p", status)

    def admit(self, objects):
        """The kinds admitted. A workload that breaks Pod Security draws only a warning."""
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        flags = ("--dry-run=server", "--warnings-as-errors", "--validate=strict", "-o", "name")
        names = self.kubectl("apply", *flags, "-f", "-", input=listed)
        return {name.split("/")[0].split(".")[0] for name in names.split()}


def _definition(kind):
    """Takes any content: the operator's own schemas are applied by type_check instead."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
