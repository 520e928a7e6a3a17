# A group of its own, so that no other alert's text can hold the page up.
groups:
  - name: activemq-critical-queues
    rules:
      # The destination's own settings are absent while it cannot be read.
      - alert: ActiveMQCriticalQueueFailing
        expr: |
          group without (alert, collector) (
            activemq:symptom{alert=~"ActiveMQ(MessagesTooOld|ConsumersStalled|ConsumerStuck|MessagesExpiring|MessagesDiscarded|MessagesLost|SpilledMessagesLost|FailedMessagesDropped|CriticalQueueFailing)"}
          )
          and ignoring (owner) (
            activemq_destination_critical
            or (
              last_over_time(activemq_destination_critical[15m])
              unless ignoring (destination) min without (collector) (
                activemq_scrape_collector_success{collector=~"queues|topics|addresses"}
              ) == 1
            )
          )
          unless ignoring (alert, owner)
            last_over_time(activemq_destination_exempt{alert="ActiveMQCriticalQueueFailing"}[15m])
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: A critical queue's messages wait, fail or are lost.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} is failing.
            {{- range printf "activemq:symptom_detail{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query | sortByLabel "detail" }}
            {{- if eq .Labels.detail "1 depth" }}
            It holds {{ printf "%.0f" .Value }} message(s).
            {{- else if eq .Labels.detail "2 wait" }}
            One has waited at least {{ printf "%.0f" .Value | humanizeDuration }}.
            {{- else if eq .Labels.detail "3 dead letters" }}
            At least {{ .Value | humanizePercentage }} of those that left in the last 15 minutes were dead letters.
            {{- else if eq .Labels.detail "4 expired" }}
            {{ .Value | humanizePercentage }} of those that left in the last 15 minutes had expired.
            {{- else if eq .Labels.alert "ActiveMQMessagesExpiring" }}
            {{ printf "%.2f" .Value }} a second expire.
            {{- else if eq .Labels.detail "5 loss" }}
            About {{ printf "%.0f" .Value }} have been lost.
            {{- else if eq .Labels.detail "6 cause" }}
            Cause: {{ .Labels.cause }}.
            {{- else if eq .Labels.detail "7 client" }}
            Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
          runbook_url: docs/runbooks/ActiveMQCriticalQueueFailing.md

  - name: activemq-many-queues
    rules:
      - alert: ActiveMQManyQueuesFailing
        expr: |
          count without (destination) (
            group without (alert, collector, owner) (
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
