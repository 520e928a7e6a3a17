"""Writes the Kustomize files that follow from alerts/ and grafana/. Run by `make generate`."""

from pathlib import Path

import yaml

from amq_exporter.assets import site

ROOT = Path(__file__).parents[1]


def prometheus_rule() -> str:
    """The files' own text, so that their layout and comments reach the diff."""
    texts = (file.read_text(encoding="utf-8") for file in sorted(ROOT.glob("alerts/*.rules.yml")))
    return "# Written by `make generate` from alerts/*.rules.yml.\n" + site.prometheus_rule(texts)


def dashboard_component() -> str:
    """One ConfigMap each: `kubectl apply` copies an object into an annotation of 256 KiB."""
    component = {
        "apiVersion": "kustomize.config.k8s.io/v1alpha1",
        "kind": "Component",
        "configMapGenerator": [
            {
                "name": f"dashboard-{file.stem}",
                "files": [f"dashboards/{file.name}"],
                "options": {"disableNameSuffixHash": True, "labels": {"grafana_dashboard": "1"}},
            }
            for file in sorted(ROOT.glob("grafana/dashboards/*.json"))
        ],
    }
    return "# Written by `make generate`.\n" + yaml.safe_dump(component, sort_keys=False)


def render() -> dict[Path, str]:
    return {
        ROOT / "deploy/kustomize/rules/prometheus-rule.yaml": prometheus_rule(),
        # Kustomize reads no file outside a component's folder, so this one lives in grafana/.
        ROOT / "grafana/kustomization.yaml": dashboard_component(),
    }


if __name__ == "__main__":
    for path, text in render().items():
        path.write_text(text, encoding="utf-8")
