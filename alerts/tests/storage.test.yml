rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
tests:
  - name: the temp store rises past a leftover journal file, past half, to full
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_broker_temp_usage_ratio{broker="b"}', values: 0.48x9 0.51x9 1 0.99 1 0.99 1}
      - {series: 'activemq_queue_spilled_bytes{broker="b",destination="ticks"}', values: 4e7x30}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQTempStoreHigh",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQTempStoreHigh",alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: max_over_time(ALERTS{alertname="ActiveMQTempStoreFull",alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQTempStoreFull",alertstate="firing"})
        eval_time: 23m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a threshold is overridden for one broker
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_broker_temp_usage_ratio{broker="b"}', values: 0.3x20}
      - {series: 'activemq_up{broker="strict"}', values: 1x20}
      - {series: 'activemq_broker_temp_usage_ratio{broker="strict"}', values: 0.3x20}
      - {series: 'activemq_alert_threshold{broker="strict",threshold="temp_high_ratio"}', values: 0.2x20}
    promql_expr_test:
      - expr: count by (broker) (ALERTS{alertname="ActiveMQTempStoreHigh",alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{broker="strict"}', value: 1}]

  - name: steady growth is predicted with the time left
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_broker_temp_usage_ratio{broker="b"}', values: 0+0.01x40}
      - {series: 'activemq_broker_store_usage_ratio{broker="b"}', values: 0+0.01x40}
      - {series: 'activemq_directory_filesystem_free_bytes{broker="b",store="temp"}', values: 1e11-1e9x40}
      - {series: 'activemq_directory_filesystem_free_bytes{broker="b",store="kahadb"}', values: 1e11-1e9x40}
    promql_expr_test:
      - expr: count(ALERTS{alertname="ActiveMQTempStoreFillingUp",alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: count(ALERTS{alertname="ActiveMQStoreFillingUp",alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: count(ALERTS{alertname="ActiveMQDiskFillingUp",alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: round(activemq:storage_time_to_full:seconds{store="temp"})
        eval_time: 40m
        exp_samples: [{labels: '{broker="b",store="temp"}', value: 3600}]

  - name: one step is no trend
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_broker_temp_usage_ratio{broker="b"}', values: 0x9 0.4x50}
      - {series: 'activemq_broker_store_usage_ratio{broker="b"}', values: 0x9 0.4x50}
      - {series: 'activemq_directory_filesystem_free_bytes{broker="b",store="temp"}', values: 1e11x9 5e10x50}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQTempStoreFillingUp",alertstate="firing"}[60m])
        eval_time: 60m
        exp_samples: []
      - expr: max_over_time(ALERTS{alertname="ActiveMQStoreFillingUp",alertstate="firing"}[60m])
        eval_time: 60m
        exp_samples: []
      - expr: max_over_time(ALERTS{alertname="ActiveMQDiskFillingUp",alertstate="firing"}[60m])
        eval_time: 60m
        exp_samples: []

  - name: the persistent store fills
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_broker_store_usage_ratio{broker="b"}', values: 0.79x9 0.9x19 1x5}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQStoreHigh",alertstate="firing"}[24m])
        eval_time: 24m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQStoreHigh",alertstate="firing"})
        eval_time: 26m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: max_over_time(ALERTS{alertname="ActiveMQStoreFull",alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQStoreFull",alertstate="firing"})
        eval_time: 32m
        exp_samples: [{labels: '{}', value: 1}]

  - name: memory at its limit is an incident on Classic only
    interval: 1m
    input_series:
      - {series: 'activemq_broker_memory_usage_ratio{broker="b"}', values: 0.7x9 1.02x10}
      - {series: 'activemq_broker_info{broker="b",flavor="classic",name="x",version="1"}', values: 1x20}
      - {series: 'activemq_broker_memory_usage_ratio{broker="pages"}', values: 1.02x20}
      - {series: 'activemq_broker_info{broker="pages",flavor="artemis",name="x",version="1"}', values: 1x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQMemoryFull",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count by (broker) (ALERTS{alertname="ActiveMQMemoryFull",alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{broker="b"}', value: 1}]

  - name: a heap that is too full to read, at first for a few minutes and then for long
    interval: 1m
    input_series:
      - {series: 'activemq_scrape_heap_pressure{broker="b"}', values: 0x4 1x7 0x6 1x3 _ 1x15}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQHeapFull",alertstate="firing"}[29m])
        eval_time: 29m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQHeapFull",alertstate="firing"})
        eval_time: 31m
        exp_samples: [{labels: '{}', value: 1}]

  - name: heap that collection does not free
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_jvm_heap_after_gc_bytes{broker="b"}', values: 30x19 95x20}
      - {series: 'activemq_jvm_heap_used_bytes{broker="b"}', values: 99x40}
      - {series: 'activemq_jvm_heap_max_bytes{broker="b"}', values: 100x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQHeapPressure",alertstate="firing"}[29m])
        eval_time: 29m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQHeapPressure",alertstate="firing"})
        eval_time: 31m
        exp_samples: [{labels: '{}', value: 1}]
