# Stands for your own broker. The ConfigMap activemq-config holds its activemq.xml.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: activemq
  labels:
    amq-exporter/sidecar: "true"
spec:
  serviceName: activemq
  selector:
    matchLabels:
      app: activemq
  template:
    metadata:
      labels:
        app: activemq
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: activemq
          image: registry.example.com/activemq
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /opt/apache-activemq/data
            - name: config
              mountPath: /opt/apache-activemq/conf/activemq.xml
              subPath: activemq.xml
      volumes:
        - name: config
          configMap:
            name: activemq-config
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
