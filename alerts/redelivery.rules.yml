groups:
  - name: activemq-redelivery
    rules:
      # Re-dispatch alone proves nothing: a healthy consumer that reconnects for each message hands
      # its whole prefetch back every time.
      - alert: ActiveMQRedeliveryDivergence
        expr: |
          activemq:queue_redispatching:rate5m
          and (
            activemq:queue_collapsed:bool
            or rate(activemq_queue_dead_lettered_total[5m]) > rate(activemq_queue_expired_total[5m])
            or rate(activemq_queue_killed_total[5m]) > 0
          )
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQRedeliveryDivergence"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Messages are delivered again and again.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} re-dispatches about
            {{ $value | printf "%.2f" }} messages a second, while completions have collapsed or dead
            letters rise.
          runbook_url: docs/runbooks/ActiveMQRedeliveryDivergence.md

      - alert: ActiveMQConsumersStalled
        expr: |
          activemq:queue_stalled:messages
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQConsumersStalled"}
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Consumers hold messages and acknowledge none.
          description: >-
            Consumers of {{ $labels.destination }} on {{ $labels.broker }} hold
            {{ $value | printf "%.0f" }} message(s) and have acknowledged none for at least 10
            minutes.
            {{- range printf "activemq_queue_oldest_transaction_age_seconds{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query }}
            Their oldest transaction is {{ .Value | humanizeDuration }} old, so they are probably
            {{ if lt .Value 60.0 }}retrying{{ else }}hung{{ end }}.{{ end }}
          runbook_url: docs/runbooks/ActiveMQConsumersStalled.md

      - alert: ActiveMQDLQGrowing
        expr: |
          activemq:queue_dlq_received:increase10m > 0
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQDLQGrowing"}
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A dead-letter queue is receiving messages.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} received {{ $value | printf "%.0f" }}
            message(s) in the last 10 minutes.
            {{- range printf "topk(3, increase(activemq_queue_dead_lettered_total{broker=%q,instance=%q}[12m]) > 0)" $labels.broker $labels.instance | query }}
            Source: {{ .Labels.destination }}.{{ end }}
          runbook_url: docs/runbooks/ActiveMQDLQGrowing.md

      # Artemis counts a purge as dead letters, so there a DLQ must have received something.
      - alert: ActiveMQDeadLetterRatioHigh
        expr: |
          delta(activemq_queue_dead_lettered_total[15m]) / (delta(activemq_queue_dequeued_total[15m]) > 0)
          > ignoring (destination) group_left activemq:threshold:dead_letter_ratio
          and delta(activemq_queue_dead_lettered_total[15m]) >= 3
          unless (
            activemq_queue_killed_total
            unless ignoring (destination) max_over_time(activemq:queue_dlq_received:increase10m[10m]) > 0
          )
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQDeadLetterRatioHigh"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A large share of a queue's messages become dead letters.
          description: >-
            {{ $value | humanizePercentage }} of the messages that left {{ $labels.destination }} on
            {{ $labels.broker }} in the last 15 minutes were dead letters.
          runbook_url: docs/runbooks/ActiveMQDeadLetterRatioHigh.md

      - alert: ActiveMQDLQNotEmpty
        expr: |
          activemq_queue_messages > 0 and activemq_queue_dlq == 1
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQDLQNotEmpty"}
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A dead-letter queue holds messages.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
            message(s).
          runbook_url: docs/runbooks/ActiveMQDLQNotEmpty.md

      # An age that is not rising holds the page back, unless it may be too low.
      - alert: ActiveMQCriticalQueueFailing
        expr: |
          activemq_queue_messages
          and activemq_destination_critical
          and (activemq:queue_redispatching:rate5m or activemq:queue_stalled:messages)
          and activemq:queue_collapsed:bool
          unless (
            delta(activemq_queue_oldest_message_age_seconds[5m]) <= 0
            unless max_over_time(activemq_queue_oldest_message_age_partial[5m])
          )
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQCriticalQueueFailing"}
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: A critical queue has stopped making progress.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
            message(s). Its consumers retry or hang, and completions have collapsed.
            {{- range printf "activemq_queue_oldest_message_age_seconds{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query }}
            The oldest has waited at least {{ .Value | humanizeDuration }}.{{ end }}
          runbook_url: docs/runbooks/ActiveMQCriticalQueueFailing.md

      - alert: ActiveMQManyQueuesFailing
        expr: |
          count without (destination) (
            group without (alertname, alertstate, severity) (
              ALERTS{
                alertstate="firing",
                alertname=~"ActiveMQ(RedeliveryDivergence|ConsumersStalled|DeadLetterRatioHigh)"
              }
            )
          )
          >= activemq:threshold:failing_queues
        labels:
          severity: warning
        annotations:
          summary: Many queues are failing together.
          description: >-
            {{ $value | printf "%.0f" }} queues on {{ $labels.broker }} are stalled, retrying or
            dead-lettering at once, which points to something that their consumers share.
          runbook_url: docs/runbooks/ActiveMQManyQueuesFailing.md

      - alert: ActiveMQPrefetchChurn
        expr: |
          activemq:queue_redispatch:rate5m > 1
          and activemq:queue_redispatch:rate5m > activemq:queue_completion:rate5m
          and activemq_queue_dispatched_total
          unless activemq:queue_collapsed:bool
          unless rate(activemq_queue_dead_lettered_total[5m]) > 0
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQPrefetchChurn"}
        for: 15m
        labels:
          severity: info
        annotations:
          summary: Consumers keep handing back prefetched messages.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} completes its messages, but
            re-dispatches about {{ $value | printf "%.2f" }} a second in doing so.
          runbook_url: docs/runbooks/ActiveMQPrefetchChurn.md
