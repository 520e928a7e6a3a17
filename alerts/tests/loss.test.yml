rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
tests:
  - name: blocked, and merely throttled
    interval: 1m
    input_series:
      - {series: 'activemq_queue_blocked_producers{broker="b",destination="blocked"}', values: 0x9 1x10}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="blocked"}', values: 0+60x9 540x10}
      - {series: 'activemq_queue_blocked_producers{broker="b",destination="throttled"}', values: 1x20}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="throttled"}', values: 0+60x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQProducersBlocked",alertstate="firing"}[13m])
        eval_time: 13m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQProducersBlocked",alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{destination="blocked"}', value: 1}]

  - name: a producer that goes quiet as the temp store fills
    interval: 1m
    input_series:
      - {series: 'activemq_broker_temp_usage_ratio{broker="b"}', values: 0.9x9 1x10}
      - {series: 'activemq_queue_producers{broker="b",destination="ticks"}', values: 1x20}
      - {series: 'activemq_queue_blocked_producers{broker="b",destination="ticks"}', values: 0x20}
      - {series: 'activemq_queue_spilling{broker="b",destination="ticks"}', values: 1x20}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="ticks"}', values: 0+60x9 540x10}
      - {series: 'activemq_queue_producers{broker="b",destination="idle"}', values: 1x20}
      - {series: 'activemq_queue_blocked_producers{broker="b",destination="idle"}', values: 0x20}
      - {series: 'activemq_queue_spilling{broker="b",destination="idle"}', values: 0x20}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="idle"}', values: 5x20}
      - {series: 'activemq_queue_producers{broker="b",destination="blocked"}', values: 1x20}
      - {series: 'activemq_queue_blocked_producers{broker="b",destination="blocked"}', values: 1x20}
      - {series: 'activemq_queue_spilling{broker="b",destination="blocked"}', values: 1x20}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="blocked"}', values: 5x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQProbableSilentLoss",alertstate="firing"}[13m])
        eval_time: 13m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQProbableSilentLoss",alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{destination="ticks"}', value: 1}]

  - name: a spilling queue loses part of a flush
    interval: 1m
    input_series:
      - {series: 'activemq_queue_missing_messages{broker="b",destination="ticks"}', values: 0x4 1 0x3 54x10}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQSpilledMessagesLost",alertstate="firing"}[11m])
        eval_time: 11m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQSpilledMessagesLost",alertstate="firing"})
        eval_time: 13m
        exp_samples: [{labels: '{destination="ticks"}', value: 1}]

  - name: an address is full
    interval: 1m
    input_series:
      - {series: 'activemq_address_full{broker="b",policy="drop",destination="ticks"}', values: _x5 1x10}
      - {series: 'activemq_address_full{broker="b",policy="drop",destination="lossy"}', values: 1x15}
      - {series: 'activemq_destination_exempt{broker="b",alert="ActiveMQAddressFull",destination="lossy"}', values: 1x15}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQAddressFull",alertstate="firing"}[5m])
        eval_time: 5m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQAddressFull",alertstate="firing"})
        eval_time: 7m
        exp_samples: [{labels: '{destination="ticks"}', value: 1}]

  - name: new discards, and old ones seen again after the exporter restarts
    interval: 1m
    input_series:
      - {series: 'activemq_broker_active{broker="b"}', values: 1x40}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="queues"}', values: 1x40}
      - {series: 'activemq_broker_uptime_seconds{broker="b"}', values: 1000+60x40}
      - {series: 'activemq_topic_discarded_total{broker="b",destination="prices"}', values: 0x19 40x20}
      - {series: 'activemq_topic_discarded_total{broker="b",destination="old"}', values: 2000x4 1500x35}
      - {series: 'activemq_topic_discarded_total{broker="b",destination="newborn"}', values: _x20 9x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQMessagesDiscarded",alertstate="firing"}[19m])
        eval_time: 19m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQMessagesDiscarded",alertstate="firing"})
        eval_time: 24m
        exp_samples: [{labels: '{destination="newborn"}', value: 1}, {labels: '{destination="prices"}', value: 1}]
      - expr: ALERTS{alertname="ActiveMQMessagesDiscarded",alertstate="firing"}
        eval_time: 36m
        exp_samples: []

  - name: expiry in a queue, and in a DLQ where it is intended
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_queue_expired_total{broker="b",destination="orders"}', values: 0x9 0+10x10}
      - {series: 'activemq_queue_expired_total{broker="b",destination="rare"}', values: 0x4 1x15}
      - {series: 'activemq_queue_expired_total{broker="b",destination="DLQ"}', values: 0+10x20}
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: 1x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQMessagesExpiring",alertstate="firing"}[11m])
        eval_time: 11m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQMessagesExpiring",alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: unrouted messages, which are normal for a topic
    interval: 1m
    input_series:
      - {series: 'activemq_address_unrouted_total{broker="b",destination="orders"}', values: 0x9 0+5x10}
      - {series: 'activemq_address_unrouted_total{broker="b",destination="prices"}', values: 0+5x20}
      - {series: 'activemq_topic_enqueued_total{broker="b",destination="prices"}', values: 0+5x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQMessagesUnrouted",alertstate="firing"}[11m])
        eval_time: 11m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQMessagesUnrouted",alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: kills without a DLQ, and a purge
    interval: 1m
    input_series:
      - {series: 'activemq_queue_killed_total{broker="b",destination="orders"}', values: 0x9 2x10}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 0x9 2x10}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="orders"}', values: 0x20}
      - {series: 'activemq_queue_acknowledge_attempts_total{broker="b",destination="orders"}', values: 0x9 22x10}
      - {series: 'activemq_queue_killed_total{broker="b",destination="purged"}', values: 0x4 50x15}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="purged"}', values: 0x4 50x15}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="purged"}', values: 0x20}
      - {series: 'activemq_queue_acknowledge_attempts_total{broker="b",destination="purged"}', values: 0x4 50x15}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQFailedMessagesDropped",alertstate="firing"}[11m])
        eval_time: 11m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQFailedMessagesDropped",alertstate="firing"})
        eval_time: 14m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: an exemption, and a topic's excuse, outlast failed scrapes
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x9 0x3 1x10}
      - {series: 'activemq_queue_killed_total{broker="b",destination="orders"}', values: 0+5x9 stale _x3 70+5x10}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="orders"}', values: 0x9 stale _x3 0x10}
      - {series: 'activemq_queue_acknowledge_attempts_total{broker="b",destination="orders"}', values: 0+50x9 stale _x3 700+50x10}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 0+5x9 stale _x3 70+5x10}
      - {series: 'activemq_destination_exempt{broker="b",destination="orders",alert="ActiveMQFailedMessagesDropped"}', values: 1x9 stale _x3 1x10}
      - {series: 'activemq_address_unrouted_total{broker="b",destination="news"}', values: 0+5x9 stale _x3 70+5x10}
      - {series: 'activemq_topic_enqueued_total{broker="b",destination="news"}', values: 0x9 stale _x3 0x10}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQFailedMessagesDropped",alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []
      - expr: max_over_time(ALERTS{alertname="ActiveMQMessagesUnrouted",alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []
