# Puts the Artemis plugin's jar on the class path of each pod's first container. Change mountPath
# if its instance is kept elsewhere. That container must already have a volume mount, such as its
# data's, and broker.xml must name the plugin: see docs/plugin.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: pod.yaml
    target:
      kind: StatefulSet
      labelSelector: amq-exporter/sidecar=true
  - patch: |
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value:
          name: amq-exporter-plugin
          mountPath: /var/lib/artemis-instance/lib/amq-exporter-artemis-plugin.jar
          subPath: amq-exporter-artemis-plugin.jar
          readOnly: true
    target:
      kind: StatefulSet
      labelSelector: amq-exporter/sidecar=true
