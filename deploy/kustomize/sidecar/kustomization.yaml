# Adds the exporter to each StatefulSet that is not labelled amq-exporter/sidecar: "false".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: amq-exporter
    literals:
      - AMQ_EXPORTER_BROKER_URL=http://localhost:8161
patches:
  - path: pod.yaml
    target:
      kind: StatefulSet
      labelSelector: amq-exporter/sidecar!=false
  - path: container.yaml
    target:
      kind: StatefulSet
      labelSelector: amq-exporter/sidecar!=false
