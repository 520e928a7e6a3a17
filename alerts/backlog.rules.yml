# symptoms.rules.yml has the comparisons behind these alerts, and the exporter gives their texts.
groups:
  - name: activemq-backlog
    interval: 30s
    rules:
      - alert: ActiveMQMessagesTooOld
        expr: activemq:symptom{alert="ActiveMQMessagesTooOld"}
        labels:
          severity: warning
        annotations:
          summary: Messages have waited too long.
          description: &backlog-text >-
            {{ $labels.destination }} on {{ $labels.broker }}.
            {{- range printf "max by (place, text) (activemq_symptom_detail{destination=%q,alert=%q,broker=%q,member=%q,job=%q,namespace=%q,cluster=%q,client_id=%q,subscription=%q})" $labels.destination $labels.alert $labels.broker $labels.member $labels.job $labels.namespace $labels.cluster $labels.client_id $labels.subscription | query | sortByLabel "place" }}
            {{ if .Value }}{{ printf .Labels.text .Value }}{{ else }}{{ .Labels.text }}{{ end }}
            {{- else }} It cannot be judged just now.{{ end }}
          runbook_url: docs/runbooks/ActiveMQMessagesTooOld.md

      - alert: ActiveMQBacklogWithoutConsumers
        expr: activemq:symptom{alert="ActiveMQBacklogWithoutConsumers"}
        labels:
          severity: warning
        annotations:
          summary: Messages wait and nothing consumes them.
          description: *backlog-text
          runbook_url: docs/runbooks/ActiveMQBacklogWithoutConsumers.md

      - alert: ActiveMQConsumersStarved
        expr: activemq:symptom{alert="ActiveMQConsumersStarved"}
        labels:
          severity: warning
        annotations:
          summary: Consumers get nothing although a backlog is on disk.
          description: *backlog-text
          runbook_url: docs/runbooks/ActiveMQConsumersStarved.md

      - alert: ActiveMQDurableSubscriptionAbandoned
        expr: activemq:symptom{alert="ActiveMQDurableSubscriptionAbandoned"}
        labels:
          severity: warning
        annotations:
          summary: An offline durable subscriber is building a backlog.
          description: *backlog-text
          runbook_url: docs/runbooks/ActiveMQDurableSubscriptionAbandoned.md
