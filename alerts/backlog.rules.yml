# Prometheus writes every active alert's text anew at each evaluation. Nothing here pages.
groups:
  - name: activemq-backlog
    interval: 1m
    rules:
      - alert: ActiveMQMessagesTooOld
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesTooOld"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Messages have waited too long.
          description: >-
            A message in {{ $labels.destination }} on {{ $labels.broker }} has waited at least
            {{ printf "%.0f" $value | humanizeDuration }}.
            {{- range printf "activemq:symptom_detail{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query | sortByLabel "detail" }}
            {{- if eq .Labels.detail "1 depth" }}
            The queue holds {{ printf "%.0f" .Value }} message(s).
            {{- else if eq .Labels.detail "6 cause" }}
            Cause: {{ .Labels.cause }}.
            {{- else if eq .Labels.detail "7 client" }}
            Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
          runbook_url: docs/runbooks/ActiveMQMessagesTooOld.md

      - alert: ActiveMQBacklogWithoutConsumers
        expr: |
          max without (alert, collector) (activemq:symptom{alert="ActiveMQBacklogWithoutConsumers"})
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Messages wait and nothing consumes them.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
            messages and has had no consumer for 30 minutes.
          runbook_url: docs/runbooks/ActiveMQBacklogWithoutConsumers.md

      - alert: ActiveMQConsumersStarved
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQConsumersStarved"})
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Consumers get nothing although a backlog is on disk.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
            messages, yet its consumers have been given none for at least 10 minutes.
          runbook_url: docs/runbooks/ActiveMQConsumersStarved.md

      - alert: ActiveMQDurableSubscriptionAbandoned
        expr: |
          max without (alert, collector) (activemq:symptom{alert="ActiveMQDurableSubscriptionAbandoned"})
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: An offline durable subscriber is building a backlog.
          description: >-
            The subscription {{ $labels.subscription }} of {{ $labels.client_id }} to
            {{ $labels.destination }} on {{ $labels.broker }} has been offline for an hour, and
            {{ $value | printf "%.0f" }} messages wait for it.
          runbook_url: docs/runbooks/ActiveMQDurableSubscriptionAbandoned.md
