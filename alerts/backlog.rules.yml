groups:
  - name: activemq-backlog
    rules:
      # A consumer that polls is rarely connected during a scrape, but it leaves dequeues.
      - alert: ActiveMQBacklogWithoutConsumers
        expr: |
          activemq_queue_messages >= ignoring (destination) group_left activemq:threshold:backlog_messages
          and activemq_queue_consumers == 0
          and delta(activemq_queue_dequeued_total[5m]) <= delta(activemq_queue_expired_total[5m])
          unless activemq_queue_messages <= activemq_queue_scheduled_messages
          unless activemq_queue_dlq == 1
          unless activemq_queue_expiry_queue
          unless ignoring (address, routing_type) activemq_queue_address_info{routing_type="multicast"}
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQBacklogWithoutConsumers"}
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
        expr: |
          activemq_queue_messages >= ignoring (destination) group_left activemq:threshold:backlog_messages
          and activemq_queue_consumers > 0
          and (activemq_queue_cache_enabled == 0 or activemq_queue_spilling == 1)
          and delta(activemq_queue_dequeued_total[5m]) <= delta(activemq_queue_expired_total[5m])
          unless activemq:queue_stalled:messages
          unless activemq:queue_redispatching:rate5m
          unless activemq_queue_paused == 1
          unless activemq_queue_missing_messages > 0
          unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQConsumersStarved"}
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Consumers get nothing although a backlog is on disk.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
            messages, yet its consumers have been given none for at least 10 minutes.
          runbook_url: docs/runbooks/ActiveMQConsumersStarved.md

      # resets() counts the times that the backlog fell: a subscriber that polls makes it fall.
      - alert: ActiveMQDurableSubscriptionAbandoned
        expr: |
          activemq_durable_subscription_pending_messages
          >= ignoring (destination, client_id, subscription) group_left activemq:threshold:backlog_messages
          and activemq_durable_subscription_active == 0
          and resets(activemq_durable_subscription_pending_messages[10m]) == 0
          unless ignoring (alert, client_id, subscription)
            activemq_destination_exempt{alert=~"all|ActiveMQDurableSubscriptionAbandoned"}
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
