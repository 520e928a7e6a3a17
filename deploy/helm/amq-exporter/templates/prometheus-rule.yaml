{{- if .Values.prometheusRule.enabled }}
{{- $groups := list }}
{{- range $path, $_ := .Files.Glob "alerts/*.rules.yml" }}
{{- $text := $.Files.Get $path }}
{{- with $.Values.prometheusRule.runbookBaseUrl }}
{{- $text = replace "runbook_url: docs/" (printf "runbook_url: %s/docs/" (trimSuffix "/" .)) $text }}
{{- end }}
{{- $groups = concat $groups (fromYaml $text).groups }}
{{- end }}
{{- if not $groups }}
{{- fail "the chart's link to alerts/ is broken: use it inside the repository, or `helm package` it there" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "amq-exporter.metadata" (dict "root" . "labels" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
