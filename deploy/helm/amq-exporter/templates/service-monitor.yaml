{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "amq-exporter.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "amq-exporter.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      {{- with omit .Values.serviceMonitor.endpoint "relabelings" }}{{ toYaml . | nindent 6 }}{{ end }}
      relabelings:
        # Without the pod's name and address, the brokers' series outlive an upgrade of the exporter.
        - sourceLabels: [__meta_kubernetes_namespace, __meta_kubernetes_service_name]
          separator: /
          targetLabel: instance
        - action: labeldrop
          regex: pod
        - targetLabel: job
          replacement: amq-exporter
        {{- with .Values.serviceMonitor.endpoint.relabelings }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
