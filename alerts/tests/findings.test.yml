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

  - name: one pattern matches on one broker of two, one only now and then, and one never
    interval: 1m
    input_series:
      - {series: 'activemq_setting_matches{broker="a",pattern="orders"}', values: 0x90}
      - {series: 'activemq_setting_matches{broker="b",pattern="orders"}', values: 1x90}
      - {series: 'activemq_setting_matches{broker="b",pattern="nightly"}', values: 1 0x90}
      - {series: 'activemq_setting_matches{broker="b",pattern="mended"}', values: 0x30 stale}
      - {series: 'activemq_setting_matches{broker="b",pattern="ordres"}', values: 0x90}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQSettingMatchesNothing",alertstate="firing"}[55m])
        eval_time: 55m
        exp_samples: []
      - expr: count by (pattern) (ALERTS{alertname="ActiveMQSettingMatchesNothing",alertstate="firing"})
        eval_time: 72m
        exp_samples: [{labels: '{pattern="ordres"}', value: 1}]
