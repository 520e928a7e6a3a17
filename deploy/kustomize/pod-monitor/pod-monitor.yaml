apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: amq-exporter
spec:
  selector:
    matchLabels:
      amq-exporter/sidecar: "true"
  podMetricsEndpoints:
    - port: amq-metrics
      interval: 30s
      scrapeTimeout: 20s
      relabelings:
        # Every sidecar's broker is localhost:8161. Unlike the pod's address, its name says which
        # broker this is, and stays the same after a restart.
        - sourceLabels: [__meta_kubernetes_namespace, __meta_kubernetes_pod_name]
          separator: /
          targetLabel: instance
        - targetLabel: job
          replacement: amq-exporter
