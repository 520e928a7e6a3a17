# Lets the sidecar read the broker's volume called `data`. List it after the sidecar.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: amq-exporter
    behavior: merge
    literals:
      - AMQ_EXPORTER_BROKER_DATA_DIRECTORY=/broker/data
patches:
  - patch: |
      - op: add
        path: /spec/template/spec/containers/-1/volumeMounts/-
        value:
          name: data
          mountPath: /broker/data
          readOnly: true
    target:
      kind: StatefulSet
      labelSelector: amq-exporter/sidecar=true
