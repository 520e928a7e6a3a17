# symptoms.rules.yml has the comparisons behind these alerts, and the exporter gives their texts.
groups:
  - name: activemq-redelivery
    interval: 30s
    rules:
      - alert: ActiveMQRedeliveryDivergence
        expr: activemq:symptom{alert="ActiveMQRedeliveryDivergence"}
        labels:
          severity: warning
        annotations:
          summary: Messages are delivered again and again.
          description: &redelivery-text >-
            {{ $labels.destination }} on {{ $labels.broker }}.
            {{- range printf "max by (place, text) (activemq_symptom_detail{destination=%q,alert=%q,broker=%q,member=%q,job=%q,namespace=%q,cluster=%q,owner=%q})" $labels.destination $labels.alert $labels.broker $labels.member $labels.job $labels.namespace $labels.cluster $labels.owner | query | sortByLabel "place" }}
            {{ if .Value }}{{ printf .Labels.text .Value }}{{ else }}{{ .Labels.text }}{{ end }}
            {{- else }} It cannot be judged just now.{{ end }}
          runbook_url: docs/runbooks/ActiveMQRedeliveryDivergence.md

      - alert: ActiveMQConsumersStalled
        expr: activemq:symptom{alert="ActiveMQConsumersStalled"}
        labels:
          severity: warning
        annotations:
          summary: Consumers hold messages and acknowledge none.
          description: *redelivery-text
          runbook_url: docs/runbooks/ActiveMQConsumersStalled.md

      - alert: ActiveMQConsumerStuck
        expr: activemq:symptom{alert="ActiveMQConsumerStuck"}
        labels:
          severity: warning
        annotations:
          summary: One consumer holds messages and completes none.
          description: *redelivery-text
          runbook_url: docs/runbooks/ActiveMQConsumerStuck.md

      - alert: ActiveMQDLQGrowing
        expr: activemq:symptom{alert="ActiveMQDLQGrowing"}
        labels:
          severity: warning
        annotations:
          summary: A dead-letter queue is receiving messages.
          description: *redelivery-text
          runbook_url: docs/runbooks/ActiveMQDLQGrowing.md

      - alert: ActiveMQDeadLetterRatioHigh
        expr: activemq:symptom{alert="ActiveMQDeadLetterRatioHigh"}
        labels:
          severity: warning
        annotations:
          summary: A large share of a queue's messages become dead letters.
          description: *redelivery-text
          runbook_url: docs/runbooks/ActiveMQDeadLetterRatioHigh.md

      - alert: ActiveMQDLQNotEmpty
        expr: activemq:symptom{alert="ActiveMQDLQNotEmpty"}
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A dead-letter queue holds messages.
          description: *redelivery-text
          runbook_url: docs/runbooks/ActiveMQDLQNotEmpty.md

      - alert: ActiveMQPrefetchChurn
        expr: activemq:symptom{alert="ActiveMQPrefetchChurn"}
        labels:
          severity: info
        annotations:
          summary: Consumers keep handing back prefetched messages.
          description: *redelivery-text
          runbook_url: docs/runbooks/ActiveMQPrefetchChurn.md
