rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
group_eval_order: [activemq-rates, activemq-symptoms]
tests:
  - name: a message cycles; a reconnecting consumer only churns
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 1x40}
      - {series: 'activemq_queue_dispatched_total{broker="b",destination="orders"}', values: 0x9 0+6x30}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_messages{broker="b",destination="reconnecting"}', values: 900x40}
      - {series: 'activemq_queue_dispatched_total{broker="b",destination="reconnecting"}', values: 0+60000x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="reconnecting"}', values: 0+60x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="reconnecting"}', values: 0x40}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="reconnecting"}', values: 0x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQRedeliveryDivergence",alertstate="firing"}[16m])
        eval_time: 16m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQRedeliveryDivergence",alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]
      - expr: max_over_time(ALERTS{alertname="ActiveMQPrefetchChurn",alertstate="firing"}[15m])
        eval_time: 15m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQPrefetchChurn",alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{destination="reconnecting"}', value: 1}]
      - expr: round(activemq:queue_redispatch:rate5m{destination="orders"}, 0.1)
        eval_time: 30m
        exp_samples: [{labels: '{broker="b",destination="orders"}', value: 0.1}]
      - expr: round(activemq:queue_completion:rate5m{destination="reconnecting"})
        eval_time: 30m
        exp_samples: [{labels: '{broker="b",destination="reconnecting"}', value: 1}]

  - name: completions collapse to a trickle while the backlog grows
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 0x19 0+600x20}
      - {series: 'activemq_queue_dispatched_total{broker="b",destination="orders"}', values: 0+600x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 0+600x19 11400+6x20}
      - {series: 'activemq_queue_expired_total{broker="b",destination="orders"}', values: 0x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQRedeliveryDivergence",alertstate="firing"}[22m])
        eval_time: 22m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQRedeliveryDivergence",alertstate="firing"})
        eval_time: 33m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: a stall, with its evidence, beside a slow consumer
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 5x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="orders"}', values: 0x4 1x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 9x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_oldest_transaction_age_seconds{broker="b",destination="orders"}', values: 0+60x40}
      - {series: 'activemq_queue_messages{broker="b",destination="slow"}', values: 50x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="slow"}', values: 1x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="slow"}', values: 0x3 1x3 2x3 3x3 4x3 5x3}
      - {series: 'activemq_queue_expired_total{broker="b",destination="slow"}', values: 0x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQConsumersStalled",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQConsumersStalled",alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: only the critical queue pages
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 5x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="orders"}', values: 0x4 1x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 9x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_messages{broker="b",destination="other"}', values: 5x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="other"}', values: 0x0 1x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="other"}', values: 9x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="other"}', values: 0x40}
      - {series: 'activemq_destination_critical{broker="b",destination="orders"}', values: 1x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="orders"}', values: 0+60x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"}[9m])
        eval_time: 9m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: an age that starts again with the exporter does not end the page for a stall
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x19 stale 1x20}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 5x19 stale 5x20}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="orders"}', values: 1x19 stale 1x20}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 9x19 stale 9x20}
      - {series: 'activemq_queue_expired_total{broker="b",destination="orders"}', values: 0x19 stale 0x20}
      - {series: 'activemq_destination_critical{broker="b",destination="orders"}', values: 1x19 stale 1x20}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="orders"}', values: 0+60x19 stale 0+60x20}
    promql_expr_test:
      - expr: count_over_time(count(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})[899s:1m])
        eval_time: 32m
        exp_samples: [{labels: '{}', value: 15}]

  - name: two failing queues are not many, and three are
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_queue_messages{broker="b",destination="a"}', values: 5x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="a"}', values: 0x0 1x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="a"}', values: 9x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="a"}', values: 0x40}
      - {series: 'activemq_queue_messages{broker="b",destination="b"}', values: 5x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="b"}', values: 0x0 1x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="b"}', values: 9x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="b"}', values: 0x40}
      - {series: 'activemq_queue_messages{broker="b",destination="c"}', values: 5x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="c"}', values: 0x14 1x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="c"}', values: 9x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="c"}', values: 0x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQManyQueuesFailing",alertstate="firing"}[24m])
        eval_time: 24m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQManyQueuesFailing",alertstate="firing"})
        eval_time: 33m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a DLQ is born with its first message
    interval: 1m
    input_series:
      - {series: 'activemq_broker_active{broker="b"}', values: 1x40}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="queues"}', values: 1x40}
      - {series: 'activemq_broker_uptime_seconds{broker="b"}', values: 1000+60x40}
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: _x5 1x35}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="DLQ"}', values: _x5 1x35}
      - {series: 'activemq_queue_messages{broker="b",destination="DLQ"}', values: _x5 1x35}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="orders"}', values: 0x4 1x35}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQDLQGrowing",alertstate="firing"}[5m])
        eval_time: 5m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQDLQGrowing",alertstate="firing"})
        eval_time: 9m
        exp_samples: [{labels: '{destination="DLQ"}', value: 1}]
      - expr: ALERTS{alertname="ActiveMQDLQGrowing",alertstate="firing"}
        eval_time: 21m
        exp_samples: []
      - expr: max_over_time(ALERTS{alertname="ActiveMQDLQNotEmpty",alertstate="firing"}[19m])
        eval_time: 19m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQDLQNotEmpty",alertstate="firing"})
        eval_time: 21m
        exp_samples: [{labels: '{destination="DLQ"}', value: 1}]

  - name: monitoring starts and resumes on old dead letters
    interval: 1m
    input_series:
      - {series: 'activemq_broker_active{broker="b"}', values: 1x9 _x20 1x10}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="queues"}', values: 1x9 _x20 1x10}
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: 1x9 _x20 1x10}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="DLQ"}', values: 7x9 _x20 7x10}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQDLQGrowing",alertstate="firing"}[40m])
        eval_time: 40m
        exp_samples: []

  - name: a DLQ grows steadily
    interval: 1m
    input_series:
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: 1x30}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="DLQ"}', values: 7+6x30}
    promql_expr_test:
      - expr: count by (destination) (ALERTS{alertname="ActiveMQDLQGrowing",alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{destination="DLQ"}', value: 1}]
      - expr: round(activemq:queue_dlq_growth:rate10m, 0.05)
        eval_time: 30m
        exp_samples: [{labels: '{broker="b",destination="DLQ"}', value: 0.1}]

  - name: a high share of dead letters, a low one, and a purge on Artemis
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="orders"}', values: 0x9 0+20x20}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 0x9 0+40x20}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="low"}', values: 0+1x30}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="low"}', values: 0+100x30}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="purged"}', values: 0x2 50x27}
      - {series: 'activemq_queue_killed_total{broker="b",destination="purged"}', values: 0x2 50x27}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="purged"}', values: 0x2 50x27}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQDeadLetterRatioHigh",alertstate="firing"}[15m])
        eval_time: 15m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQDeadLetterRatioHigh",alertstate="firing"})
        eval_time: 17m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: a new queue that is first seen with dead letters explains its DLQ
    interval: 1m
    input_series:
      - {series: 'activemq_broker_active{broker="b"}', values: 1x20}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="queues"}', values: 1x20}
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: _x3 1x17}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="DLQ"}', values: _x3 50+1x17}
      - {series: 'activemq_queue_messages{broker="b",destination="q"}', values: _x3 0x17}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="q"}', values: _x3 50+1x17}
      - {series: 'activemq_queue_dead_letter_route_info{broker="b",destination="q",dlq="DLQ"}', values: _x3 1x17}
      - {series: 'activemq_destination_owner{broker="b",destination="q",owner="shop"}', values: _x3 1x17}
    promql_expr_test:
      - expr: group by (owner) (max_over_time(ALERTS{alertname="ActiveMQDLQGrowing"}[20m]))
        eval_time: 20m
        exp_samples: [{labels: '{owner="shop"}', value: 1}]
