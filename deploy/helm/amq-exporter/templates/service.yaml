apiVersion: v1
kind: Service
metadata:
  {{- include "amq-exporter.metadata" (dict "root" .) | nindent 2 }}
spec:
  selector:
    {{- include "amq-exporter.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: 19161
      targetPort: metrics
