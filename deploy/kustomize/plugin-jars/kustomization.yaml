# Copies both plugins' jars into a volume. The components plugin and artemis-plugin include this one.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: pod.yaml
    target:
      kind: StatefulSet
      labelSelector: amq-exporter/sidecar=true
