apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: any
spec:
  template:
    metadata:
      labels:
        amq-exporter/sidecar: "true"
    spec:
      volumes:
        - name: amq-exporter-login
          secret:
            secretName: amq-exporter-login
            # Without this, a missing Secret or key would keep the broker from starting.
            optional: true
            items:
              - key: password
                path: password
              - key: username
                path: username
