groups:
  - name: activemq-exporter
    rules:
      # The second part finds it under any job name.
      - alert: ActiveMQExporterDown
        expr: |
          up{job=~".*amq-exporter.*"} == 0
          or (up == 0 and on (job, instance) last_over_time(activemq_up[1h]))
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Prometheus cannot scrape the exporter.
          description: >-
            The exporter at {{ $labels.instance }} has not answered for 5 minutes, so its brokers
            are unwatched.
          runbook_url: docs/runbooks/ActiveMQExporterDown.md

      - alert: ActiveMQExporterAbsent
        expr: |
          absent(activemq_up)
          unless on () up{job=~".*amq-exporter.*"}
          unless on () ALERTS{alertname="ActiveMQExporterDown"}
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Prometheus has no exporter to scrape.
          description: >-
            No ActiveMQ metrics have arrived for 10 minutes, and no target is known to be failing.
          runbook_url: docs/runbooks/ActiveMQExporterAbsent.md

      # resets() counts the times that it began to fail, so one long outage is not this alert. The
      # last part is Prometheus's own scrape of the exporter.
      - alert: ActiveMQScrapesFailing
        expr: |
          resets(activemq_up[30m]) >= 3
          or max without (collector) (resets(activemq_scrape_collector_success[30m])) >= 3
          or (0 * last_over_time(activemq_up[30m]) + on (job, instance) group_left ()
            max by (job, instance) (resets(up[30m]))) >= 3
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Reads of a broker fail often.
          description: >-
            Reading {{ $labels.broker }} has failed {{ $value | printf "%.0f" }} separate times in the last 30
            minutes.
            {{- range printf "resets(activemq_scrape_collector_success{broker=%q,instance=%q}[30m]) >= 3" $labels.broker $labels.instance | query }}
            Collector: {{ .Labels.collector }}.{{ end }}
            {{- range printf "last_over_time(activemq_scrape_error{broker=%q,instance=%q}[30m])" $labels.broker $labels.instance | query }}
            Reason: {{ .Labels.reason }}.{{ end }}
          runbook_url: docs/runbooks/ActiveMQScrapesFailing.md

      - alert: ActiveMQCollectorFailing
        expr: |
          last_over_time(activemq_scrape_collector_success[3m]) == 0
          and ignoring (collector) max_over_time(activemq_up[3m]) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Part of a broker cannot be read.
          description: >-
            The {{ $labels.collector }} collector has failed on {{ $labels.broker }} for 15 minutes,
            and the alerts that need it are blind. The exporter's log gives the cause.
          runbook_url: docs/runbooks/ActiveMQCollectorFailing.md

      - alert: ActiveMQDestinationsOmitted
        expr: last_over_time(activemq_destinations_omitted{reason!="filter"}[3m]) > 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: Some destinations are not exported.
          description: >-
            {{ $value | printf "%.0f" }} destinations on {{ $labels.broker }} are left out
            ({{ $labels.reason }}).
          runbook_url: docs/runbooks/ActiveMQDestinationsOmitted.md

      - alert: ActiveMQExporterReloadFailed
        expr: last_over_time(amq_exporter_config_last_reload_successful[3m]) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The exporter refused its new configuration.
          description: >-
            The exporter at {{ $labels.instance }} runs on its old configuration, and would fail to
            start with the new one.
          runbook_url: docs/runbooks/ActiveMQExporterReloadFailed.md
