groups:
  - name: activemq-scheduler
    rules:
      # After a burst the highest level rises first and the lowest later. Both rise while it grows.
      - record: activemq:scheduler_growing:messages
        expr: |
          last_over_time(activemq_broker_scheduled_messages[3m]) > activemq:threshold:scheduled_messages
          and min_over_time(activemq_broker_scheduled_messages[4m])
            > min_over_time(activemq_broker_scheduled_messages[4m] offset 4m)
          and max_over_time(activemq_broker_scheduled_messages[4m])
            > max_over_time(activemq_broker_scheduled_messages[4m] offset 4m)

      # A scheduler that became too large to count while it grew has not recovered.
      - alert: ActiveMQSchedulerGrowing
        expr: |
          activemq:scheduler_growing:messages
          or (
            last_over_time((1 * activemq:scheduler_growing:messages or 0 * activemq_broker_scheduled_messages)[1h:1m]) > 0
            and ignoring (signal) last_over_time(activemq_signal_missing{signal="scheduled messages"}[3m])
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: More and more messages wait in the scheduler.
          description: >-
            At least {{ $value | printf "%.0f" }} delayed messages or broker-side retries wait in the
            scheduler of {{ $labels.broker }}, and their number keeps rising.
            {{- range printf "topk(3, rate(activemq_queue_dequeued_total{broker=%[1]q,instance=%[2]q}[5m]) > 0 and activemq_queue_retried_by_broker{broker=%[1]q,instance=%[2]q})" $labels.broker $labels.instance | query }}
            They may be retries of {{ .Labels.destination }}.{{ end }}
          runbook_url: docs/runbooks/ActiveMQSchedulerGrowing.md

      - alert: ActiveMQSchedulerStoreHigh
        expr: last_over_time(activemq_broker_scheduler_usage_ratio[3m]) > activemq:threshold:store_high_ratio
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The scheduler store is nearly full.
          description: >-
            The scheduler store of {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }} of
            its limit.
          runbook_url: docs/runbooks/ActiveMQSchedulerStoreHigh.md

      - alert: ActiveMQSchedulerStoreFull
        expr: max_over_time(activemq_broker_scheduler_usage_ratio[2m]) >= 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The scheduler store is full.
          description: >-
            The scheduler store of {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }} of
            its limit: delayed sends and broker-side retries block or fail.
          runbook_url: docs/runbooks/ActiveMQSchedulerStoreFull.md
