rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
tests:
  - name: the scheduler store fills
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x90}
      - {series: 'activemq_broker_scheduler_usage_ratio{broker="b"}', values: 0.5x9 0.9x9 1x10}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQSchedulerStoreHigh",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count by (broker) (ALERTS{alertname="ActiveMQSchedulerStoreHigh",alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{broker="b"}', value: 1}]
      - expr: max_over_time(ALERTS{alertname="ActiveMQSchedulerStoreFull",alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []
      - expr: count by (broker) (ALERTS{alertname="ActiveMQSchedulerStoreFull",alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{broker="b"}', value: 1}]

  - name: retries pile up in the scheduler
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x90}
      - {series: 'activemq_broker_scheduled_messages{broker="b"}', values: 0x4 0+10x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="q"}', values: 0+100x45}
      - {series: 'activemq_queue_retried_by_broker{broker="b",destination="q"}', values: 1x45}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQSchedulerGrowing",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count by (broker) (ALERTS{alertname="ActiveMQSchedulerGrowing",alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{broker="b"}', value: 1}]

  - name: it stays while the scheduler is too large to count
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x90}
      - {series: 'activemq_broker_scheduled_messages{broker="b"}', values: 0+10x20 stale}
      - {series: 'activemq_signal_missing{broker="b",signal="scheduled messages"}', values: _x21 1x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQSchedulerGrowing",alertstate="firing"}[5m])
        eval_time: 5m
        exp_samples: []
      - expr: count by (broker) (ALERTS{alertname="ActiveMQSchedulerGrowing",alertstate="firing"})
        eval_time: 50m
        exp_samples: [{labels: '{broker="b"}', value: 1}]

  - name: delayed messages are sent for seven minutes, then their number is steady
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x90}
      - {series: 'activemq_broker_scheduled_messages{broker="b"}', values: 0x2 700+700x6 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 5001 5000 }
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQSchedulerGrowing",alertstate="firing"}[39m])
        eval_time: 39m
        exp_samples: []

  - name: a short ramp is long over when the count goes missing
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x90}
      - {series: 'activemq_broker_scheduled_messages{broker="b"}', values: 0x8 1000+1000x4 5000x15 stale}
      - {series: 'activemq_signal_missing{broker="b",signal="scheduled messages"}', values: _x30 1x30}
    promql_expr_test:
      - expr: count(max_over_time(ALERTS{alertname="ActiveMQSchedulerGrowing",alertstate="pending"}[1h]))
        eval_time: 55m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: max_over_time(ALERTS{alertname="ActiveMQSchedulerGrowing",alertstate="firing"}[1h])
        eval_time: 55m
        exp_samples: []

  - name: the broker's retries are no completions
    interval: 1m
    input_series:
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="retried"}', values: 0+60x10}
      - {series: 'activemq_queue_expired_total{broker="b",destination="retried"}', values: 0x10}
      - {series: 'activemq_queue_retried_by_broker{broker="b",destination="retried"}', values: 1x10}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="plain"}', values: 0+60x10}
      - {series: 'activemq_queue_expired_total{broker="b",destination="plain"}', values: 0x10}
    promql_expr_test:
      - expr: sum by (destination) (activemq:queue_completion:rate5m)
        eval_time: 10m
        exp_samples: [{labels: '{destination="plain"}', value: 1}]
