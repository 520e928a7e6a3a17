groups:
  - name: activemq-availability
    rules:
      - alert: ActiveMQBrokerDown
        expr: |
          last_over_time(activemq_up[2m]) == 0
          unless ignoring (ha_group, member) last_over_time(activemq_broker_ha_info[3m])
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: A broker cannot be read.
          description: >-
            The exporter has been unable to read {{ $labels.broker }} for 2 minutes.
            {{- range printf "activemq_scrape_error{broker=%q,instance=%q}" $labels.broker $labels.instance | query }}
            Reason: {{ .Labels.reason }}.{{ end }}
          runbook_url: docs/runbooks/ActiveMQBrokerDown.md

      # The last answer stands while reads fail, as they may in a deadlock. But connectors also stop
      # when a broker shuts down or steps back.
      - alert: ActiveMQBrokerNotServing
        expr: |
          (
            last_over_time(activemq_broker_not_serving{reason="threads deadlocked"}[15m]) == 1
            or last_over_time(activemq_broker_not_serving[15m]) == 1 and ignoring (reason) max_over_time(activemq_up[90s]) == 1
          )
          unless ignoring (reason) last_over_time(activemq_broker_active[3m]) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The broker answers, but clients cannot use it.
          description: >-
            {{ $labels.broker }} answers, but clients cannot use it: {{ $labels.reason }}.
            {{- range printf "activemq_connector_stopped{broker=%q,instance=%q} == 1" $labels.broker $labels.instance | query }}
            {{ .Labels.connector }} takes no connections.{{ end }}
            Next: read its log and take a thread dump. Then fix the store, or restart the broker.
          runbook_url: docs/runbooks/ActiveMQBrokerNotServing.md

      - alert: ActiveMQBrokerNotActive
        expr: |
          last_over_time(activemq_broker_active[3m]) == 0
          unless ignoring (ha_group, member) last_over_time(activemq_broker_ha_info[3m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A broker answers but serves no clients.
          description: >-
            {{ $labels.broker }} has been on standby or starting for 15 minutes, and is in no HA
            group.
          runbook_url: docs/runbooks/ActiveMQBrokerNotActive.md

      - alert: ActiveMQNoActiveBroker
        expr: last_over_time(activemq:ha_group_active:sum[2m]) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: A failover group has no active broker.
          description: >-
            No member of the group {{ $labels.ha_group }} has been seen active for 2 minutes.
          runbook_url: docs/runbooks/ActiveMQNoActiveBroker.md

      - alert: ActiveMQMultipleActiveBrokers
        expr: last_over_time(activemq:ha_group_active:sum[2m]) > 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: A failover group has more than one active broker.
          description: >-
            {{ $value | printf "%.0f" }} members of the group {{ $labels.ha_group }} are active at
            once.
          runbook_url: docs/runbooks/ActiveMQMultipleActiveBrokers.md

      - alert: ActiveMQStandbyUnreadable
        expr: |
          last_over_time(activemq_scrape_error{reason!~"connection_refused|not_started"}[2m])
          * ignoring (reason, ha_group, member) group_left (ha_group)
            (activemq_broker_ha_info or ignoring (ha_group, member) last_over_time(activemq_broker_ha_info[2m]))
          unless ignoring (reason, ha_group) activemq_up == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A member of a failover group fails in a way that a standby does not.
          description: >-
            {{ $labels.broker }} in the group {{ $labels.ha_group }} cannot be read:
            {{ $labels.reason }}.
          runbook_url: docs/runbooks/ActiveMQStandbyUnreadable.md

      # JMX does not list the peers that a link should have, so the most that it has had stands for
      # that number.
      - alert: ActiveMQLinkDown
        expr: |
          (last_over_time(activemq_link_peers[3m]) and last_over_time(activemq_link_up[3m]) == 0)
          or last_over_time(activemq_link_peers[3m]) < max_over_time(activemq_link_peers[1h])
          or last_over_time(activemq_link_peers[3m]) < last_over_time(activemq:link_peers:max14d[1h])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A link to another broker is down.
          description: >-
            The {{ $labels.kind }} {{ $labels.link }} on {{ $labels.broker }} has lost a peer, or
            cannot reach one. Connected peers: {{ $value | printf "%.0f" }}.
          runbook_url: docs/runbooks/ActiveMQLinkDown.md

      - alert: ActiveMQLinkFailing
        expr: increase(activemq_link_errors_total[15m]) >= 3
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A link to another broker keeps failing.
          description: >-
            The {{ $labels.kind }} {{ $labels.link }} on {{ $labels.broker }} has had about
            {{ $value | printf "%.0f" }} errors in 15 minutes.
          runbook_url: docs/runbooks/ActiveMQLinkFailing.md

      - alert: ActiveMQReplicaNotInSync
        expr: last_over_time(activemq_broker_replica_in_sync[3m]) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No backup could take over.
          description: >-
            The replica of {{ $labels.broker }} has been away or out of sync for 5 minutes.
          runbook_url: docs/runbooks/ActiveMQReplicaNotInSync.md

  - name: activemq-links
    interval: 15m
    rules:
      # Only peers that stayed for half an hour, since a rolling upgrade can add one for a while.
      - record: activemq:link_peers:max14d
        expr: max_over_time(min_over_time(activemq_link_peers[30m])[14d:15m])
