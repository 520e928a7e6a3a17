groups:
  - name: activemq-many-queues
    rules:
      - alert: ActiveMQManyQueuesFailing
        expr: |
          count without (destination, member) (
            group without (alert, owner) (
              activemq:symptom{alert=~"ActiveMQ(RedeliveryDivergence|ConsumersStalled|ConsumerStuck|DeadLetterRatioHigh|MessagesTooOld)"}
            )
          )
          >= activemq:threshold:failing_queues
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
