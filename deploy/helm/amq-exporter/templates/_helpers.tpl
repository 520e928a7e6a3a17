{{- define "amq-exporter.name" -}}
{{- $named := contains .Chart.Name .Release.Name -}}
{{- ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) $named | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "amq-exporter.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes root, and optionally suffix and labels. */}}
{{- define "amq-exporter.metadata" -}}
name: {{ include "amq-exporter.name" .root }}{{ .suffix }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "amq-exporter.selector" .root | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- range $key, $value := .labels }}
  {{ $key }}: {{ $value | quote }}
  {{- end }}
{{- end }}

{{/* Takes kind and path. */}}
{{- define "amq-exporter.probe" -}}
{{- if eq .kind "TCP" -}}
tcpSocket:
  port: metrics
{{- else if has .kind (list "HTTP" "HTTPS") -}}
httpGet:
  path: {{ .path }}
  port: metrics
  scheme: {{ .kind }}
{{- else -}}
{{- fail "probes must be HTTP, HTTPS or TCP" -}}
{{- end }}
timeoutSeconds: 5
failureThreshold: 6
{{- end }}
