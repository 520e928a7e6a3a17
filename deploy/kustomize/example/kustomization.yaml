apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - broker.yaml
components:
  - ../sidecar
  # The rest are optional.
  - ../data-mount
  - ../config-mount
  - ../plugin
  - ../pod-monitor
  - ../rules
  - ../../../grafana
images:
  - name: amq-exporter
    newName: registry.example.com/amq-exporter
    newTag: latest
