# Joins use `ignoring` and `without`, never `on` and `by`, so every target label survives and
# sidecars that all read localhost:8161 stay distinct.
groups:
  - name: activemq-recording
    rules:
      # The broker was read whole two minutes ago and has not restarted since. A destination
      # that was absent then is therefore new, and not merely newly seen.
      - record: activemq:broker_steady:bool
        expr: |
          activemq_broker_active offset 2m == 1
          and ignoring (collector) activemq_scrape_collector_success{collector="queues"} offset 2m == 1
          unless ignoring (collector)
            activemq_scrape_collector_success{collector=~"topics|consumers"} offset 2m == 0
          unless resets(activemq_broker_uptime_seconds[3m]) > 0

      # A DLQ is born holding its first message, which increase() would miss.
      - record: activemq:queue_dlq_born:bool
        expr: |
          activemq_queue_dlq == 1
          unless activemq_queue_dlq offset 2m
          and ignoring (destination) activemq:broker_steady:bool

      # The rise over the window's lowest value, because increase() would take Artemis's restart
      # at the reloaded depth for new messages.
      - record: activemq:queue_dlq_received:increase10m
        expr: |
          (activemq_queue_enqueued_total and max_over_time(activemq:queue_dlq_born:bool[10m]))
          or (
            activemq_queue_enqueued_total - min_over_time(activemq_queue_enqueued_total[10m])
            and activemq_queue_dlq == 1
          )

      - record: activemq:queue_dlq_growth:rate10m
        expr: activemq:queue_dlq_received:increase10m / 600

      - record: activemq:topic_discarding_from_birth:bool
        expr: |
          (activemq_topic_discarded_total > bool 0) == 1
          unless activemq_topic_discarded_total offset 2m
          and ignoring (destination) activemq:broker_steady:bool

      # As above: this counter can restart above zero when the exporter does.
      - record: activemq:topic_discarded:increase10m
        expr: |
          (
            activemq_topic_discarded_total
            and max_over_time(activemq:topic_discarding_from_birth:bool[10m])
          )
          or activemq_topic_discarded_total - min_over_time(activemq_topic_discarded_total[10m])

      # Classic counts an expired persistent message as a dead letter too, so only the larger of
      # the two is taken off. Its purges count as completions.
      - record: activemq:queue_completion:rate5m
        expr: |
          rate(activemq_queue_acknowledged_total[5m])
          or clamp_min(
            rate(activemq_queue_dequeued_total[5m])
            - (
              rate(activemq_queue_dead_lettered_total[5m]) > rate(activemq_queue_expired_total[5m])
              or rate(activemq_queue_expired_total[5m])
            ),
            0
          )

      # An estimate: deliveries that neither left the queue nor added to what is in flight.
      - record: activemq:queue_redispatch:rate5m
        expr: |
          clamp_min(
            (
              rate(activemq_queue_dispatched_total[5m])
              or rate(activemq_queue_acknowledge_attempts_total[5m])
            )
            - rate(activemq_queue_dequeued_total[5m])
            - (
              delta(activemq_queue_inflight_messages[5m]) / 300 > 0
              or 0 * activemq_queue_dequeued_total
            ),
            0
          )
          unless resets(activemq_queue_dequeued_total[5m]) > 0

      - record: activemq:queue_redispatching:rate5m
        expr: |
          activemq:queue_redispatch:rate5m
          > ignoring (destination) group_left activemq:threshold:redispatch_per_second

      # Messages wait, and completions have stopped or are below a tenth of what they were.
      - record: activemq:queue_collapsed:bool
        expr: |
          (activemq_queue_messages > bool 0) == 1
          and (
            activemq:queue_completion:rate5m < 0.001
            or (
              activemq:queue_completion:rate5m
                < 0.1 * avg_over_time(activemq:queue_completion:rate5m[30m] offset 5m)
              and delta(activemq_queue_messages[5m]) > 0
            )
          )

      # The consumers' own figure stands in when a statistics reset has spoilt the queue's.
      - record: activemq:queue_stalled:messages
        expr: |
          (
            activemq_queue_inflight_messages > 0
            or activemq_queue_prefetch_saturation_ratio * activemq_queue_prefetch_capacity_messages > 0
          )
          and activemq_queue_messages > 0
          and delta(activemq_queue_dequeued_total[5m]) <= delta(activemq_queue_expired_total[5m])

      # An estimate of rollbacks, broker-wide: a message needs at most two journal writes on its
      # way in and two on its way out, and checkpoints add a few a minute.
      - record: activemq:store_unexplained_writes:rate5m
        expr: |
          clamp_min(
            rate(activemq_store_writes_total[5m])
            - 2 * sum without (destination) (
              rate(activemq_queue_enqueued_total[5m]) + rate(activemq_queue_dequeued_total[5m])
            )
            - 2 * (
              sum without (destination) (
                rate(activemq_topic_enqueued_total[5m]) + rate(activemq_topic_dequeued_total[5m])
              )
              or 0 * activemq_store_writes_total
            )
            - 0.5,
            0
          )

      - record: activemq:storage_usage:ratio
        expr: |
          label_replace(activemq_broker_temp_usage_ratio, "store", "temp", "", "")
          or label_replace(activemq_broker_store_usage_ratio, "store", "persistent", "", "")

      # Seconds left at the last half hour's pace; absent unless it is still growing.
      - record: activemq:storage_time_to_full:seconds
        expr: |
          (1 - activemq:storage_usage:ratio > 0) / (deriv(activemq:storage_usage:ratio[30m]) > 0)
          and delta(activemq:storage_usage:ratio[10m]) > 0

      - record: activemq:disk_time_to_full:seconds
        expr: |
          min without (store) (
            activemq_directory_filesystem_free_bytes
              / (-deriv(activemq_directory_filesystem_free_bytes[30m]) > 0)
            and delta(activemq_directory_filesystem_free_bytes[10m]) < 0
          )

      # A group spans exporters, so target labels go here. `member` keeps two exporters that
      # watch the same broker from counting it twice.
      - record: activemq:ha_group_active:sum
        expr: |
          sum without (member) (
            max by (cluster, namespace, ha_group, member) (
              activemq_broker_ha_info
              * ignoring (ha_group, member) group_left () (activemq_broker_active or 0 * activemq_up)
            )
          )
