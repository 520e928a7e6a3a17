rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
tests:
  - name: each limit that refuses clients
    interval: 1m
    input_series:
      - {series: 'activemq_connector_connections{broker="b",connector="full"}', values: 5x9 10x20}
      - {series: 'activemq_connector_connection_limit{broker="b",connector="full"}', values: 10x30}
      - {series: 'activemq_connector_refused_total{broker="b",connector="bursts"}', values: 7x9 9x20}
      - {series: 'activemq_broker_uncommitted_exceeded_total{broker="b"}', values: 7x9 9x20}
      - {series: 'activemq_jvm_open_fds{broker="b"}', values: 900x9 1000x20}
      - {series: 'activemq_jvm_max_fds{broker="b"}', values: 1024x30}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQClientsRefused",alertstate="firing"}[11m])
        eval_time: 11m
        exp_samples: []
      - expr: count by (limit, connector) (ALERTS{alertname="ActiveMQClientsRefused",alertstate="firing"})
        eval_time: 13m
        exp_samples: [{labels: '{limit="connections",connector="full"}', value: 1}, {labels: '{limit="connections",connector="bursts"}', value: 1}, {labels: '{limit="uncommitted messages"}', value: 1}, {labels: '{limit="file descriptors"}', value: 1}]

  - name: connections that have risen three times in a row
    interval: 1m
    input_series:
      - {series: 'activemq_broker_growing_seconds{broker="b",what="connections"}', values: 0x4 1200x9 1800x15}
      - {series: 'activemq_broker_connections{broker="b"}', values: 20+10x30}
      - {series: 'activemq_broker_busiest_client_connections{broker="b",client_address="192.0.2.7"}', values: 10+10x30}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQConnectionsGrowing",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQConnectionsGrowing",alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a transaction is abandoned
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x90}
      - {series: 'activemq_xa_transactions{broker="b"}', values: 1x30}
      - {series: 'activemq_xa_transaction_age_seconds{broker="b"}', values: 0+60x30}
      - {series: 'activemq_queue_xa_messages{broker="b",destination="q",direction="receive"}', values: 20x30}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQTransactionsInDoubt",alertstate="firing"}[12m])
        eval_time: 12m
        exp_samples: []
      - expr: count by (broker) (ALERTS{alertname="ActiveMQTransactionsInDoubt",alertstate="firing"})
        eval_time: 14m
        exp_samples: [{labels: '{broker="b"}', value: 1}]

  - name: short transactions come and go
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x90}
      - {series: 'activemq_xa_transactions{broker="b"}', values: 3x30}
      - {series: 'activemq_xa_transaction_age_seconds{broker="b"}', values: 0x30}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQTransactionsInDoubt",alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []
