{{- if not (or .Values.config.brokers .Values.config.probe) }}
{{- fail "config.brokers must list at least one broker, or config.probe admit some" }}
{{- end }}
{{- if regexMatch `"password":|"(\w+://)?[^"/@:]*:[^"/]*@` (toJson .Values.config) }}
{{- fail "config must hold no password: use loginSecret, or password_file with secrets" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "amq-exporter.metadata" (dict "root" .) | nindent 2 }}
data:
  config.yml: |
    {{- toYaml .Values.config | nindent 4 }}
