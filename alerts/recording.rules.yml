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

  # For dashboards and users' queries. No alert reads these.
  - name: activemq-recent
    interval: 1m
    rules:
      # A subscriber's measure stands under its topic, so its queue's name is put back. The join
      # leaves it the labels of the queue's other series.
      - record: activemq:queue_waiting:seconds
        expr: |
          max by (cluster, namespace, job, instance, broker, destination) (
            activemq_queue_waiting_seconds{subscription=""} > 0
            or label_replace(activemq_queue_waiting_seconds{queue!=""} > 0, "destination", "$1", "queue", "(.+)")
          )
          + on (cluster, namespace, job, instance, broker, destination) group_right () 0 * (activemq_queue_messages > 0 or activemq_queue_retry_age_seconds)

      - record: activemq:queue_dlq_growth:rate10m
        expr: activemq_queue_recent_dead_letters / 600

      # A counter may be first seen with its losses, where increase() would miss them.
      - record: activemq:lost:increase10m
        expr: |
          (
            (activemq_queue_lost_total - activemq_queue_lost_total offset 10m >= 0)
            or (activemq_topic_lost_total - activemq_topic_lost_total offset 10m >= 0)
            or activemq_queue_lost_total
            or activemq_topic_lost_total
          ) > 0
          and on (cluster, job, instance, broker, destination) last_over_time(activemq_destination_lost_messages[10m])

  # The same, with a series for every queue.
  - name: activemq-every-queue
    interval: 2m
    rules:
      # Classic counts an expired persistent message as a dead letter too, so only the larger of the
      # two is taken off. It counts each retry that it schedules as a dequeue.
      - record: activemq:queue_completion:rate5m
        expr: |
          rate(activemq_queue_acknowledged_total[5m])
          or (
            clamp_min(rate(activemq_queue_dequeued_total[5m]) - max without (part) (
              label_replace(rate(activemq_queue_expired_total[5m]) > 0, "part", "expired", "", "")
              or rate(activemq_queue_dead_lettered_total[5m]) > 0
            ), 0)
            or rate(activemq_queue_dequeued_total[5m])
            unless max_over_time(activemq_queue_retried_by_broker[5m])
          )

      - record: activemq:queue_redispatch:rate5m
        expr: |
          activemq_queue_recent_redispatches / 300
          or 0 * (activemq_queue_dispatched_total or activemq_queue_acknowledge_attempts_total)

      # Exact with the plugin.
      - record: activemq:queue_redelivery:rate5m
        expr: rate(activemq_queue_redelivered_total[5m]) or activemq:queue_redispatch:rate5m

      # An estimate of rollbacks, broker-wide: a message needs at most two journal writes on its
      # way in and two on its way out, and checkpoints add a few a minute.
      - record: activemq:store_unexplained_writes:rate5m
        expr: |
          clamp_min(
            rate(activemq_store_writes_total[5m]) - 0.5
            - 2 * sum without (destination) (rate(activemq_queue_enqueued_total[5m]))
            - 2 * sum without (destination) (rate(activemq_queue_dequeued_total[5m]))
            - 2 * (
              sum without (destination) (rate(activemq_topic_enqueued_total[5m]) + rate(activemq_topic_dequeued_total[5m]))
              or 0 * activemq_store_writes_total
            ),
            0
          )
