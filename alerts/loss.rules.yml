groups:
  - name: activemq-loss
    rules:
      - alert: ActiveMQProducersBlocked
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQProducersBlocked"})
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: Producers are blocked.
          description: >-
            {{ $value | printf "%.0f" }} producer(s) cannot send to {{ $labels.destination }} on
            {{ $labels.broker }}.
          runbook_url: docs/runbooks/ActiveMQProducersBlocked.md

      - alert: ActiveMQProbableSilentLoss
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQProbableSilentLoss"})
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: Messages are probably being lost.
          description: >-
            The temp store of {{ $labels.broker }} is full, and {{ $value | printf "%.0f" }}
            producer(s) of {{ $labels.destination }} are connected but neither blocked nor
            enqueuing. With sendFailIfNoSpace, asynchronous sends are dropped without an error.
          runbook_url: docs/runbooks/ActiveMQProbableSilentLoss.md

      - alert: ActiveMQMessagesLost
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesLost"})
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Messages have been lost.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} lost {{ $value | printf "%.0f" }}
            message(s) in the last 10 minutes, with no error to the sender and no dead letter.
            {{- range printf "last_over_time(activemq:lost:increase10m{broker=%q,instance=%q,destination=%q}[2m])" $labels.broker $labels.instance $labels.destination | query }}
            {{ printf "%.0f" .Value }}
            {{ if eq .Labels.reason "refused" }}were refused after an asynchronous send
            {{- else if eq .Labels.reason "temp_full" }}were discarded by a full temp store
            {{- else }}failed in a consumer{{ end }}.{{ end }}
          runbook_url: docs/runbooks/ActiveMQMessagesLost.md

      - alert: ActiveMQSpilledMessagesLost
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQSpilledMessagesLost"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The broker discarded messages that it could not spill.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} counts
            {{ $value | printf "%.0f" }} messages that it no longer has.
          runbook_url: docs/runbooks/ActiveMQSpilledMessagesLost.md

      - alert: ActiveMQAddressFull
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQAddressFull"})
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: An Artemis address is full.
          description: >-
            The address {{ $labels.destination }} on {{ $labels.broker }} is at its limit, and its
            policy is to {{ $labels.policy }} new sends.
          runbook_url: docs/runbooks/ActiveMQAddressFull.md

      - alert: ActiveMQMessagesDiscarded
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesDiscarded"})
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A topic is throwing messages away.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} discarded {{ $value | printf "%.0f" }}
            messages for slow subscribers in the last 10 minutes.
          runbook_url: docs/runbooks/ActiveMQMessagesDiscarded.md

      - alert: ActiveMQMessagesExpiring
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesExpiring"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Messages are expiring before they are consumed.
          description: >-
            {{ $value | printf "%.2f" }} messages a second expire in {{ $labels.destination }} on
            {{ $labels.broker }}.
          runbook_url: docs/runbooks/ActiveMQMessagesExpiring.md

      - alert: ActiveMQMessagesUnrouted
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesUnrouted"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Messages sent to an Artemis address reach no queue.
          description: >-
            About {{ $value | printf "%.0f" }} messages sent to {{ $labels.destination }} on
            {{ $labels.broker }} found no queue in the last 10 minutes.
          runbook_url: docs/runbooks/ActiveMQMessagesUnrouted.md

      - alert: ActiveMQFailedMessagesDropped
        expr: |
          max without (alert, collector) (activemq:symptom{alert="ActiveMQFailedMessagesDropped"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Failed messages have no dead-letter queue to go to.
          description: >-
            About {{ $value | printf "%.0f" }} messages in {{ $labels.destination }} on
            {{ $labels.broker }} ran out of delivery attempts and were deleted in the last 10
            minutes.
          runbook_url: docs/runbooks/ActiveMQFailedMessagesDropped.md
