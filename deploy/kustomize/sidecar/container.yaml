# Appended, so that the broker stays the container that kubectl picks by default.
- op: add
  path: /spec/template/spec/containers/-
  value:
    name: amq-exporter
    image: amq-exporter
    envFrom:
      - configMapRef:
          name: amq-exporter
    env:
      - name: AMQ_EXPORTER_USERNAME
        valueFrom:
          secretKeyRef:
            name: amq-exporter-login
            key: username
      - name: AMQ_EXPORTER_PASSWORD_FILE
        value: /etc/amq-exporter/login/password
    ports:
      - name: amq-metrics
        containerPort: 19161
    volumeMounts:
      - name: amq-exporter-login
        mountPath: /etc/amq-exporter/login
        readOnly: true
    # An unready sidecar takes the broker out of service, so both probes allow two minutes.
    readinessProbe:
      httpGet:
        path: /-/ready
        port: amq-metrics
      periodSeconds: 5
      timeoutSeconds: 5
      failureThreshold: 24
    livenessProbe:
      httpGet:
        path: /-/healthy
        port: amq-metrics
      periodSeconds: 20
      timeoutSeconds: 5
      failureThreshold: 6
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
