rule_files: ["../missing.rules.yml"]
evaluation_interval: 1m
tests:
  - name: two sidecars of three leave, and one comes back
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="mq-0"}', values: 1x60}
      - {series: 'up{job="j",instance="mq-0"}', values: 1x60}
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="mq-1"}', values: 1x14 stale _x30 1x14}
      - {series: 'up{job="j",instance="mq-1"}', values: 1x14 stale _x30 1x14}
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="mq-2"}', values: 1x14 stale}
      - {series: 'up{job="j",instance="mq-2"}', values: 1x14 stale}
      - {series: 'activemq_destination_critical{broker="localhost:8161",job="j",instance="mq-2",destination="orders"}', values: 1x14 stale}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []
      - expr: count by (instance, severity) (ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing"})
        eval_time: 24m
        exp_samples:
          - {labels: '{instance="mq-1",severity="warning"}', value: 1}
          - {labels: '{instance="mq-2",severity="critical"}', value: 1}
      - expr: count by (instance, severity) (ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{instance="mq-2",severity="critical"}', value: 1}

  - name: one member of a group leaves, and later the other
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="a",job="j",instance="a"}', values: 1x14 stale}
      - {series: 'up{job="j",instance="a"}', values: 1x14 stale}
      - {series: 'activemq_broker_ha_info{broker="a",job="j",instance="a",ha_group="pair",member="a"}', values: 1x14 stale}
      - {series: 'activemq_up{broker="b",job="j",instance="b"}', values: 1x29 stale}
      - {series: 'up{job="j",instance="b"}', values: 1x29 stale}
      - {series: 'activemq_broker_ha_info{broker="b",job="j",instance="b",ha_group="pair",member="b"}', values: 1x29 stale}
    promql_expr_test:
      - expr: count by (instance, severity) (ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing"})
        eval_time: 24m
        exp_samples:
          - {labels: '{instance="a",severity="warning"}', value: 1}
      - expr: count by (instance, severity) (ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing"})
        eval_time: 39m
        exp_samples:
          - {labels: '{instance="a",severity="critical"}', value: 1}
          - {labels: '{instance="b",severity="critical"}', value: 1}

  - name: a rolling restart, with and without a new address
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="mq-0"}', values: 1x14 stale _x4 1x30}
      - {series: 'up{job="j",instance="mq-0"}', values: 1x14 stale _x4 1x30}
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="old"}', values: 1x22 stale}
      - {series: 'up{job="j",instance="old"}', values: 1x22 stale}
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="new"}', values: _x26 1x25}
      - {series: 'up{job="j",instance="new"}', values: _x26 1x25}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing"}[50m])
        eval_time: 50m
        exp_samples: []

  - name: in a rolling restart, the second pod never comes back
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="old-0"}', values: 1x14 stale}
      - {series: 'up{job="j",instance="old-0"}', values: 1x14 stale}
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="new-0"}', values: _x16 1x30}
      - {series: 'up{job="j",instance="new-0"}', values: _x16 1x30}
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="old-1"}', values: 1x18 stale}
      - {series: 'up{job="j",instance="old-1"}', values: 1x18 stale}
    promql_expr_test:
      - expr: count(ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing",instance="old-1"})
        eval_time: 28m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a broker is taken out of the file, and the exporter's pod is replaced
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="kept",job="j",instance="old"}', values: 1x30 stale}
      - {series: 'up{job="j",instance="old"}', values: 1x30 stale}
      - {series: 'activemq_up{broker="retired",job="j",instance="old"}', values: 1x14 stale}
      - {series: 'activemq_up{broker="kept",job="j",instance="new"}', values: _x29 1x30}
      - {series: 'up{job="j",instance="new"}', values: _x29 1x30}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing"}[55m])
        eval_time: 55m
        exp_samples: []

  - name: a broker that /sd listed is taken out of the file
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="a",job="j",instance="a"}', values: 1x14 stale}
      - {series: 'up{job="j",instance="a"}', values: 1x14 stale}
      - {series: 'activemq_broker_listed{broker="a",job="j",instance="a"}', values: 1x14 stale}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing"}[40m])
        eval_time: 40m
        exp_samples: []

  - name: another workload's sidecar is no replacement, and a Deployment's new pod is one
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="n/orders-0",pod="orders-0"}', values: 1x14 stale}
      - {series: 'up{job="j",instance="n/orders-0",pod="orders-0"}', values: 1x14 stale}
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="n/billing-0",pod="billing-0"}', values: _x16 1x40}
      - {series: 'up{job="j",instance="n/billing-0",pod="billing-0"}', values: _x16 1x40}
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="n/central-7d9f8b6c4d-x2k9p",pod="central-7d9f8b6c4d-x2k9p"}', values: 1x14 stale}
      - {series: 'up{job="j",instance="n/central-7d9f8b6c4d-x2k9p",pod="central-7d9f8b6c4d-x2k9p"}', values: 1x14 stale}
      - {series: 'activemq_up{broker="localhost:8161",job="j",instance="n/central-5c6b7f9d88-q8w2z",pod="central-5c6b7f9d88-q8w2z"}', values: _x16 1x40}
      - {series: 'up{job="j",instance="n/central-5c6b7f9d88-q8w2z",pod="central-5c6b7f9d88-q8w2z"}', values: _x16 1x40}
    promql_expr_test:
      - expr: count by (pod) (ALERTS{alertname="ActiveMQBrokerMissing",alertstate="firing"})
        eval_time: 50m
        exp_samples: [{labels: '{pod="orders-0"}', value: 1}]
