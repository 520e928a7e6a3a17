rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
tests:
  - name: the exporter is down under any job name, and other jobs are not ours
    interval: 1m
    input_series:
      - {series: 'up{job="amq-exporter",instance="a"}', values: 1x4 0x30}
      - {series: 'up{job="queues",instance="b"}', values: 1x4 0x30}
      - {series: 'activemq_up{job="queues",instance="b"}', values: 1x4 stale}
      - {series: 'up{job="node",instance="c"}', values: 0x35}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQExporterDown",alertstate="firing"}[9m])
        eval_time: 9m
        exp_samples: []
      - expr: count by (instance) (ALERTS{alertname="ActiveMQExporterDown",alertstate="firing"})
        eval_time: 11m
        exp_samples: [{labels: '{instance="a"}', value: 1}, {labels: '{instance="b"}', value: 1}]
      - expr: max_over_time(ALERTS{alertname="ActiveMQExporterAbsent",alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []

  - name: the target disappears
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x4 stale}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQExporterAbsent",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQExporterAbsent",alertstate="firing"})
        eval_time: 17m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a collector fails on a broker that is up
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="age"}', values: 1 0x30}
      - {series: 'activemq_scrape_collector_success{broker="b",collector="jvm"}', values: 1 0 0 1x30}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQCollectorFailing",alertstate="firing"}[15m])
        eval_time: 15m
        exp_samples: []
      - expr: count by (collector) (ALERTS{alertname="ActiveMQCollectorFailing",alertstate="firing"})
        eval_time: 17m
        exp_samples: [{labels: '{collector="age"}', value: 1}]

  - name: the cap is news and a filter is not
    interval: 1m
    input_series:
      - {series: 'activemq_destinations_omitted{broker="b",reason="cap"}', values: 0x4 7x30}
      - {series: 'activemq_destinations_omitted{broker="b",reason="filter"}', values: 9x35}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQDestinationsOmitted",alertstate="firing"}[19m])
        eval_time: 19m
        exp_samples: []
      - expr: count by (reason) (ALERTS{alertname="ActiveMQDestinationsOmitted",alertstate="firing"})
        eval_time: 21m
        exp_samples: [{labels: '{reason="cap"}', value: 1}]

  - name: a reload is refused
    interval: 1m
    input_series:
      - {series: 'amq_exporter_config_last_reload_successful{instance="a"}', values: 1x4 0x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQExporterReloadFailed",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQExporterReloadFailed",alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{}', value: 1}]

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
