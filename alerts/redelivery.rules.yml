# Prometheus writes every active alert's text anew at each evaluation. Nothing here pages.
groups:
  - name: activemq-redelivery
    interval: 1m
    rules:
      - alert: ActiveMQRedeliveryDivergence
        expr: |
          max without (alert, collector) (activemq:symptom{alert="ActiveMQRedeliveryDivergence"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Messages are delivered again and again.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }}
            {{- $queue := printf "{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination }}
            {{ if printf "last_over_time(activemq_queue_redelivered_total%s[5m])" $queue | query -}}
            redelivers {{ $value | printf "%.2f" }} messages a second
            {{- range printf "activemq:active:released:rate5m%s" $queue | query }} and completes {{ printf "%.2f" .Value }}{{ end }}.
            {{- else -}}
            re-dispatches about {{ $value | printf "%.2f" }} messages a second, while completions
            have collapsed or dead letters rise.{{ end }}
            {{- range printf "activemq:symptom_detail%s" $queue | query | sortByLabel "detail" }}
            {{- if eq .Labels.detail "6 cause" }}
            Cause: {{ .Labels.cause }}.
            {{- else if eq .Labels.detail "7 client" }}
            Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
          runbook_url: docs/runbooks/ActiveMQRedeliveryDivergence.md

      - alert: ActiveMQConsumersStalled
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQConsumersStalled"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Consumers hold messages and acknowledge none.
          description: >-
            Consumers of {{ $labels.destination }} on {{ $labels.broker }} hold
            {{ $value | printf "%.0f" }} message(s) and have acknowledged none
            {{- $details := printf "activemq:symptom_detail{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query | sortByLabel "detail" }}
            {{- range $details }}{{ if eq .Labels.detail "0 stall" }}
            for {{ printf "%.0f" .Value | humanizeDuration }}{{ end }}{{ end }}.
            {{- range $details }}
            {{- if eq .Labels.detail "6 cause" }}
            Cause: {{ .Labels.cause }}.
            {{- else if eq .Labels.detail "7 client" }}
            Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
          runbook_url: docs/runbooks/ActiveMQConsumersStalled.md

      - alert: ActiveMQConsumerStuck
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQConsumerStuck"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: One consumer holds messages and completes none.
          description: >-
            A consumer of {{ $labels.destination }} on {{ $labels.broker }} has held messages and
            completed none for {{ printf "%.0f" $value | humanizeDuration }}, while others work.
            {{- range printf "activemq:symptom_detail{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query | sortByLabel "detail" }}
            {{- if eq .Labels.detail "6 cause" }}
            Cause: {{ .Labels.cause }}.
            {{- else if eq .Labels.detail "7 client" }}
            Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
          runbook_url: docs/runbooks/ActiveMQConsumerStuck.md

      - alert: ActiveMQDLQGrowing
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQDLQGrowing"})
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A dead-letter queue is receiving messages.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} received at least
            {{ $value | printf "%.0f" }} message(s) in the last 10 minutes.
            {{- $own := printf "activemq:dead_letter_blame:increase10m{broker=%q,instance=%q,dlq=%q" $labels.broker $labels.instance $labels.destination }}
            {{- range printf "topk(10, last_over_time(%[1]s,owner=%[2]q}[2m]) or last_over_time(%[1]s,owner=''}[2m]))" $own $labels.owner | query }}
            Source: {{ .Labels.destination }} ({{ printf "%.0f" .Value }}).{{ end }}
          runbook_url: docs/runbooks/ActiveMQDLQGrowing.md

      - alert: ActiveMQDeadLetterRatioHigh
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQDeadLetterRatioHigh"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A large share of a queue's messages become dead letters.
          description: >-
            At least {{ $value | humanizePercentage }} of the messages that left
            {{ $labels.destination }} on {{ $labels.broker }} in the last 15 minutes were dead
            letters. A broker that schedules retries itself counts each of them as leaving.
          runbook_url: docs/runbooks/ActiveMQDeadLetterRatioHigh.md

      - alert: ActiveMQDLQNotEmpty
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQDLQNotEmpty"})
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A dead-letter queue holds messages.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
            message(s).
          runbook_url: docs/runbooks/ActiveMQDLQNotEmpty.md

      - alert: ActiveMQPrefetchChurn
        expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQPrefetchChurn"})
        for: 15m
        labels:
          severity: info
        annotations:
          summary: Consumers keep handing back prefetched messages.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }} completes its messages, but
            re-dispatches about {{ $value | printf "%.2f" }} a second in doing so.
          runbook_url: docs/runbooks/ActiveMQPrefetchChurn.md
