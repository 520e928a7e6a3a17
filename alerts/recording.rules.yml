# Joins use `ignoring` and `without`, never `on` and `by`, so every target label survives and
# sidecars that all read localhost:8161 stay distinct. last_over_time() bridges failed scrapes.
groups:
  - name: activemq-recording
    rules:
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
