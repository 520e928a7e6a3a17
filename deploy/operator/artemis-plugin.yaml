# The optional plugin on a broker of the ArkMQ or Red Hat operator.
# Add these entries to those in your own resource, and set the image.
apiVersion: broker.amq.io/v1beta1
kind: ActiveMQArtemis
metadata:
  name: artemis
spec:
  env:
    - name: ARTEMIS_EXTRA_LIBS
      value: /plugin
  brokerProperties:
    - brokerPlugins."amqexporter.ArtemisCountersPlugin.class".init=
  resourceTemplates:
    - selector:
        kind: StatefulSet
      patch:
        apiVersion: apps/v1
        kind: StatefulSet
        spec:
          template:
            spec:
              initContainers:
                - name: amq-exporter-plugin
                  image: registry.example.com/amq-exporter:latest
                  command: [cp, /opt/amq-exporter/amq-exporter-artemis-plugin.jar, /plugin/]
                  volumeMounts:
                    - name: amq-exporter-plugin
                      mountPath: /plugin
                  securityContext:
                    runAsNonRoot: true
                    allowPrivilegeEscalation: false
                    capabilities:
                      drop: [ALL]
              containers:
                - name: $(CR_NAME)-container
                  volumeMounts:
                    - name: amq-exporter-plugin
                      mountPath: /plugin
                      readOnly: true
              volumes:
                - name: amq-exporter-plugin
                  emptyDir: {}
