image:
  # Required: where you pushed the image.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The exporter's configuration file. It goes into a ConfigMap, so passwords are refused.
config:
  # Such as [{name: orders, url: "http://orders.messaging:8161"}]. Required, unless `probe` admits
  # brokers that Prometheus discovers.
  brokers: []

# A Secret with the login for brokers that name no other, and the names of its two keys.
loginSecret: ""
loginSecretKeys:
  username: username
  password: password

# More Secrets, each mounted at /etc/amq-exporter/secrets/NAME: passwords, CAs, a web config.
secrets: []

# HTTP; HTTPS when the exporter serves TLS; TCP when it also requires client certificates.
probes: HTTP

resources:
  requests:
    cpu: 50m
    memory: 128Mi
  limits:
    # Enough for one broker at the default max_reply_bytes. Raise it for several large ones.
    memory: 512Mi

podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}

serviceMonitor:
  enabled: false
  labels: {}
  # Any field of a ServiceMonitor's endpoint, such as scheme, tlsConfig or basicAuth.
  endpoint:
    interval: 30s
    scrapeTimeout: 20s

prometheusRule:
  enabled: false
  labels: {}
  # Where this repository can be browsed; put before each docs/runbooks/NAME.md.
  runbookBaseUrl: ""

dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
