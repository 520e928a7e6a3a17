rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
tests:
  - name: no consumer, a polling consumer and a DLQ
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 500x40}
      - {series: 'activemq_queue_consumers{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_messages{broker="b",destination="polled"}', values: 500x40}
      - {series: 'activemq_queue_consumers{broker="b",destination="polled"}', values: 0x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="polled"}', values: 0+1x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="polled"}', values: 0x40}
      - {series: 'activemq_queue_messages{broker="b",destination="DLQ"}', values: 500x40}
      - {series: 'activemq_queue_consumers{broker="b",destination="DLQ"}', values: 0x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="DLQ"}', values: 0x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="DLQ"}', values: 0x40}
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: 1x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQBacklogWithoutConsumers",alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQBacklogWithoutConsumers",alertstate="firing"})
        eval_time: 34m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: starved, paused and draining
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 500x40}
      - {series: 'activemq_queue_consumers{broker="b",destination="orders"}', values: 2x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_cache_enabled{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_messages{broker="b",destination="paused"}', values: 500x40}
      - {series: 'activemq_queue_consumers{broker="b",destination="paused"}', values: 2x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="paused"}', values: 0x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="paused"}', values: 0x40}
      - {series: 'activemq_queue_cache_enabled{broker="b",destination="paused"}', values: 0x40}
      - {series: 'activemq_queue_paused{broker="b",destination="paused"}', values: 1x40}
      - {series: 'activemq_queue_messages{broker="b",destination="draining"}', values: 500x40}
      - {series: 'activemq_queue_consumers{broker="b",destination="draining"}', values: 2x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="draining"}', values: 0+9x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="draining"}', values: 0x40}
      - {series: 'activemq_queue_cache_enabled{broker="b",destination="draining"}', values: 0x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQConsumersStarved",alertstate="firing"}[10m])
        eval_time: 10m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQConsumersStarved",alertstate="firing"})
        eval_time: 14m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: a subscriber that has gone, and one that polls
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_durable_subscription_pending_messages{broker="b",client_id="shop",subscription="gone",destination="prices"}', values: 20+1x80}
      - {series: 'activemq_durable_subscription_active{broker="b",client_id="shop",subscription="gone",destination="prices"}', values: 0x80}
      - {series: 'activemq_durable_subscription_pending_messages{broker="b",client_id="shop",subscription="polls",destination="prices"}', values: 20+9x7 20+9x7 20+9x7 20+9x7 20+9x7 20+9x7 20+9x7 20+9x7 20+9x7 20+9x7}
      - {series: 'activemq_durable_subscription_active{broker="b",client_id="shop",subscription="polls",destination="prices"}', values: 0x80}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQDurableSubscriptionAbandoned",alertstate="firing"}[59m])
        eval_time: 59m
        exp_samples: []
      - expr: count by (subscription) (ALERTS{alertname="ActiveMQDurableSubscriptionAbandoned",alertstate="firing"})
        eval_time: 63m
        exp_samples: [{labels: '{subscription="gone"}', value: 1}]

  - name: a scrape that fails, in whole or in part, keeps the last cause
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x5 0 1x3}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="consumers"}', values: 1x5 stale 1 0 1 1}
      - {series: 'activemq_queue_stuck_consumer_age_seconds{broker="b",destination="q"}', values: 1000x5 stale 1000 stale 1000 1000}
      - {series: 'activemq_queue_cause_info{broker="b",destination="q",cause="one stuck consumer"}', values: 1x4 stale}
      - {series: 'activemq_queue_cause_info{broker="b",destination="q",cause="retrying"}', values: _x5 1 stale 1 stale 1 1}
      - {series: 'activemq_queue_cause_info{broker="b",destination="q",cause="too slow"}', values: _x8 1 stale}
    promql_expr_test:
      - expr: count_over_time(activemq:symptom_cause:info[5m30s])
        eval_time: 10m
        exp_samples: [{labels: '{broker="b",destination="q",cause="retrying"}', value: 6}]
