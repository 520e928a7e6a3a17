# symptoms.rules.yml has the comparisons behind these alerts, and the exporter gives their texts.
groups:
  - name: activemq-loss
    interval: 30s
    rules:
      - alert: ActiveMQProducersBlocked
        expr: activemq:symptom{alert="ActiveMQProducersBlocked"}
        labels:
          severity: critical
        annotations:
          summary: Producers are blocked.
          description: &loss-text >-
            {{ $labels.destination }} on {{ $labels.broker }}.
            {{- range printf "max by (place, text) (activemq_symptom_detail{destination=%q,alert=%q,broker=%q,member=%q,job=%q,namespace=%q,cluster=%q})" $labels.destination $labels.alert $labels.broker $labels.member $labels.job $labels.namespace $labels.cluster | query | sortByLabel "place" }}
            {{ if .Value }}{{ printf .Labels.text .Value }}{{ else }}{{ .Labels.text }}{{ end }}
            {{- else }} It cannot be judged just now.{{ end }}
          runbook_url: docs/runbooks/ActiveMQProducersBlocked.md

      - alert: ActiveMQProbableSilentLoss
        expr: activemq:symptom{alert="ActiveMQProbableSilentLoss"}
        labels:
          severity: critical
        annotations:
          summary: Messages are probably being lost.
          description: *loss-text
          runbook_url: docs/runbooks/ActiveMQProbableSilentLoss.md

      - alert: ActiveMQMessagesLost
        expr: activemq:symptom{alert="ActiveMQMessagesLost"}
        labels:
          severity: warning
        annotations:
          summary: Messages have been lost.
          description: *loss-text
          runbook_url: docs/runbooks/ActiveMQMessagesLost.md

      - alert: ActiveMQSpilledMessagesLost
        expr: activemq:symptom{alert="ActiveMQSpilledMessagesLost"}
        labels:
          severity: warning
        annotations:
          summary: The broker discarded messages that it could not spill.
          description: *loss-text
          runbook_url: docs/runbooks/ActiveMQSpilledMessagesLost.md

      - alert: ActiveMQAddressFull
        expr: activemq:symptom{alert="ActiveMQAddressFull"}
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: An Artemis address is full.
          description: *loss-text
          runbook_url: docs/runbooks/ActiveMQAddressFull.md

      - alert: ActiveMQMessagesDiscarded
        expr: activemq:symptom{alert="ActiveMQMessagesDiscarded"}
        labels:
          severity: warning
        annotations:
          summary: A topic is throwing messages away.
          description: *loss-text
          runbook_url: docs/runbooks/ActiveMQMessagesDiscarded.md

      - alert: ActiveMQMessagesExpiring
        expr: activemq:symptom{alert="ActiveMQMessagesExpiring"}
        labels:
          severity: warning
        annotations:
          summary: Messages are expiring before they are consumed.
          description: *loss-text
          runbook_url: docs/runbooks/ActiveMQMessagesExpiring.md

      - alert: ActiveMQMessagesUnrouted
        expr: activemq:symptom{alert="ActiveMQMessagesUnrouted"}
        labels:
          severity: warning
        annotations:
          summary: Messages sent to an Artemis address reach no queue.
          description: *loss-text
          runbook_url: docs/runbooks/ActiveMQMessagesUnrouted.md

      - alert: ActiveMQFailedMessagesDropped
        expr: activemq:symptom{alert="ActiveMQFailedMessagesDropped"}
        labels:
          severity: warning
        annotations:
          summary: Failed messages have no dead-letter queue to go to.
          description: *loss-text
          runbook_url: docs/runbooks/ActiveMQFailedMessagesDropped.md
