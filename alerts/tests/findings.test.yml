rule_files: ["../*.rules.yml"]
evaluation_interval: 30s

tests:
  - name: a warning in the configuration fires after 15 minutes
    interval: 30s
    input_series:
      - series: activemq_finding{broker="a", id="temp_below_memory", severity="warning"}
        values: 1x40
    promql_expr_test:
      - expr: ALERTS{alertname="ActiveMQConfigurationFinding",alertstate="firing"}
        eval_time: 14m
        exp_samples: []
      - expr: ALERTS{alertname="ActiveMQConfigurationFinding",alertstate="firing"}
        eval_time: 16m
        exp_samples:
          - labels: ALERTS{alertname="ActiveMQConfigurationFinding", alertstate="firing", broker="a", id="temp_below_memory", severity="info"}
            value: 1

  - name: the notes that a stock file gets stay quiet
    interval: 30s
    input_series:
      - series: activemq_finding{broker="a", id="shared_dlq", severity="info"}
        values: 1x40
    promql_expr_test:
      - expr: ALERTS{alertname="ActiveMQConfigurationFinding",alertstate="firing"}
        eval_time: 16m
        exp_samples: []
