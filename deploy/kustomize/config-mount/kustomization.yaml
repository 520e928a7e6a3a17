# Lets the sidecar read the broker's volume called `config`. List it after the sidecar.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: amq-exporter
    behavior: merge
    literals:
      - AMQ_EXPORTER_BROKER_CONFIG_FILE=/broker/config/activemq.xml
patches:
  - patch: |
      - op: add
        path: /spec/template/spec/containers/-1/volumeMounts/-
        value:
          name: config
          mountPath: /broker/config
          readOnly: true
    target:
      kind: StatefulSet
      labelSelector: amq-exporter/sidecar=true
