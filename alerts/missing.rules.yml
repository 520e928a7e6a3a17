groups:
  # A target that leaves service discovery fails no scrape, so these rules remember it for a day.
  - name: activemq-missing
    interval: 1m
    rules:
      # Each broker that Prometheus still asks for. The value is 2 if it has critical destinations.
      # `workload` is its pod's name without the ending that a StatefulSet or a Deployment adds.
      - record: activemq:broker_scraped:info
        expr: |
          label_replace(
            2 * group without (destination) (last_over_time(activemq_destination_critical[2m]))
            or 1 + 0 * last_over_time(activemq_up[2m])
            or 1 + 0 * last_over_time(activemq_up[1h]) and on (job, instance) up == 0,
            "workload", "$1", "pod", "(.+?)(-[a-z0-9]{6,10}-[a-z0-9]{5}|-[a-z0-9]{5}|-[0-9]+)"
          )
          unless ignoring (workload) last_over_time(activemq_broker_listed[1h])

      - record: activemq:broker_scraped:count
        expr: count by (cluster, namespace, job, workload, broker) (activemq:broker_scraped:info)

      # A target that is still there has only had the broker taken out of its file. One that is
      # gone has been replaced if as many targets as before read one of its brokers, as when the
      # exporter's pod has come back under a new name.
      - record: activemq:broker_missing:info
        expr: |
          max_over_time(activemq:broker_scraped:info[1d])
          unless on (cluster, namespace, job, instance) (up or activemq:broker_scraped:info)
          unless on (cluster, namespace, job, instance) (
            max_over_time(activemq:broker_scraped:info[1d])
            and on (cluster, namespace, job, workload, broker) activemq:broker_scraped:count
              >= max_over_time(min_over_time(activemq:broker_scraped:count[10m])[1d:5m])
          )

      # The second part is a member of a failover group of which no member is left.
      - alert: ActiveMQBrokerMissing
        expr: |
          activemq:broker_missing:info == 2
          or activemq:broker_missing:info and ignoring (ha_group, member, workload) (
            last_over_time(activemq_broker_ha_info[25h])
            unless on (cluster, namespace, ha_group) last_over_time(activemq_broker_ha_info[2m])
          )
        for: 6m
        labels:
          severity: critical
        annotations:
          summary: A broker is no longer scraped.
          description: >-
            {{ $labels.broker }} has left Prometheus's targets, where it was {{ $labels.instance }}.
            It had critical destinations, or its whole failover group is gone.
          runbook_url: docs/runbooks/ActiveMQBrokerMissing.md

      - alert: ActiveMQBrokerMissing
        expr: |
          activemq:broker_missing:info == 1
          unless ignoring (ha_group, member, workload) (
            last_over_time(activemq_broker_ha_info[25h])
            unless on (cluster, namespace, ha_group) last_over_time(activemq_broker_ha_info[2m])
          )
        for: 6m
        labels:
          severity: warning
        annotations:
          summary: A broker is no longer scraped.
          description: >-
            {{ $labels.broker }} has left Prometheus's targets, where it was {{ $labels.instance }}.
          runbook_url: docs/runbooks/ActiveMQBrokerMissing.md
