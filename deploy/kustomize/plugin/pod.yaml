apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: any
spec:
  template:
    spec:
      initContainers:
        - name: amq-exporter-plugin
          image: amq-exporter
          command:
            - cp
            - /opt/amq-exporter/amq-exporter-plugin.jar
            - /plugin/
          volumeMounts:
            - name: amq-exporter-plugin
              mountPath: /plugin
          resources:
            requests:
              cpu: 10m
              memory: 16Mi
            limits:
              memory: 64Mi
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
      volumes:
        - name: amq-exporter-plugin
          emptyDir: {}
