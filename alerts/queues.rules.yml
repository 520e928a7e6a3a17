groups:
  - name: activemq-many-queues
    rules:
      # The count is `by`, since a destination's own labels would split it.
      - alert: ActiveMQManyQueuesFailing
        expr: |
          count by (cluster, namespace, job, instance, broker) (
            group by (cluster, namespace, job, instance, broker, destination) (
              activemq:symptom{alert=~"ActiveMQ(RedeliveryDivergence|ConsumersStalled|ConsumerStuck|DeadLetterRatioHigh|MessagesTooOld)"}
            )
          )
          >= on (cluster, namespace, job, instance, broker) group_right () (
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="failing_queues"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 3
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Many queues are failing together.
          description: >-
            {{ $value | printf "%.0f" }} queues on {{ $labels.broker }} are late, stalled, retrying or
            dead-lettering at once, which may point to something that their consumers share. Each has
            its own alert. Among them:
            {{- range printf "topk(10, group by (destination) (activemq:symptom{broker=%q,instance=%q,alert=~'ActiveMQ(RedeliveryDivergence|ConsumersStalled|ConsumerStuck|DeadLetterRatioHigh|MessagesTooOld)'}))" $labels.broker $labels.instance | query }}
            {{ .Labels.destination }}{{ end }}.
          runbook_url: docs/runbooks/ActiveMQManyQueuesFailing.md
