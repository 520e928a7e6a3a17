# An example: critical pages, warning makes a ticket, info only shows on dashboards.
# Replace the receivers with your own, and keep the routes and inhibitions.
templates:
  - activemq.tmpl

route:
  receiver: nobody
  # Sidecars all call their broker localhost:8161, so the target's labels tell them apart.
  group_by: [cluster, namespace, pod, instance, broker, ha_group, owner]
  routes:
    - matchers: [alertname =~ "ActiveMQ.*", severity = critical]
      receiver: activemq-page
      # A page for each queue, or one that fails later would repeat the pages of the others.
      group_by: [cluster, namespace, pod, instance, broker, ha_group, owner, destination]
      group_wait: 30s
      group_interval: 5m
      repeat_interval: 4h
      # One route for each `owner` in the exporter's `destinations`. The rest stay with this one.
      routes:
        - matchers: [owner = payments]
          receiver: payments-page
    - matchers: [alertname =~ "ActiveMQ.*", severity = warning]
      receiver: activemq-ticket
      # Long enough for the alert that explains this one to arrive and inhibit it.
      group_wait: 3m
      group_interval: 15m
      repeat_interval: 24h
      routes:
        - matchers: [owner = payments]
          receiver: payments-ticket

# An alert about a destination gives way only to another about the same destination, or while its
# broker cannot be read. Anything wider would leave a failing queue in no notification.
inhibit_rules:
  - source_matchers: [alertname = ActiveMQBrokerDown]
    target_matchers: [alertname =~ "ActiveMQ.*", alertname != ActiveMQBrokerDown]
    equal: &broker [cluster, namespace, pod, instance, broker]
  - source_matchers: [alertname = ActiveMQNoActiveBroker]
    target_matchers: [alertname = ActiveMQStandbyUnreadable]
    equal: [cluster, namespace, ha_group]

  - source_matchers: [alertname = ActiveMQTempStoreFull]
    target_matchers:
      - alertname =~ "ActiveMQ(TempStoreHigh|TempStoreFillingUp|StorageGrowthAbnormal|MemoryFull)"
    equal: *broker
  - source_matchers: [alertname = ActiveMQStoreFull]
    target_matchers:
      - alertname =~ "ActiveMQ(StoreHigh|StoreFillingUp|DiskFillingUp|StorageGrowthAbnormal)"
    equal: *broker
  - source_matchers: [alertname = ActiveMQSchedulerStoreFull]
    target_matchers: [alertname = ActiveMQSchedulerStoreHigh]
    equal: *broker
  - source_matchers: [alertname = ActiveMQLinkDown]
    target_matchers: [alertname = ActiveMQLinkFailing]
    equal: [cluster, namespace, pod, instance, broker, link]
  - source_matchers: [alertname = ActiveMQProducersBlocked]
    target_matchers: [alertname = ActiveMQMemoryFull]
    equal: *broker

  - source_matchers: [alertname =~ "ActiveMQ(CriticalQueueFailing|AddressFull|ProducersBlocked)"]
    target_matchers: [alertname =~ "ActiveMQ.*", severity != critical]
    equal: &destination [cluster, namespace, pod, instance, broker, destination]
  - source_matchers: [alertname = ActiveMQRedeliveryDivergence]
    target_matchers: [alertname =~ "ActiveMQ(ConsumersStalled|DeadLetterRatioHigh|MessagesTooOld)"]
    equal: *destination
  - source_matchers: [alertname =~ "ActiveMQ(ConsumersStalled|ConsumerStuck|ConsumersStarved)"]
    target_matchers: [alertname = ActiveMQMessagesTooOld]
    equal: *destination
  - source_matchers: [alertname = ActiveMQMessagesTooOld]
    target_matchers: [alertname = ActiveMQBacklogWithoutConsumers]
    equal: *destination

receivers:
  - name: nobody
  - name: activemq-page
    pagerduty_configs:
      - routing_key_file: /etc/alertmanager/secrets/pagerduty-key
        description: '{{ template "activemq.title" . }}'
        details:
          firing: '{{ template "activemq.text" . }}'
  - name: activemq-ticket
    slack_configs:
      - api_url_file: /etc/alertmanager/secrets/slack-url
        title: '{{ template "activemq.title" . }}'
        text: '{{ template "activemq.slack_text" . }}'
        send_resolved: true
  - name: payments-page
    pagerduty_configs:
      - routing_key_file: /etc/alertmanager/secrets/payments-pagerduty-key
        description: '{{ template "activemq.title" . }}'
        details:
          firing: '{{ template "activemq.text" . }}'
  - name: payments-ticket
    slack_configs:
      - api_url_file: /etc/alertmanager/secrets/payments-slack-url
        title: '{{ template "activemq.title" . }}'
        text: '{{ template "activemq.slack_text" . }}'
        send_resolved: true
