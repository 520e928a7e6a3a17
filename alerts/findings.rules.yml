groups:
  - name: activemq-findings
    rules:
      # The finding's own severity is dropped, so that it cannot be taken for the alert's.
      - alert: ActiveMQConfigurationFinding
        expr: sum without (severity) (last_over_time(activemq_finding{severity!="info"}[3m]))
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A broker's configuration invites an incident.
          description: >-
            The configuration of {{ $labels.broker }} has the finding {{ $labels.id }}
            {{- if gt $value 1.0 }} in {{ $value | printf "%.0f" }} places{{ end }}. The exporter's status page gives the evidence
            and the fix.
          runbook_url: docs/runbooks/ActiveMQConfigurationFinding.md

  - name: activemq-settings
    interval: 4m
    rules:
      # Brokers share the top-level patterns, so a match on any of them is enough.
      - alert: ActiveMQSettingMatchesNothing
        expr: |
          max by (cluster, namespace, job, pattern) (max_over_time(activemq_setting_matches[1d])) == 0
          and on (cluster, namespace, job, pattern) last_over_time(activemq_setting_matches[5m])
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: A pattern for critical or owned destinations matches nothing.
          description: >-
            No destination that passes the filters has a name that matches {{ $labels.pattern }}, so
            the one that it was meant for lacks its settings.
          runbook_url: docs/runbooks/ActiveMQSettingMatchesNothing.md
