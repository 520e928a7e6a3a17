# Each threshold, for each broker: the override from the exporter's `thresholds` setting, or else
# the default that stands here.
groups:
  - name: activemq-thresholds
    rules:
      - record: activemq:threshold:temp_high_ratio
        expr: |
          max without (threshold) (activemq_alert_threshold{threshold="temp_high_ratio"})
          or 0 * activemq_up + 0.5
      - record: activemq:threshold:store_high_ratio
        expr: |
          max without (threshold) (activemq_alert_threshold{threshold="store_high_ratio"})
          or 0 * activemq_up + 0.8
      - record: activemq:threshold:heap_ratio
        expr: |
          max without (threshold) (activemq_alert_threshold{threshold="heap_ratio"})
          or 0 * activemq_up + 0.9
      - record: activemq:threshold:dead_letter_ratio
        expr: |
          max without (threshold) (activemq_alert_threshold{threshold="dead_letter_ratio"})
          or 0 * activemq_up + 0.1
      - record: activemq:threshold:redispatch_per_second
        expr: |
          max without (threshold) (activemq_alert_threshold{threshold="redispatch_per_second"})
          or 0 * activemq_up + 0.05
      - record: activemq:threshold:expired_per_second
        expr: |
          max without (threshold) (activemq_alert_threshold{threshold="expired_per_second"})
          or 0 * activemq_up + 0.01
      - record: activemq:threshold:fill_seconds
        expr: |
          max without (threshold) (activemq_alert_threshold{threshold="fill_seconds"})
          or 0 * activemq_up + 14400
      - record: activemq:threshold:backlog_messages
        expr: |
          max without (threshold) (activemq_alert_threshold{threshold="backlog_messages"})
          or 0 * activemq_up + 10
      - record: activemq:threshold:failing_queues
        expr: |
          max without (threshold) (activemq_alert_threshold{threshold="failing_queues"})
          or 0 * activemq_up + 3
