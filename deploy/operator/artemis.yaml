# A broker of the ArkMQ or Red Hat operator, with the exporter beside it.
# Copy the entry of resourceTemplates into your own resource, and set the image.
apiVersion: broker.amq.io/v1beta1
kind: ActiveMQArtemis
metadata:
  name: artemis
spec:
  deploymentPlan:
    size: 1
    requireLogin: true
  resourceTemplates:
    - selector:
        kind: StatefulSet
      patch:
        apiVersion: apps/v1
        kind: StatefulSet
        spec:
          template:
            metadata:
              labels:
                amq-exporter/sidecar: "true"
            spec:
              containers:
                # Keep this line. The patch would otherwise put the exporter first, and the operator
                # takes the first container for the broker.
                - name: $(CR_NAME)-container
                - name: amq-exporter
                  image: registry.example.com/amq-exporter:latest
                  # A container that has exited or fails a probe takes the whole pod out of service. So the
                  # exporter has no probes, and is restarted inside its container.
                  command:
                    - sh
                    - -c
                    - |
                      trap 'kill $!; wait; exit 0' TERM
                      trap 'kill -HUP $!' HUP
                      while true; do
                        # The Secret may be made after the container has started.
                        [ "$AMQ_EXPORTER_USERNAME" ] || export AMQ_EXPORTER_USERNAME="$(cat /etc/amq-exporter/login/username 2>/dev/null)"
                        amq-exporter "$@" &
                        while kill -0 $! 2>/dev/null; do wait $!; done
                        sleep 10 & wait $!
                      done
                    - amq-exporter
                  env:
                    - name: POD_NAME
                      valueFrom:
                        fieldRef:
                          fieldPath: metadata.name
                    # The console listens on the pod's own name, not on localhost.
                    - name: AMQ_EXPORTER_BROKER_URL
                      value: http://$(POD_NAME):8161/console/jolokia
                    - name: AMQ_EXPORTER_USERNAME
                      valueFrom:
                        secretKeyRef:
                          name: $(CR_NAME)-credentials-secret
                          key: AMQ_USER
                          optional: true
                    - name: AMQ_EXPORTER_PASSWORD_FILE
                      value: /etc/amq-exporter/login/password
                  ports:
                    - name: amq-metrics
                      containerPort: 19161
                  volumeMounts:
                    - name: amq-exporter-login
                      mountPath: /etc/amq-exporter/login
                      readOnly: true
                  resources:
                    requests:
                      cpu: 10m
                      memory: 96Mi
                    limits:
                      memory: 512Mi
                  # No runAsUser, which OpenShift chooses. Elsewhere the image's 65532 applies.
                  securityContext:
                    runAsNonRoot: true
                    readOnlyRootFilesystem: true
                    allowPrivilegeEscalation: false
                    capabilities:
                      drop: [ALL]
                    seccompProfile:
                      type: RuntimeDefault
              volumes:
                - name: amq-exporter-login
                  secret:
                    secretName: $(CR_NAME)-credentials-secret
                    optional: true
                    # The Secret also holds the cluster's password, which the exporter does not need.
                    items:
                      - key: AMQ_USER
                        path: username
                      - key: AMQ_PASSWORD
                        path: password
