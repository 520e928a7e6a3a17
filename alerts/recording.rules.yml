# Joins use `ignoring` and `without`, never `on` and `by`, so every target label survives and
# sidecars that all read localhost:8161 stay distinct. last_over_time() bridges failed scrapes.
groups:
  - name: activemq-recording
    rules:
      - record: activemq:storage_usage:ratio
        expr: |
          label_replace(last_over_time(activemq_broker_temp_usage_ratio[3m]), "store", "temp", "", "")
          or label_replace(last_over_time(activemq_broker_store_usage_ratio[3m]), "store", "persistent", "", "")

      # Seconds left at the last half hour's pace; absent unless it is still growing.
      - record: activemq:storage_time_to_full:seconds
        expr: |
          (1 - activemq:storage_usage:ratio > 0) / (deriv(activemq:storage_usage:ratio[30m]) > 0)
          and delta(activemq:storage_usage:ratio[10m]) > 0

      - record: activemq:disk_time_to_full:seconds
        expr: |
          min without (store) (
            last_over_time(activemq_directory_filesystem_free_bytes[3m])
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

  # Rates and trends of the few queues that hold or move messages; an absent rate stands for 0.
  # They span 5 minutes or more, so once a minute is enough. Nothing here may need the latest
  # scrape, and a message's age never passes through here on its way to an alert.
  - name: activemq-rates
    interval: 1m
    rules:
      - record: activemq:active:expired:rate5m
        expr: rate(activemq_queue_expired_total[5m]) > 0

      - record: activemq:active:expired:rate10m
        expr: rate(activemq_queue_expired_total[10m]) > 0

      - record: activemq:active:expired:delta15m
        expr: delta(activemq_queue_expired_total[15m]) > 0

      - record: activemq:active:dead_lettered:rate5m
        expr: rate(activemq_queue_dead_lettered_total[5m]) > 0

      - record: activemq:active:dead_lettered:delta15m
        expr: delta(activemq_queue_dead_lettered_total[15m]) > 0

      - record: activemq:active:dequeued:delta15m
        expr: delta(activemq_queue_dequeued_total[15m]) > 0

      - record: activemq:active:delivered:rate5m
        expr: |
          rate(activemq_queue_dispatched_total[5m]) > 0
          or rate(activemq_queue_acknowledge_attempts_total[5m]) > 0

      - record: activemq:active:redelivered:rate5m
        expr: rate(activemq_queue_redelivered_total[5m]) > 0

      # For these the next three rules keep a 0 too, which tells it from unknown.
      - record: activemq:active:queue
        expr: |
          (
            last_over_time(activemq:active:messages[5m])
            or activemq:active:dequeued:delta15m
            or activemq:active:delivered:rate5m
            or activemq:active:redelivered:rate5m
          ) > bool 0

      # The last count stands through a gap, since scrapes return before this runs again.
      - record: activemq:active:consumers
        expr: (activemq_queue_consumers or activemq:active:consumers) and activemq:active:queue

      - record: activemq:active:dequeued:rate5m
        expr: rate(activemq_queue_dequeued_total[5m]) and activemq:active:queue

      # Classic counts an expired persistent message as a dead letter too, so only the larger of
      # the two is taken off. Its purges count as completions.
      - record: activemq:active:released:rate5m
        expr: |
          (rate(activemq_queue_acknowledged_total[5m]) and activemq:active:queue)
          or clamp_min(
            activemq:active:dequeued:rate5m - (
              activemq:active:expired:rate5m > activemq:active:dead_lettered:rate5m
              or activemq:active:dead_lettered:rate5m
              or activemq:active:expired:rate5m
            ),
            0
          )
          or activemq:active:dequeued:rate5m

      - record: activemq:active:reset
        expr: resets(activemq_queue_dequeued_total[5m]) > 0

      # Artemis has counted attempts that failed. Each expiry, kill or purge counts one that did not.
      # A restart resets both counts, but a reset of statistics leaves the attempts.
      - record: activemq:active:rolling_back
        expr: |
          delta(activemq_queue_acknowledge_attempts_total[10m]) > delta(activemq_queue_dequeued_total[10m])
          unless (last_over_time(activemq:active:reset[7m]) unless resets(activemq_queue_acknowledge_attempts_total[13m]) > 0)
          or (
            activemq_queue_acknowledge_attempts_total > activemq_queue_dequeued_total
            and resets(activemq_queue_acknowledge_attempts_total[10m]) > 0
          )

      # An estimate: deliveries that neither left the queue nor added to what is in flight. Artemis
      # counts each message that a ring queue replaces as an attempt.
      - record: activemq:active:redispatch:rate5m
        expr: |
          activemq:active:delivered:rate5m - activemq:active:dequeued:rate5m
          - (
            sum without (part) (
              label_replace(rate(activemq_queue_replaced_total[5m]), "part", "replaced", "", "")
              or (delta(activemq_queue_inflight_messages[5m]) > 0) / 300
            )
            or 0 * activemq:active:delivered:rate5m
          ) > 0
          unless activemq:active:reset

      # Exact with the plugin.
      - record: activemq:active:redelivery:rate5m
        expr: |
          activemq:active:redelivered:rate5m
          or (activemq:active:redispatch:rate5m unless rate(activemq_queue_redelivered_total[5m]))

      # For five minutes no message has left but by expiry.
      - record: activemq:active:unconsumed
        expr: |
          activemq:active:dequeued:rate5m == 0
          or (activemq:active:expired:rate5m and delta(activemq:active:departed[5m]) <= 0)

      # The first average includes a queue's idle time. The second is there sooner for a new queue.
      - record: activemq:active:slowed
        expr: |
          activemq:active:released:rate5m < 0.001
          or (
            activemq:active:released:rate5m < 0.1 * (
              activemq:active:released:earlier_avg30m
              or avg_over_time(activemq:active:released:rate5m[30m] offset 5m)
            )
            and delta(activemq_queue_messages[5m]) > 0
          )

  # The first five are for dashboards and users' queries, and have a series for every queue. The
  # next four change seldom, serve only alerts that wait for longer than this interval, and stand
  # through a gap in the scrapes.
  - name: activemq-every-queue
    interval: 2m
    rules:
      - record: activemq:queue_released:rate5m
        expr: activemq:active:released:rate5m or 0 * rate(activemq_queue_dequeued_total[5m])

      # The broker counts each retry that it schedules as a dequeue.
      - record: activemq:queue_completion:rate5m
        expr: |
          activemq:queue_released:rate5m
          unless (max_over_time(activemq_queue_retried_by_broker[5m]) unless activemq_queue_acknowledged_total)

      - record: activemq:queue_redispatch:rate5m
        expr: |
          activemq:active:redispatch:rate5m
          or 0 * (rate(activemq_queue_dispatched_total[5m]) or rate(activemq_queue_acknowledge_attempts_total[5m]))
          unless activemq:active:reset

      # Exact with the plugin.
      - record: activemq:queue_redelivery:rate5m
        expr: rate(activemq_queue_redelivered_total[5m]) or activemq:queue_redispatch:rate5m

      - record: activemq:queue_age_override:seconds
        expr: |
          max without (threshold) (activemq_destination_threshold{threshold="max_age_seconds"})
          or 0 * activemq_queue_messages + ignoring (destination, threshold) group_left ()
            activemq_alert_threshold{threshold="max_age_seconds"}

      - record: activemq:queue_uncached:bool
        expr: |
          (last_over_time(activemq_queue_cache_enabled[3m]) == 0) + 1
          or activemq:queue_uncached:bool and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}

      - record: activemq:queue_paused:bool
        expr: |
          last_over_time(activemq_queue_paused[3m]) == 1
          or activemq:queue_paused:bool and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}

      # A DLQ that is set to page from its first message is not overflowing.
      - record: activemq:dlq_may_overflow:bool
        expr: |
          last_over_time(activemq:active:dlq[3m]) unless last_over_time(activemq_queue_spilled_bytes[3m]) < 2 ^ 20
          or activemq:dlq_may_overflow:bool and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}

      # The broker does not show whether they are blocked.
      - record: activemq:queue_producers_hidden:bool
        expr: |
          (last_over_time(activemq_queue_producers[3m]) > 0) > bool 0
          unless last_over_time(activemq_queue_blocked_producers[3m])
          or activemq:queue_producers_hidden:bool
            and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}

      # An estimate of rollbacks, broker-wide: a message needs at most two journal writes on its
      # way in and two on its way out, and checkpoints add a few a minute.
      - record: activemq:store_unexplained_writes:rate5m
        expr: |
          clamp_min(
            rate(activemq_store_writes_total[5m])
            - 2 * sum without (destination) (rate(activemq_queue_enqueued_total[5m]))
            - 2 * sum without (destination) (rate(activemq_queue_dequeued_total[5m]))
            - 2 * (
              sum without (destination) (
                rate(activemq_topic_enqueued_total[5m]) + rate(activemq_topic_dequeued_total[5m])
              )
              or 0 * activemq_store_writes_total
            )
            - 0.5,
            0
          )

  # What a queue was like before, for rules that compare it with now. Each reads a series of every
  # queue, and may be two minutes old.
  - name: activemq-history
    interval: 2m
    rules:
      - record: activemq:active:enqueued:increase15m
        expr: increase(activemq_queue_enqueued_total[15m]) > 0

      - record: activemq:active:released:earlier_avg30m
        expr: avg_over_time(activemq:queue_released:rate5m[30m] offset 5m) > 0

      - record: activemq:active:messages:earlier_min10m
        expr: min_over_time(activemq_queue_messages[10m] offset 10m) and last_over_time(activemq:active:messages[15m])
