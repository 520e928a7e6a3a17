# Adds the exporter to each StatefulSet that is labelled amq-exporter/sidecar: "true".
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
      labelSelector: amq-exporter/sidecar=true
  - path: container.yaml
    target:
      kind: StatefulSet
      labelSelector: amq-exporter/sidecar=true
