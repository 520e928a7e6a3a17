groups:
  - name: activemq-loss
    rules:
      # Flow control that lets messages through is at work, not at fault. The broker does not report
      # a producer that a topic subscriber's full cursor holds, so the last part infers it.
      - alert: ActiveMQProducersBlocked
        expr: |
          (
            (activemq_queue_blocked_producers > 0 and delta(activemq_queue_enqueued_total[3m]) == 0)
            or (activemq_topic_blocked_producers > 0 and delta(activemq_topic_enqueued_total[3m]) == 0)
            or (
              activemq_topic_producers > 0
              and activemq_topic_spilling == 1
              and delta(activemq_topic_enqueued_total[3m]) == 0
              and ignoring (destination) activemq_broker_temp_usage_ratio >= 1
            )
          )
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQProducersBlocked"}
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
        expr: |
          activemq_queue_producers > 0
          and activemq_queue_blocked_producers == 0
          and delta(activemq_queue_enqueued_total[3m]) == 0
          and (activemq_queue_spilling == 1 or delta(activemq_queue_enqueued_total[15m]) > 0)
          and ignoring (destination) activemq_broker_temp_usage_ratio >= 1
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQProbableSilentLoss"}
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

      # A refused send can leave one message counted.
      - alert: ActiveMQSpilledMessagesLost
        expr: |
          activemq_queue_missing_messages > 1
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQSpilledMessagesLost"}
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
        expr: |
          activemq_address_full == 1
          unless ignoring (alert, policy)
            activemq_destination_exempt{alert=~"all|ActiveMQAddressFull"}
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
        expr: |
          activemq:topic_discarded:increase10m > 0
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQMessagesDiscarded"}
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
        expr: |
          (rate(activemq_queue_expired_total[10m]) > 0 or rate(activemq_topic_expired_total[10m]))
          > ignoring (destination) group_left activemq:threshold:expired_per_second
          unless activemq_queue_dlq == 1
          unless activemq_queue_expiry_queue
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQMessagesExpiring"}
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Messages are expiring before they are consumed.
          description: >-
            {{ $value | printf "%.2f" }} messages a second expire in {{ $labels.destination }} on
            {{ $labels.broker }}.
          runbook_url: docs/runbooks/ActiveMQMessagesExpiring.md

      # It is normal for a topic to have no subscriber.
      - alert: ActiveMQMessagesUnrouted
        expr: |
          increase(activemq_address_unrouted_total[10m]) > 0
          unless activemq_topic_enqueued_total
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQMessagesUnrouted"}
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Messages sent to an Artemis address reach no queue.
          description: >-
            About {{ $value | printf "%.0f" }} messages sent to {{ $labels.destination }} on
            {{ $labels.broker }} found no queue in the last 10 minutes.
          runbook_url: docs/runbooks/ActiveMQMessagesUnrouted.md

      # A purge also counts as killed, but comes with no failed attempts.
      - alert: ActiveMQFailedMessagesDropped
        expr: |
          increase(activemq_queue_killed_total[10m]) > 0
          and activemq_queue_dead_lettered_total == 0
          and delta(activemq_queue_acknowledge_attempts_total[10m]) > delta(activemq_queue_dequeued_total[10m])
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQFailedMessagesDropped"}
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
