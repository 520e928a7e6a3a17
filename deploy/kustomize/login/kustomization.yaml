# Gives the sidecar a Secret that you already have. List it after the sidecar. The names come from
# your ConfigMap amq-exporter-login: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
replacements:
  - source: {kind: ConfigMap, name: amq-exporter-login, fieldPath: data.secretName}
    targets:
      - select: {kind: StatefulSet, labelSelector: amq-exporter/sidecar=true}
        fieldPaths:
          - spec.template.spec.containers.[name=amq-exporter].env.[name=AMQ_EXPORTER_USERNAME].valueFrom.secretKeyRef.name
          - spec.template.spec.volumes.[name=amq-exporter-login].secret.secretName
  - source: {kind: ConfigMap, name: amq-exporter-login, fieldPath: data.usernameKey}
    targets:
      - select: {kind: StatefulSet, labelSelector: amq-exporter/sidecar=true}
        fieldPaths:
          - spec.template.spec.containers.[name=amq-exporter].env.[name=AMQ_EXPORTER_USERNAME].valueFrom.secretKeyRef.key
          - spec.template.spec.volumes.[name=amq-exporter-login].secret.items.1.key
  - source: {kind: ConfigMap, name: amq-exporter-login, fieldPath: data.passwordKey}
    targets:
      - select: {kind: StatefulSet, labelSelector: amq-exporter/sidecar=true}
        fieldPaths:
          - spec.template.spec.volumes.[name=amq-exporter-login].secret.items.0.key
