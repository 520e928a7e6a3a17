groups:
  - name: activemq-clients
    rules:
      # Only recent Classic brokers count refusals, so a connector at its limit is enough.
      - alert: ActiveMQClientsRefused
        expr: |
          label_replace(
            last_over_time(activemq_connector_connections[3m]) >= last_over_time(activemq_connector_connection_limit[3m])
            or increase(activemq_connector_refused_total[10m]) > 0,
            "limit", "connections", "", ""
          )
          or label_replace(increase(activemq_broker_uncommitted_exceeded_total[10m]) > 0, "limit", "uncommitted messages", "", "")
          or label_replace(
            last_over_time(activemq_jvm_open_fds[3m]) > 0.95 * last_over_time(activemq_jvm_max_fds[3m]),
            "limit", "file descriptors", "", ""
          )
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The broker refuses clients at a limit.
          description: >-
            {{ $labels.broker }} has reached its limit on {{ $labels.limit }}
            {{- with $labels.connector }} on the connector {{ . }}{{ end }}.
          runbook_url: docs/runbooks/ActiveMQClientsRefused.md

      - alert: ActiveMQConnectionsGrowing
        expr: last_over_time(activemq_broker_growing_seconds[3m]) > 1500
        labels:
          severity: warning
        annotations:
          summary: Connections or temporary destinations only ever rise.
          description: >-
            The {{ $labels.what }} of {{ $labels.broker }} have only risen for
            {{ $value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.
            {{- range printf "activemq_broker_connections{broker=%q,instance=%q}" $labels.broker $labels.instance | query }}
            It has {{ printf "%.0f" .Value }} connections.{{ end }}
            {{- range printf "activemq_broker_busiest_client_connections{broker=%q,instance=%q}" $labels.broker $labels.instance | query }}
            The host with most is {{ .Labels.client_address }}, with about {{ printf "%.0f" .Value }}.{{ end }}
            Next: find the client that never closes them, and restart it.
          runbook_url: docs/runbooks/ActiveMQConnectionsGrowing.md

      - alert: ActiveMQTransactionsInDoubt
        expr: |
          last_over_time(activemq_xa_transaction_age_seconds[3m]) > activemq:threshold:stall_seconds
          unless activemq_xa_transactions == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: An XA transaction has not ended.
          description: >-
            An XA transaction on {{ $labels.broker }} has been neither committed nor rolled back for
            at least {{ printf "%.0f" $value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.
            {{- range printf "topk(5, last_over_time(activemq_queue_xa_messages{broker=%q,instance=%q}[3m]))" $labels.broker $labels.instance | query }}
            It holds up to {{ printf "%.0f" .Value }} of the messages of {{ .Labels.destination }}.{{ end }}
          runbook_url: docs/runbooks/ActiveMQTransactionsInDoubt.md
