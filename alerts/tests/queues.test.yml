rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
tests:
  - name: too old by default and by its own threshold; not while catching up, nor in a DLQ
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x40}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 3x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="orders"}', values: 0+60x40}
      - {series: 'activemq_queue_messages{broker="b",destination="nightly"}', values: 3x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="nightly"}', values: 0+60x40}
      - {series: 'activemq_destination_threshold{broker="b",destination="nightly",threshold="max_age_seconds"}', values: 86400x40}
      - {series: 'activemq_queue_messages{broker="b",destination="batch"}', values: 9000-10x40}
      - {series: 'activemq_queue_acknowledged_total{broker="b",destination="batch"}', values: 0+10x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="batch"}', values: 0+60x40}
      - {series: 'activemq_queue_messages{broker="b",destination="DLQ"}', values: 3x40}
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: 1x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="DLQ"}', values: 0+60x40}
      - {series: 'activemq_queue_messages{broker="b",destination="later"}', values: 3x40}
      - {series: 'activemq_queue_scheduled_messages{broker="b",destination="later"}', values: 3x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="later"}', values: 0+60x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQMessagesTooOld",alertstate="firing"}[15m])
        eval_time: 15m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQMessagesTooOld",alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]

  - name: a threshold that was set holds for a backlog that is catching up, and names the owner
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x40}
      - {series: 'activemq_alert_threshold{broker="b",threshold="max_age_seconds"}', values: 420x40}
      - {series: 'activemq_queue_messages{broker="b",destination="batch"}', values: 9000-10x40}
      - {series: 'activemq_queue_acknowledged_total{broker="b",destination="batch"}', values: 0+10x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="batch"}', values: 0+60x40}
      - {series: 'activemq_destination_owner{broker="b",destination="batch",owner="reports"}', values: 1x40}
    promql_expr_test:
      - expr: count by (destination, owner) (ALERTS{alertname="ActiveMQMessagesTooOld",alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{destination="batch",owner="reports"}', value: 1}]

  - name: one stuck consumer beside flowing traffic; all hung is another alert
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x40}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 5x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="orders"}', values: 5x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="orders"}', values: 0+50x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="orders"}', values: 0x40}
      - {series: 'activemq_queue_stuck_consumer_age_seconds{broker="b",destination="orders"}', values: 0x4 0+60x35}
      - {series: 'activemq_queue_messages{broker="b",destination="hung"}', values: 5x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="hung"}', values: 5x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="hung"}', values: 0+50x5 250x35}
      - {series: 'activemq_queue_expired_total{broker="b",destination="hung"}', values: 0x40}
      - {series: 'activemq_queue_stuck_consumer_age_seconds{broker="b",destination="hung"}', values: 0x4 0+60x35}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQConsumerStuck",alertstate="firing"}[15m])
        eval_time: 15m
        exp_samples: []
      - expr: count by (destination) (max_over_time(ALERTS{alertname="ActiveMQConsumerStuck",alertstate="firing"}[25m]))
        eval_time: 25m
        exp_samples: [{labels: '{destination="orders"}', value: 1}]
      - expr: count by (destination) (ALERTS{alertname="ActiveMQMessagesTooOld",alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{destination="orders"}', value: 1}, {labels: '{destination="hung"}', value: 1}]

  - name: a page outlasts ten blind minutes, and ends when the queue is seen to be well
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x24 0x4 stale _x4 1x10}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 3x24 stale _x9 3x2 0x7}
      - {series: 'activemq_destination_critical{broker="b",destination="orders"}', values: 1x24 stale _x9 1x10}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="orders"}', values: 0+60x24 stale _x9 2100+60x2 stale}
    promql_expr_test:
      - expr: count_over_time(count(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})[899s:1m])
        eval_time: 37m
        exp_samples: [{labels: '{}', value: 15}]
      - expr: ALERTS{alertname="ActiveMQCriticalQueueFailing"}
        eval_time: 40m
        exp_samples: []

  - name: dead letters reach each source's owner, unless they are expiry that was allowed for
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x40}
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: 1x40}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="DLQ"}', values: 0+3x40}
      - {series: 'activemq_destination_owner{broker="b",destination="DLQ",owner="platform"}', values: 1x40}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="orders"}', values: 0+1x40}
      - {series: 'activemq_queue_dead_letter_route_info{broker="b",destination="orders",dlq="DLQ"}', values: 1x40}
      - {series: 'activemq_destination_owner{broker="b",destination="orders",owner="shop"}', values: 1x40}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="stray"}', values: 0+1x40}
      - {series: 'activemq_queue_dead_letter_route_info{broker="b",destination="stray",dlq="DLQ"}', values: 1x40}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="replies"}', values: 0+1x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="replies"}', values: 0+1x40}
      - {series: 'activemq_queue_dead_letter_route_info{broker="b",destination="replies",dlq="DLQ"}', values: 1x40}
      - {series: 'activemq_destination_owner{broker="b",destination="replies",owner="web"}', values: 1x40}
      - {series: 'activemq_destination_threshold{broker="b",destination="replies",threshold="expired_per_second"}', values: 5x40}
    promql_expr_test:
      - expr: count by (destination, owner) (ALERTS{alertname="ActiveMQDLQGrowing",alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{destination="DLQ",owner="shop"}', value: 1}
          - {labels: '{destination="DLQ",owner="platform"}', value: 1}

  - name: scrapes that often fail, of a broker, a collector or the exporter; one outage is not that
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="often",instance="a"}', values: 1x3 0 1x3 0 1x3 0 1x20}
      - {series: 'activemq_up{broker="once",instance="a"}', values: 1x3 0x9 1x20}
      - {series: 'activemq_up{broker="part",instance="a"}', values: 1x35}
      - {series: 'activemq_scrape_collector_success{broker="part",instance="a",collector="jvm"}', values: 1x3 0 1x3 0 1x3 0 1x20}
      - {series: 'activemq_up{broker="behind",instance="b"}', values: 1x3 stale 1x3 stale 1x3 stale 1x20}
      - {series: 'up{instance="b"}', values: 1x3 0 1x3 0 1x3 0 1x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQScrapesFailing",alertstate="firing"}[13m])
        eval_time: 13m
        exp_samples: []
      - expr: count by (broker) (ALERTS{alertname="ActiveMQScrapesFailing",alertstate="firing"})
        eval_time: 17m
        exp_samples:
          - {labels: '{broker="often"}', value: 1}
          - {labels: '{broker="part"}', value: 1}
          - {labels: '{broker="behind"}', value: 1}

  - name: a collector that fails holds no symptom of a queue that can be seen
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x99}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="consumers"}', values: 1x4 0x30}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="topics"}', values: 1x4 0x30}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="ticks"}', values: 5x30}
      - {series: 'activemq_address_full{broker="b",destination="ticks",policy="drop"}', values: _x7 1 stale}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQAddressFull",alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []

  - name: scheduled messages excuse neither a backlog nor a delayed retry, and a ring queue heeds its threshold
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x99}
      - {series: 'activemq_destination_critical{broker="b",destination="outrun"}', values: 1x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="outrun"}', values: 0+60x40}
      - {series: 'activemq_destination_critical{broker="b",destination="retried"}', values: 1x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="retried"}', values: 0+60x40}
      - {series: 'activemq_destination_critical{broker="b",destination="ring"}', values: 1x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="ring"}', values: 0+60x40}
      - {series: 'activemq_queue_messages{broker="b",destination="outrun"}', values: 100+100x40}
      - {series: 'activemq_queue_scheduled_messages{broker="b",destination="outrun"}', values: 1x40}
      - {series: 'activemq_queue_acknowledged_total{broker="b",destination="outrun"}', values: 0+10x40}
      - {series: 'activemq_queue_messages{broker="b",destination="retried"}', values: 1x40}
      - {series: 'activemq_queue_scheduled_messages{broker="b",destination="retried"}', values: 1x40}
      - {series: 'activemq_queue_acknowledge_attempts_total{broker="b",destination="retried"}', values: 0+1x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="retried"}', values: 0x40}
      - {series: 'activemq_queue_messages{broker="b",destination="ring"}', values: 20x40}
      - {series: 'activemq_queue_replaced_total{broker="b",destination="ring"}', values: 0x40}
      - {series: 'activemq_destination_threshold{broker="b",destination="ring",threshold="max_age_seconds"}', values: 120x40}
    promql_expr_test:
      - expr: count by (destination) (ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{destination="outrun"}', value: 1}, {labels: '{destination="retried"}', value: 1}, {labels: '{destination="ring"}', value: 1}]

  - name: a backlog that grows in bursts is one page
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x99}
      - {series: 'activemq_destination_critical{broker="b",destination="orders"}', values: 1x80}
      - {series: 'activemq_queue_messages{broker="b",destination="orders"}', values: 1000-60x9 1400-60x9 1800-60x9 2200-60x9 2600-60x9 3000-60x9 3400-60x9 3800-60x9}
      - {series: 'activemq_queue_acknowledged_total{broker="b",destination="orders"}', values: 0+60x80}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="orders"}', values: 0+30x80}
    promql_expr_test:
      - expr: count_over_time(count(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})[2399s:1m])
        eval_time: 75m
        exp_samples: [{labels: '{}', value: 40}]

  - name: long jobs are quiet, also when a gap hides a completion or stall_seconds allows for them
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x99}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="queues"}', values: 1x6 0x2 1x30}
      - {series: 'activemq_destination_critical{broker="b",destination="eight"}', values: 1x6 stale _x2 1x30}
      - {series: 'activemq_queue_messages{broker="b",destination="eight"}', values: 1x6 stale _x2 1x30}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="eight"}', values: 1x6 stale _x2 1x30}
      - {series: 'activemq_queue_expired_total{broker="b",destination="eight"}', values: 0x6 stale _x2 0x30}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="eight"}', values: 0x6 stale _x2 1x5 2x7 3x7 4x7}
      - {series: 'activemq_destination_critical{broker="b",destination="twenty"}', values: 1x40}
      - {series: 'activemq_destination_threshold{broker="b",destination="twenty",threshold="stall_seconds"}', values: 1800x40}
      - {series: 'activemq_queue_messages{broker="b",destination="twenty"}', values: 1x40}
      - {series: 'activemq_queue_inflight_messages{broker="b",destination="twenty"}', values: 1x40}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="twenty"}', values: 0+60x19 0+60x19}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="twenty"}', values: 0x19 1x19}
      - {series: 'activemq_queue_expired_total{broker="b",destination="twenty"}', values: 0x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"}[35m])
        eval_time: 35m
        exp_samples: []

  - name: allowed expiry does not hide other dead letters
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x99}
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: 1x20}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="DLQ"}', values: 0+101x20}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="replies"}', values: 0+1x20}
      - {series: 'activemq_queue_expired_total{broker="b",destination="replies"}', values: 0+1x20}
      - {series: 'activemq_queue_dead_letter_route_info{broker="b",destination="replies",dlq="DLQ"}', values: 1x20}
      - {series: 'activemq_destination_threshold{broker="b",destination="replies",threshold="expired_per_second"}', values: 5x20}
    promql_expr_test:
      - expr: count by (destination) (ALERTS{alertname="ActiveMQDLQGrowing",alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{destination="DLQ"}', value: 1}]

  - name: a quiet critical queue loses all it gets to expiry
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x40}
      - {series: 'activemq_queue_messages{broker="b",destination="quiet"}', values: 0x40}
      - {series: 'activemq_destination_critical{broker="b",destination="quiet"}', values: 1x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="quiet"}', values: 0x5 1x10 2x10}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="quiet"}', values: 0x5 1x10 2x10}
      - {series: 'activemq_queue_messages{broker="b",destination="busy"}', values: 0x40}
      - {series: 'activemq_destination_critical{broker="b",destination="busy"}', values: 1x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="busy"}', values: 0x5 1x10 2x10}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="busy"}', values: 0+60x40}
      - {series: 'activemq_queue_messages{broker="b",destination="replies"}', values: 0x40}
      - {series: 'activemq_destination_critical{broker="b",destination="replies"}', values: 1x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="replies"}', values: 0x5 1x10 2x10}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="replies"}', values: 0x5 1x10 2x10}
      - {series: 'activemq_destination_threshold{broker="b",destination="replies",threshold="expired_per_second"}', values: 100x40}
    promql_expr_test:
      - expr: count by (destination) (ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{destination="quiet"}', value: 1}]
      - expr: max_over_time(ALERTS{alertname="ActiveMQMessagesExpiring",alertstate="firing"}[12m])
        eval_time: 12m
        exp_samples: []

  - name: a delayed message waits from when it is due
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x60}
      - {series: 'activemq_queue_messages{broker="b",destination="later"}', values: 1x60}
      - {series: 'activemq_queue_scheduled_messages{broker="b",destination="later"}', values: 1x25 0x34}
      - {series: 'activemq_queue_oldest_message_age_seconds{broker="b",destination="later"}', values: 0+60x60}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQMessagesTooOld",alertstate="firing"}[40m])
        eval_time: 40m
        exp_samples: []
      - expr: count by (destination) (ALERTS{alertname="ActiveMQMessagesTooOld",alertstate="firing"})
        eval_time: 45m
        exp_samples: [{labels: '{destination="later"}', value: 1}]

  - name: on Artemis, expiry by design excuses no dead letter
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x40}
      - {series: 'activemq_queue_messages{broker="b",destination="replies"}', values: 0x40}
      - {series: 'activemq_destination_threshold{broker="b",destination="replies",threshold="expired_per_second"}', values: 100x40}
      - {series: 'activemq_queue_expired_total{broker="b",destination="replies"}', values: 0+20x40}
      - {series: 'activemq_queue_killed_total{broker="b",destination="replies"}', values: 0+10x40}
      - {series: 'activemq_queue_dead_lettered_total{broker="b",destination="replies"}', values: 0+10x40}
      - {series: 'activemq_queue_dequeued_total{broker="b",destination="replies"}', values: 0+30x40}
      - {series: 'activemq_queue_dlq{broker="b",destination="DLQ"}', values: 1x40}
      - {series: 'activemq_queue_enqueued_total{broker="b",destination="DLQ"}', values: 0+10x40}
    promql_expr_test:
      - expr: count by (destination) (ALERTS{alertname="ActiveMQDeadLetterRatioHigh",alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{destination="replies"}', value: 1}]
