rule_files: ["../*.rules.yml"]
evaluation_interval: 5m
# A step is as long as the lookback, so the alert would not see the last step's recording.
group_eval_order: [activemq-recording, activemq-storage]
tests:
  - name: a slow climb from a flat baseline, beside a store that always swings
    interval: 5m
    input_series:
      - {series: 'activemq_broker_temp_usage_ratio{broker="b"}', values: 0.01x143 0.01+0.001x96}
      - {series: 'activemq_broker_store_usage_ratio{broker="b"}', values: 0.1+0.01x23 0.34-0.01x23 0.1+0.01x23 0.34-0.01x23 0.1+0.01x23 0.34-0.01x23 0.1+0.01x23 0.34-0.01x23 0.1+0.01x23 0.34-0.01x23}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQStorageGrowthAbnormal",alertstate="firing"}[13h])
        eval_time: 13h
        exp_samples: []
      - expr: count by (store) (ALERTS{alertname="ActiveMQStorageGrowthAbnormal",alertstate="firing"})
        eval_time: 18h
        exp_samples: [{labels: '{store="temp"}', value: 1}]
