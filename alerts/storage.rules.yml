groups:
  - name: activemq-storage
    rules:
      - alert: ActiveMQTempStoreHigh
        expr: last_over_time(activemq_broker_temp_usage_ratio[3m]) > activemq:threshold:temp_high_ratio
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The temp store is filling.
          description: >-
            The temp store of {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }}.
            {{- range printf "topk(3, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q} > 0)" $labels.broker $labels.instance | query }}
            {{ .Labels.destination }} has spilled about {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
          runbook_url: docs/runbooks/ActiveMQTempStoreHigh.md

      - alert: ActiveMQTempStoreFull
        expr: max_over_time(activemq_broker_temp_usage_ratio[2m]) >= 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The temp store is full.
          description: >-
            The temp store of {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }}:
            non-persistent sends block, fail or are lost.
            {{- range printf "topk(3, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q} > 0)" $labels.broker $labels.instance | query }}
            {{ .Labels.destination }} has spilled about {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
          runbook_url: docs/runbooks/ActiveMQTempStoreFull.md

      - alert: ActiveMQTempStoreFillingUp
        expr: |
          activemq:storage_time_to_full:seconds{store="temp"}
          < ignoring (store) activemq:threshold:fill_seconds
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The temp store is predicted to fill.
          description: >-
            At its present pace the temp store of {{ $labels.broker }} is full in about
            {{ printf "%.0f" $value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.
            {{- range printf "topk(3, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q} > 0)" $labels.broker $labels.instance | query }}
            {{ .Labels.destination }} has spilled about {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
          runbook_url: docs/runbooks/ActiveMQTempStoreFillingUp.md

      - alert: ActiveMQStoreHigh
        expr: last_over_time(activemq_broker_store_usage_ratio[3m]) > activemq:threshold:store_high_ratio
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The persistent store is nearly full.
          description: >-
            {{ if printf "activemq_broker_info{broker=%q,instance=%q,flavor='artemis'}" $labels.broker $labels.instance | query }}The disk under{{ else }}The persistent store of{{ end }}
            {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }} of
            its limit.
            {{- $broker := printf "{broker=%q,instance=%q}" $labels.broker $labels.instance }}
            {{- range printf "topk(3, activemq_queue_oldest_message_age_seconds%[1]s > 0 and activemq_queue_stored_bytes%[1]s > 0)" $broker | query }}
            {{ .Labels.destination }} has held a message for at least {{ printf "%.0f" .Value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.{{ end }}
            {{- range printf "topk(3, activemq_queue_stored_bytes%s > 0)" $broker | query }}
            {{ .Labels.destination }} stores {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
            {{- range printf "topk(3, activemq_durable_subscription_pending_messages%[1]s > 0 and activemq_durable_subscription_active%[1]s == 0)" $broker | query }}
            {{ .Labels.destination }} keeps a backlog of {{ printf "%.0f" .Value }} for an offline subscriber.{{ end }}
          runbook_url: docs/runbooks/ActiveMQStoreHigh.md

      - alert: ActiveMQStoreFull
        expr: max_over_time(activemq_broker_store_usage_ratio[2m]) >= 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The persistent store is full.
          description: >-
            {{ if printf "activemq_broker_info{broker=%q,instance=%q,flavor='artemis'}" $labels.broker $labels.instance | query }}The disk under{{ else }}The persistent store of{{ end }}
            {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }} of
            its limit: sends block, fail or are lost.
            {{- $broker := printf "{broker=%q,instance=%q}" $labels.broker $labels.instance }}
            {{- range printf "topk(3, activemq_queue_oldest_message_age_seconds%[1]s > 0 and activemq_queue_stored_bytes%[1]s > 0)" $broker | query }}
            {{ .Labels.destination }} has held a message for at least {{ printf "%.0f" .Value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.{{ end }}
            {{- range printf "topk(3, activemq_queue_stored_bytes%s > 0)" $broker | query }}
            {{ .Labels.destination }} stores {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
            {{- range printf "topk(3, activemq_durable_subscription_pending_messages%[1]s > 0 and activemq_durable_subscription_active%[1]s == 0)" $broker | query }}
            {{ .Labels.destination }} keeps a backlog of {{ printf "%.0f" .Value }} for an offline subscriber.{{ end }}
          runbook_url: docs/runbooks/ActiveMQStoreFull.md

      - alert: ActiveMQStoreFillingUp
        expr: |
          activemq:storage_time_to_full:seconds{store="persistent"}
          < ignoring (store) activemq:threshold:fill_seconds
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The persistent store is predicted to fill.
          description: >-
            At its present pace the persistent store of {{ $labels.broker }} is full in about
            {{ printf "%.0f" $value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.
            {{- $broker := printf "{broker=%q,instance=%q}" $labels.broker $labels.instance }}
            {{- range printf "topk(3, activemq_queue_oldest_message_age_seconds%[1]s > 0 and activemq_queue_stored_bytes%[1]s > 0)" $broker | query }}
            {{ .Labels.destination }} has held a message for at least {{ printf "%.0f" .Value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.{{ end }}
            {{- range printf "topk(3, activemq_queue_stored_bytes%s > 0)" $broker | query }}
            {{ .Labels.destination }} stores {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
            {{- range printf "topk(3, activemq_durable_subscription_pending_messages%[1]s > 0 and activemq_durable_subscription_active%[1]s == 0)" $broker | query }}
            {{ .Labels.destination }} keeps a backlog of {{ printf "%.0f" .Value }} for an offline subscriber.{{ end }}
          runbook_url: docs/runbooks/ActiveMQStoreFillingUp.md

      - alert: ActiveMQDiskFillingUp
        expr: activemq:disk_time_to_full:seconds < activemq:threshold:fill_seconds
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The broker's disk is predicted to fill.
          description: >-
            At its present pace the disk under {{ $labels.broker }} is full in about
            {{ printf "%.0f" $value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.
          runbook_url: docs/runbooks/ActiveMQDiskFillingUp.md

      # The last line waits for three hours of baseline.
      - alert: ActiveMQStorageGrowthAbnormal
        expr: |
          activemq:storage_usage:ratio
            > avg_over_time(activemq:storage_usage:ratio[1d] offset 3h)
              + 3 * stddev_over_time(activemq:storage_usage:ratio[1d] offset 3h)
              + 0.02
          and activemq:storage_usage:ratio > activemq:storage_usage:ratio offset 1h
          and activemq:storage_usage:ratio offset 6h
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: A store keeps growing beyond its usual level.
          description: >-
            The {{ $labels.store }} store of {{ $labels.broker }} is at
            {{ printf "%.2f" $value | humanizePercentage }}, well above its level of the last day, and still
            growing.
          runbook_url: docs/runbooks/ActiveMQStorageGrowthAbnormal.md

      # At its limit Artemis pages, or else ActiveMQAddressFull fires.
      - alert: ActiveMQMemoryFull
        expr: |
          last_over_time(activemq_broker_memory_usage_ratio[3m]) >= 1
          and ignoring (name, version, flavor) last_over_time(activemq_broker_info{flavor="classic"}[3m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Message memory is at its limit.
          description: >-
            Message memory on {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }}:
            producers are slowed or blocked, and consumers can starve.
          runbook_url: docs/runbooks/ActiveMQMemoryFull.md

      - alert: ActiveMQHeapPressure
        expr: |
          last_over_time(activemq_jvm_heap_after_gc_bytes[3m]) / last_over_time(activemq_jvm_heap_max_bytes[3m])
          > activemq:threshold:heap_ratio
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The broker's heap is nearly exhausted.
          description: >-
            After garbage collection, {{ printf "%.2f" $value | humanizePercentage }} of the heap of
            {{ $labels.broker }} is still in use.
          runbook_url: docs/runbooks/ActiveMQHeapPressure.md

      # No alert about a destination can begin meanwhile, so this one pages in their place.
      - alert: ActiveMQHeapFull
        expr: last_over_time(activemq_scrape_heap_pressure[3m]) == 1
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: The broker's heap is too full for its queues to be read.
          description: >-
            The heap of {{ $labels.broker }} has been nearly full for 10 minutes. A read could exhaust
            it, so none of its destinations is being watched.
            Next: drain its deepest queues, or restart it with a larger heap.
          runbook_url: docs/runbooks/ActiveMQHeapFull.md
