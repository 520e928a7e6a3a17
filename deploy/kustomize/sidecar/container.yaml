# Appended, so that the broker stays the container that kubectl picks by default.
- op: add
  path: /spec/template/spec/containers/-
  value:
    name: amq-exporter
    image: amq-exporter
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
    envFrom:
      - configMapRef:
          name: amq-exporter
          optional: true
    env:
      - name: AMQ_EXPORTER_USERNAME
        valueFrom:
          secretKeyRef:
            name: amq-exporter-login
            key: username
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
