rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
tests:
  - name: a counted loss, and one from long ago
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x40}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="quotes"}', values: 0+60x40}
      - {series: 'activemq_queue_lost_total{broker="b",destination="quotes",reason="refused"}', values: 0x5 7x30}
      - {series: 'activemq_queue_lost_total{broker="b",destination="quotes",reason="failed"}', values: 0x5 2x30}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="old"}', values: 0+60x40}
      - {series: 'activemq_queue_lost_total{broker="b",destination="old",reason="failed"}', values: 9x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQMessagesLost",alertstate="firing"}[6m])
        eval_time: 6m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQMessagesLost",alertstate="firing"})
        eval_time: 9m
        exp_samples: [{labels: '{destination="quotes"}', value: 1}]
      - expr: sum(activemq:symptom{alert="ActiveMQMessagesLost"})
        eval_time: 9m
        exp_samples: [{labels: '{}', value: 9}]
      - expr: count by (destination) (ALERTS{alertname="ActiveMQMessagesLost",alertstate="firing"})
        eval_time: 18m
        exp_samples: []

  - name: a storm that ends in completions is a ticket, one that completes nothing pages, and some retries are normal
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x40}
      - {series: 'activemq_queue_messages{broker="b",destination="storm"}', values: 0x40}
      - {series: 'activemq_destination_critical{broker="b",destination="storm"}', values: 1x40}
      - {series: 'activemq_queue_redelivered_total{broker="b",destination="storm"}', values: 0x5 0+180x35}
      - {series: 'activemq_queue_acknowledged_total{broker="b",destination="storm"}', values: 0+60x40}
      - {series: 'activemq_queue_messages{broker="b",destination="endless"}', values: 0x40}
      - {series: 'activemq_destination_critical{broker="b",destination="endless"}', values: 1x40}
      - {series: 'activemq_queue_redelivered_total{broker="b",destination="endless"}', values: 0x5 0+60x35}
      - {series: 'activemq_queue_acknowledged_total{broker="b",destination="endless"}', values: 0x40}
      - {series: 'activemq_queue_messages{broker="b",destination="third-try"}', values: 0x40}
      - {series: 'activemq_destination_critical{broker="b",destination="third-try"}', values: 1x40}
      - {series: 'activemq_queue_redelivered_total{broker="b",destination="third-try"}', values: 0+24x40}
      - {series: 'activemq_queue_acknowledged_total{broker="b",destination="third-try"}', values: 0+60x40}
    promql_expr_test:
      - expr: count by (destination) (ALERTS{alertname="ActiveMQRedeliveryDivergence",alertstate="firing"})
        eval_time: 18m
        exp_samples: [{labels: '{destination="storm"}', value: 1}, {labels: '{destination="endless"}', value: 1}]
      - expr: count by (destination) (ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})
        eval_time: 18m
        exp_samples: [{labels: '{destination="endless"}', value: 1}]

  - name: one message that the broker retries beside flowing traffic grows too old
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x40}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_destination_critical{broker="b",destination="orders"}', values: 1x40}
      - {series: 'activemq_queue_redelivered_total{broker="b",destination="orders"}', values: 0+1x40}
      - {series: 'activemq_queue_acknowledged_total{broker="b",destination="orders"}', values: 0+60x40}
      - {series: 'activemq_queue_retry_age_seconds{broker="b",destination="orders"}', values: 0+60x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"}[15m])
        eval_time: 15m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQMessagesTooOld",alertstate="firing"})
        eval_time: 19m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]
      - expr: count by (destination) (ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})
        eval_time: 19m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: a producer that is merely quiet on a full temp store has had nothing refused
    interval: 1m
    input_series:
      - {series: 'activemq_broker_temp_usage_ratio{broker="b"}', values: 1x20}
      - {series: 'activemq_queue_producers{broker="b",destination="quiet"}', values: 1x20}
      - {series: 'activemq_queue_blocked_producers{broker="b",destination="quiet"}', values: 0x20}
      - {series: 'activemq_queue_spilling{broker="b",destination="quiet"}', values: 1x20}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="quiet"}', values: 5x20}
      - {series: 'activemq_queue_refused_total{broker="b",destination="quiet"}', values: 0x20}
      - {series: 'activemq_queue_producers{broker="b",destination="refused"}', values: 1x20}
      - {series: 'activemq_queue_blocked_producers{broker="b",destination="refused"}', values: 0x20}
      - {series: 'activemq_queue_spilling{broker="b",destination="refused"}', values: 1x20}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="refused"}', values: 5x20}
      - {series: 'activemq_queue_refused_total{broker="b",destination="refused"}', values: 0+60x20}
    promql_expr_test:
      - expr: count by (destination) (ALERTS{alertname="ActiveMQProbableSilentLoss",alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{destination="refused"}', value: 1}]
