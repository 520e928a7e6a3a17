# The hold. tests/symptoms plays whole incidents to the exporter's judge and to these rules.
rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
group_eval_order: [activemq-thresholds, activemq-symptoms, activemq-many-queues]
tests:
  - name: a page lasts for as long as its symptom, and one evaluation more
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a"}', values: 1x30}
      - {series: 'activemq_broker_judged{job="j",instance="a",broker="b",member="m"}', values: 1x30}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 0 1x4 stale}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 0x5 stale}
      - {series: 'activemq_symptom_unresolved{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: _ 1x4 stale}
    promql_expr_test:
      - expr: sum by (instance) (count_over_time(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"}[1h]))
        eval_time: 30m
        exp_samples: [{labels: '{instance="a"}', value: 6}]

  - name: a reload that changes a destination's labels leaves one page
    interval: 1m
    input_series:
      - {series: 'activemq_broker_judged{job="j",instance="a",broker="b",member="m"}', values: 1x30}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing",tier="old"}', values: 1x4 stale}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing",tier="old"}', values: 0x4 stale}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing",tier="new"}', values: _x5 1x25}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing",tier="new"}', values: _x5 0x25}
      - {series: 'activemq_symptom_unresolved{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x30}
    promql_expr_test:
      - expr: count by (tier) (ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})
        eval_time: 8m
        exp_samples: [{labels: '{tier="new"}', value: 1}]

  - name: an unresolved symptom starts no page
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a"}', values: 1x30}
      - {series: 'activemq_broker_judged{job="j",instance="a",broker="b",member="m"}', values: 0x30}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 0x30}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 0x30}
      - {series: 'activemq_symptom_unresolved{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x30}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"}[1h])
        eval_time: 30m
        exp_samples: []

  - name: a page outlasts 30 minutes without the exporter, and its start
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a"}', values: 1x4 0x29 1x22}
      - {series: 'activemq_broker_judged{job="j",instance="a",broker="b",member="m"}', values: 1x4 stale _x29 0 0 1x20}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 0x4 stale}
      - {series: 'activemq_symptom_unresolved{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale _x29 1x4 stale}
    promql_expr_test:
      - expr: sum by (instance) (count_over_time(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"}[1h]))
        eval_time: 55m
        exp_samples: [{labels: '{instance="a"}', value: 41}]

  - name: a new exporter ends a page as soon as it can tell
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a"}', values: 1x30}
      - {series: 'activemq_broker_judged{job="j",instance="a",broker="b",member="m"}', values: 1x4 0 0 1x20}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 0x4 stale}
      - {series: 'activemq_symptom_unresolved{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale}
    promql_expr_test:
      - expr: sum by (instance) (count_over_time(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"}[1h]))
        eval_time: 25m
        exp_samples: [{labels: '{instance="a"}', value: 8}]

  - name: a pod that is replaced pages once, until its successor sees the cure
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a"}', values: 1x4 stale}
      - {series: 'activemq_broker_judged{job="j",instance="a",broker="b",member="m"}', values: 1x4 stale}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 0x4 stale}
      - {series: 'activemq_symptom_unresolved{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale}
      - {series: 'up{job="j",instance="b"}', values: _x8 1x32}
      - {series: 'activemq_broker_judged{job="j",instance="b",broker="b",member="m"}', values: _x8 0 0 1x30}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="b",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: _x12 1x9 stale}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="b",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: _x12 0x9 stale}
      - {series: 'activemq_symptom_unresolved{job="j",instance="b",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: _x10 1x11 stale}
    promql_expr_test:
      - expr: sum by (instance) (count_over_time(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"}[1h]))
        eval_time: 35m
        exp_samples: [{labels: '{instance="a"}', value: 23}]

  - name: a page ends a quarter of an hour after its broker has left
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a"}', values: 1x4 stale}
      - {series: 'activemq_broker_judged{job="j",instance="a",broker="b",member="m"}', values: 1x4 stale}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 0x4 stale}
      - {series: 'activemq_symptom_unresolved{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale}
    promql_expr_test:
      - expr: count(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})
        eval_time: 18m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: count(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"})
        eval_time: 21m
        exp_samples: []

  - name: a broker of the same name in another namespace holds nothing
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a"}', values: 1x30}
      - {series: 'activemq_broker_judged{job="j",instance="a",broker="b",member="m"}', values: 1x30}
      - {series: 'activemq_destination_paging_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale}
      - {series: 'activemq_destination_paging_limit_symptoms{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 0x4 stale}
      - {series: 'activemq_symptom_unresolved{job="j",instance="a",broker="b",member="m",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x4 stale}
      - {series: 'up{job="j",instance="b",namespace="other"}', values: 1x30}
      - {series: 'activemq_broker_judged{job="j",instance="b",broker="b",member="m",namespace="other"}', values: 0x30}
      - {series: 'activemq_symptom_unresolved{job="j",instance="b",broker="b",member="m",namespace="other",destination="q",alert="ActiveMQCriticalQueueFailing"}', values: 1x30}
    promql_expr_test:
      - expr: sum by (instance) (count_over_time(ALERTS{alertname="ActiveMQCriticalQueueFailing",alertstate="firing"}[1h]))
        eval_time: 30m
        exp_samples: [{labels: '{instance="a"}', value: 6}]

  - name: two failing queues are not many, and three are
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x30}
      - {series: 'activemq_broker_judged{broker="b",member="m"}', values: 1x30}
      - {series: 'activemq_symptom_unresolved{broker="b",member="m",destination="a",alert="ActiveMQMessagesTooOld"}', values: 1x30}
      - {series: 'activemq_symptom_unresolved{broker="b",member="m",destination="b",alert="ActiveMQMessagesTooOld"}', values: 1x30}
      - {series: 'activemq_symptom_unresolved{broker="b",member="m",destination="c",alert="ActiveMQMessagesTooOld"}', values: _x10 1x20}
      - {series: 'activemq_queue_waiting_seconds{broker="b",member="m",destination="a",alert="ActiveMQMessagesTooOld"}', values: 901x30}
      - {series: 'activemq_queue_waiting_limit_seconds{broker="b",member="m",destination="a",alert="ActiveMQMessagesTooOld"}', values: 900x30}
      - {series: 'activemq_queue_waiting_seconds{broker="b",member="m",destination="b",alert="ActiveMQMessagesTooOld"}', values: 901x30}
      - {series: 'activemq_queue_waiting_limit_seconds{broker="b",member="m",destination="b",alert="ActiveMQMessagesTooOld"}', values: 900x30}
      - {series: 'activemq_queue_waiting_seconds{broker="b",member="m",destination="c",tier="gold",alert="ActiveMQMessagesTooOld"}', values: 0x9 901x20}
      - {series: 'activemq_queue_waiting_limit_seconds{broker="b",member="m",destination="c",tier="gold",alert="ActiveMQMessagesTooOld"}', values: 900x30}
    promql_expr_test:
      - expr: count(ALERTS{alertname="ActiveMQManyQueuesFailing",alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQManyQueuesFailing",alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]

  - name: recorded series for dashboards
    interval: 1m
    input_series:
      - {series: 'activemq_queue_dequeued_total{destination="q"}', values: 0+600x20}
      - {series: 'activemq_queue_expired_total{destination="q"}', values: 0+60x20}
      - {series: 'activemq_queue_dead_lettered_total{destination="q"}', values: 0+120x20}
      - {series: 'activemq_queue_dispatched_total{destination="q"}', values: 0+600x20}
      - {series: 'activemq_queue_dispatched_total{destination="loop"}', values: 0+60x20}
      - {series: 'activemq_queue_recent_redispatches{destination="loop"}', values: 300x20}
      - {series: 'activemq_queue_recent_dead_letters{destination="DLQ"}', values: 1200x20}
      - {series: 'activemq_queue_lost_total{destination="new",reason="failed"}', values: _x15 7x5}
      - {series: 'activemq_queue_lost_total{destination="old",reason="failed"}', values: _x15 9x5}
      - {series: 'activemq_destination_lost_messages{destination="new",member="m"}', values: _x15 7x5}
      - {series: 'activemq_queue_waiting_seconds{destination="q",member="m",owner="o"}', values: 42x20}
      - {series: 'activemq_queue_messages{destination="q"}', values: 1x30}
    promql_expr_test:
      - expr: round(activemq:queue_completion:rate5m)
        eval_time: 20m
        exp_samples: [{labels: '{destination="q"}', value: 8}]
      - expr: activemq:queue_redelivery:rate5m + 0
        eval_time: 20m
        exp_samples: [{labels: '{destination="q"}', value: 0}, {labels: '{destination="loop"}', value: 1}]
      - expr: activemq:queue_dlq_growth:rate10m + 0
        eval_time: 20m
        exp_samples: [{labels: '{destination="DLQ"}', value: 2}]
      - expr: activemq:lost:increase10m + 0
        eval_time: 20m
        exp_samples: [{labels: '{destination="new",reason="failed"}', value: 7}]
      - expr: activemq:queue_waiting:seconds + 0
        eval_time: 20m
        exp_samples: [{labels: '{destination="q"}', value: 42}]
