# Each threshold, for each broker: the override from the exporter's `thresholds` setting, or else
# the default that stands here. last_over_time() bridges failed scrapes of the exporter.
groups:
  - name: activemq-thresholds
    rules:
      - record: activemq:threshold:temp_high_ratio
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="temp_high_ratio"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 0.5
      - record: activemq:threshold:store_high_ratio
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="store_high_ratio"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 0.8
      - record: activemq:threshold:heap_ratio
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="heap_ratio"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 0.9
      # Not "_seconds": a series whose name ends in _age_seconds grows with the clock.
      - record: activemq:threshold:max_age
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="max_age_seconds"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 900
      - record: activemq:threshold:stall_seconds
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="stall_seconds"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 600
      - record: activemq:threshold:dead_letter_ratio
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="dead_letter_ratio"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 0.1
      - record: activemq:threshold:redispatch_per_second
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="redispatch_per_second"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 0.05
      - record: activemq:threshold:expired_per_second
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="expired_per_second"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 0.01
      - record: activemq:threshold:fill_seconds
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="fill_seconds"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 14400
      - record: activemq:threshold:backlog_messages
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="backlog_messages"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 10
      - record: activemq:threshold:scheduled_messages
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="scheduled_messages"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 10
      - record: activemq:threshold:failing_queues
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="failing_queues"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 3
