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
            The configuration of {{ $labels.broker }} has the finding {{ $labels.id }} in
            {{ $value | printf "%.0f" }} place(s). The exporter's status page gives the evidence
            and the fix.
          runbook_url: docs/runbooks/ActiveMQConfigurationFinding.md
