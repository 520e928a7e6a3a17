{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- $suffix := base $path | trimSuffix ".json" | printf "-%s" }}
  {{- include "amq-exporter.metadata" (dict "root" $ "suffix" $suffix "labels" $.Values.dashboards.labels) | nindent 2 }}
  annotations: {{ toJson $.Values.dashboards.annotations }}
data:
  {{ base $path }}: |
    {{- $.Files.Get $path | trim | nindent 4 }}
{{- else }}
{{- fail "the chart's link to grafana/dashboards is broken: use it inside the repository, or `helm package` it there" }}
{{- end }}
{{- end }}
