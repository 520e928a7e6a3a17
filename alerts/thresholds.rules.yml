# The thresholds of the alerts about a whole broker. The exporter applies those of destinations.
# For each broker, it is the override from the exporter's `thresholds` setting, or else the
# default that stands here. last_over_time() bridges failed scrapes of the exporter.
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
      - record: activemq:threshold:stall_seconds
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="stall_seconds"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 600
      - record: activemq:threshold:fill_seconds
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="fill_seconds"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 14400
      - record: activemq:threshold:scheduled_messages
        expr: |
          max without (threshold) (last_over_time(activemq_alert_threshold{threshold="scheduled_messages"}[3m]))
          or 0 * last_over_time(activemq_up[15m]) + 10
