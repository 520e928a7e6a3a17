rule_files: ["../*.rules.yml"]
evaluation_interval: 1m
tests:
  - name: a short restart is quiet and an outage pages
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1 1 0 1 1 1 0x10}
      - {series: 'activemq_scrape_error{broker="b",reason="timeout"}', values: _x6 1x10}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQBrokerDown",alertstate="firing"}[7m])
        eval_time: 7m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQBrokerDown",alertstate="firing"})
        eval_time: 9m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a shutdown is quiet, and a connector that stays stopped pages through failed reads
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1 1 0x3 1x5 0 1x9}
      - {series: 'activemq_broker_not_serving{broker="b",reason="connectors stopped"}', values: 0 1 stale _ _ _ 0 1x3 stale _ 1x3 0x4}
      - {series: 'activemq_connector_stopped{broker="b",connector="openwire"}', values: 0 1 0x4 1x9 0x4}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQBrokerNotServing",alertstate="firing"}[8m])
        eval_time: 8m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQBrokerNotServing",alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: count(ALERTS{alertname="ActiveMQBrokerNotServing",alertstate="firing"})
        eval_time: 18m
        exp_samples: []

  - name: a standby outside any group
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 1x150}
      - {series: 'activemq_broker_active{broker="b"}', values: 0x30}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQBrokerNotActive",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQBrokerNotActive",alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a cold standby is healthy until the active member goes too
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="a"}', values: 1x19 0x20}
      - {series: 'activemq_broker_ha_info{broker="a",ha_group="pair",member="a"}', values: 1x40}
      - {series: 'activemq_broker_active{broker="a"}', values: 1x19 stale}
      - {series: 'activemq_up{broker="b"}', values: 0x40}
      - {series: 'activemq_broker_ha_info{broker="b",ha_group="pair",member="b"}', values: 1x40}
      - {series: 'activemq_scrape_error{broker="b",reason="connection_refused"}', values: 1x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQNoActiveBroker",alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []
      - expr: count by (ha_group) (ALERTS{alertname="ActiveMQNoActiveBroker",alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{ha_group="pair"}', value: 1}]
      - expr: max_over_time(ALERTS{alertname="ActiveMQBrokerDown",alertstate="firing"}[40m])
        eval_time: 40m
        exp_samples: []
      - expr: max_over_time(ALERTS{alertname="ActiveMQStandbyUnreadable",alertstate="firing"}[40m])
        eval_time: 40m
        exp_samples: []

  - name: sidecars that both read localhost are two members
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="localhost:8161",pod="mq-0"}', values: 1x40}
      - {series: 'activemq_broker_ha_info{broker="localhost:8161",ha_group="pair",member="localhost:8161mq-0",pod="mq-0"}', values: 1x40}
      - {series: 'activemq_broker_active{broker="localhost:8161",pod="mq-0"}', values: 1x40}
      - {series: 'activemq_up{broker="localhost:8161",pod="mq-1"}', values: 1x40}
      - {series: 'activemq_broker_ha_info{broker="localhost:8161",ha_group="pair",member="localhost:8161mq-1",pod="mq-1"}', values: 1x40}
      - {series: 'activemq_broker_active{broker="localhost:8161",pod="mq-1"}', values: 0x19 1x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQMultipleActiveBrokers",alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []
      - expr: count by (ha_group) (ALERTS{alertname="ActiveMQMultipleActiveBrokers",alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{ha_group="pair"}', value: 1}]
      - expr: max_over_time(ALERTS{alertname="ActiveMQBrokerNotActive",alertstate="firing"}[40m])
        eval_time: 40m
        exp_samples: []

  - name: groups of one name in two namespaces are two groups
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="a",namespace="test"}', values: 1x40}
      - {series: 'activemq_broker_ha_info{broker="a",ha_group="pair",member="a",namespace="test"}', values: 1x40}
      - {series: 'activemq_broker_active{broker="a",namespace="test"}', values: 1x40}
      - {series: 'activemq_up{broker="b",namespace="live"}', values: 1x40}
      - {series: 'activemq_broker_ha_info{broker="b",ha_group="pair",member="b",namespace="live"}', values: 1x40}
      - {series: 'activemq_broker_active{broker="b",namespace="live"}', values: 1x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQMultipleActiveBrokers",alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []

  - name: a standby that refuses the login
    interval: 1m
    input_series:
      - {series: 'activemq_up{broker="b"}', values: 0x40}
      - {series: 'activemq_broker_ha_info{broker="b",ha_group="pair",member="b"}', values: 1x40}
      - {series: 'activemq_scrape_error{broker="b",reason="unauthorized"}', values: 1x40}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQStandbyUnreadable",alertstate="firing"}[9m])
        eval_time: 9m
        exp_samples: []
      - expr: count(ALERTS{alertname="ActiveMQStandbyUnreadable",alertstate="firing"})
        eval_time: 11m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a link that is cut and one that loses one of two peers
    interval: 1m
    input_series:
      - {series: 'activemq_link_up{broker="b",kind="bridge",link="cut"}', values: 1x9 0x20}
      - {series: 'activemq_link_peers{broker="b",kind="bridge",link="cut"}', values: 1x9 0x20}
      - {series: 'activemq_link_up{broker="b",kind="bridge",link="half"}', values: 1x30}
      - {series: 'activemq_link_peers{broker="b",kind="bridge",link="half"}', values: 2x9 1x20}
      - {series: 'activemq_link_up{broker="b",kind="bridge",link="blip"}', values: 1x9 0 0 1x20}
      - {series: 'activemq_link_peers{broker="b",kind="bridge",link="blip"}', values: 1x9 0 0 1x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQLinkDown",alertstate="firing"}[14m])
        eval_time: 14m
        exp_samples: []
      - expr: count by (link) (ALERTS{alertname="ActiveMQLinkDown",alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{link="cut"}', value: 1}, {labels: '{link="half"}', value: 1}]

  - name: a peer that stays away stays alerted, and one that only passed through is forgotten
    interval: 1m
    input_series:
      - {series: 'activemq_link_peers{broker="b",kind="cluster",link="lost"}', values: 2x39 1x90}
      - {series: 'activemq_link_peers{broker="b",kind="cluster",link="upgraded"}', values: 2x29 3x9 2x90}
    promql_expr_test:
      - expr: count by (link) (ALERTS{alertname="ActiveMQLinkDown",alertstate="firing"})
        eval_time: 125m
        exp_samples: [{labels: '{link="lost"}', value: 1}]

  - name: a link breaks once, and later again and again
    interval: 1m
    input_series:
      - {series: 'activemq_link_errors_total{broker="b",kind="network_connector",link="l"}', values: 0x4 1x19 1+1x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQLinkFailing",alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []
      - expr: count by (broker) (ALERTS{alertname="ActiveMQLinkFailing",alertstate="firing"})
        eval_time: 35m
        exp_samples: [{labels: '{broker="b"}', value: 1}]

  - name: a replica restarts, and later dies
    interval: 1m
    input_series:
      - {series: 'activemq_broker_replica_in_sync{broker="b"}', values: 1x4 0 0 1x4 0x20}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertname="ActiveMQReplicaNotInSync",alertstate="firing"}[16m])
        eval_time: 16m
        exp_samples: []
      - expr: count by (broker) (ALERTS{alertname="ActiveMQReplicaNotInSync",alertstate="firing"})
        eval_time: 19m
        exp_samples: [{labels: '{broker="b"}', value: 1}]
