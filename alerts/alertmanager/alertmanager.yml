# Critical alerts and warnings go to Slack, and critical ones to PagerDuty as well. Info only shows
# on dashboards. Replace the receivers with your own, and keep the routes and inhibitions.
templates:
  - activemq.tmpl

route:
  receiver: nobody
  # Alerts of one kind on one broker share a message, so that a flood stays readable. Sidecars all
  # call their broker localhost:8161, so the target's labels tell them apart.
  group_by: [cluster, namespace, pod, instance, broker, ha_group, alertname]
  routes:
    # Without PagerDuty's key this route only logs errors, and you can delete it.
    - matchers: [alertname =~ "ActiveMQ.*", severity = critical]
      receiver: activemq-page
      continue: true
      # An incident for each queue, or one that fails later would join an acknowledged incident.
      group_by: [cluster, namespace, pod, instance, broker, ha_group, owner, destination, client_id, subscription]
      group_wait: 10s
      group_interval: 10s
      repeat_interval: 4h
      # To give an `owner` a pager of their own:
      # routes: [{matchers: [owner = payments], receiver: payments-page}]

    - matchers: [alertname =~ "ActiveMQ.*", severity = critical]
      receiver: activemq-ticket
      group_wait: 10s
      group_interval: 30s
      repeat_interval: 4h
      # To give an `owner` a channel of their own, both here and in the next route:
      # routes: [{matchers: [owner = payments], receiver: payments-ticket}]

    - matchers: [alertname =~ "ActiveMQ.*", severity = warning]
      receiver: activemq-ticket
      group_wait: 15s
      group_interval: 30s
      repeat_interval: 24h
      # routes: [{matchers: [owner = payments], receiver: payments-ticket}]

# An alert gives way only to one that has the same owner and is at least as severe. That one goes
# to all the same receivers, so a receiver that cannot be reached silences no other.
# An alert about a destination gives way only to another about the same destination, or while its
# broker cannot be read. Anything wider would leave a failing queue in no notification.
inhibit_rules:
  - source_matchers: [alertname = ActiveMQBrokerDown]
    target_matchers: [alertname =~ "ActiveMQ.*", alertname !~ "ActiveMQ(BrokerDown|BrokerNotServing)"]
    equal: &broker [cluster, namespace, pod, instance, broker, owner]
  - source_matchers: [alertname = ActiveMQNoActiveBroker]
    target_matchers: [alertname = ActiveMQStandbyUnreadable]
    equal: [cluster, namespace, ha_group, owner]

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
  - source_matchers: [alertname = ActiveMQHeapFull]
    target_matchers: [alertname =~ "ActiveMQ(HeapPressure|CollectorFailing)"]
    equal: *broker
  - source_matchers: [alertname = ActiveMQLinkDown]
    target_matchers: [alertname = ActiveMQLinkFailing]
    equal: [cluster, namespace, pod, instance, broker, owner, link]
  - source_matchers: [alertname = ActiveMQProducersBlocked]
    target_matchers: [alertname = ActiveMQMemoryFull]
    equal: *broker

  - source_matchers: [alertname =~ "ActiveMQ(CriticalQueueFailing|AddressFull|ProducersBlocked)"]
    target_matchers: [alertname =~ "ActiveMQ.*", severity != critical]
    equal: &destination [cluster, namespace, pod, instance, broker, owner, destination, client_id, subscription]
  - source_matchers: [alertname = ActiveMQRedeliveryDivergence]
    target_matchers: [alertname =~ "ActiveMQ(ConsumersStalled|DeadLetterRatioHigh|MessagesTooOld)"]
    equal: *destination
  - source_matchers: [alertname =~ "ActiveMQ(ConsumersStalled|ConsumerStuck|ConsumersStarved)"]
    target_matchers: [alertname = ActiveMQMessagesTooOld]
    equal: *destination
  - source_matchers: [alertname =~ "ActiveMQ(MessagesTooOld|TooFewConsumers)"]
    target_matchers: [alertname = ActiveMQBacklogWithoutConsumers]
    equal: *destination

receivers:
  - name: nobody
  - name: activemq-page
    pagerduty_configs:
      - &pagerduty
        routing_key_file: /etc/alertmanager/secrets/pagerduty-key
        description: '{{ template "activemq.title" . }}'
        details:
          firing: '{{ template "activemq.text" . }}'
          resolved: '{{ .Alerts.Resolved | len }}'
  - name: activemq-ticket
    slack_configs:
      - &slack
        api_url_file: /etc/alertmanager/secrets/slack-url
        pretext: '{{ if and .Alerts.Firing (eq .CommonLabels.severity "critical") }}Critical{{ end }}'
        color: '{{ if not .Alerts.Firing }}good{{ else if eq .CommonLabels.severity "critical" }}danger{{ else }}warning{{ end }}'
        title: '{{ template "activemq.slack_title" . }}'
        fallback: '{{ template "activemq.slack_title" . }}'
        text: '{{ template "activemq.slack_text" . }}'
        # Not the text, where * and _ are part of names.
        mrkdwn_in: [pretext]
        send_resolved: true
  # These two get nothing until a route names them.
  - name: payments-page
    pagerduty_configs:
      - <<: *pagerduty
        routing_key_file: /etc/alertmanager/secrets/payments-pagerduty-key
  - name: payments-ticket
    slack_configs:
      - <<: *slack
        api_url_file: /etc/alertmanager/secrets/payments-slack-url
