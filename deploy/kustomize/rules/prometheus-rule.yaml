# Written by `make generate` from alerts/*.rules.yml.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: amq-exporter
spec:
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
    - name: activemq-many-queues
      rules:
        # The count is `by`, since a destination's own labels would split it.
        - alert: ActiveMQManyQueuesFailing
          expr: |
            count by (cluster, namespace, job, instance, broker) (
              group by (cluster, namespace, job, instance, broker, destination) (
                activemq:symptom{alert=~"ActiveMQ(RedeliveryDivergence|ConsumersStalled|ConsumerStuck|DeadLetterRatioHigh|MessagesTooOld)"}
              )
            )
            >= on (cluster, namespace, job, instance, broker) group_right () (
              max without (threshold) (last_over_time(activemq_alert_threshold{threshold="failing_queues"}[3m]))
              or 0 * last_over_time(activemq_up[15m]) + 3
            )
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Many queues are failing together.
            description: >-
              {{ $value | printf "%.0f" }} queues on {{ $labels.broker }} are late, stalled, retrying or
              dead-lettering at once, which may point to something that their consumers share. Each has
              its own alert. Among them:
              {{- range printf "topk(10, group by (destination) (activemq:symptom{broker=%q,instance=%q,alert=~'ActiveMQ(RedeliveryDivergence|ConsumersStalled|ConsumerStuck|DeadLetterRatioHigh|MessagesTooOld)'}))" $labels.broker $labels.instance | query }}
              {{ .Labels.destination }}{{ end }}.
            runbook_url: docs/runbooks/ActiveMQManyQueuesFailing.md
    - name: activemq-recording
      rules:
        - record: activemq:storage_usage:ratio
          expr: |
            label_replace(last_over_time(activemq_broker_temp_usage_ratio[3m]), "store", "temp", "", "")
            or label_replace(last_over_time(activemq_broker_store_usage_ratio[3m]), "store", "persistent", "", "")

        # Seconds left at the last half hour's pace; absent unless it is still growing.
        - record: activemq:storage_time_to_full:seconds
          expr: |
            (1 - activemq:storage_usage:ratio > 0) / (deriv(activemq:storage_usage:ratio[30m]) > 0)
            and delta(activemq:storage_usage:ratio[10m]) > 0

        - record: activemq:disk_time_to_full:seconds
          expr: |
            min without (store) (
              last_over_time(activemq_directory_filesystem_free_bytes[3m])
                / (-deriv(activemq_directory_filesystem_free_bytes[30m]) > 0)
              and delta(activemq_directory_filesystem_free_bytes[10m]) < 0
            )

        # A group spans exporters, so target labels go here. `member` keeps two exporters that
        # watch the same broker from counting it twice.
        - record: activemq:ha_group_active:sum
          expr: |
            sum without (member) (
              max by (cluster, namespace, ha_group, member) (
                activemq_broker_ha_info
                * ignoring (ha_group, member) group_left () (activemq_broker_active or 0 * activemq_up)
              )
            )

    # For dashboards and users' queries. No alert reads these.
    - name: activemq-recent
      interval: 1m
      rules:
        # A subscriber's measure stands under its topic, so its queue's name is put back. The join
        # leaves it the labels of the queue's other series.
        - record: activemq:queue_waiting:seconds
          expr: |
            max by (cluster, namespace, job, instance, broker, destination) (
              activemq_queue_waiting_seconds{subscription=""} > 0
              or label_replace(activemq_queue_waiting_seconds{queue!=""} > 0, "destination", "$1", "queue", "(.+)")
            )
            + on (cluster, namespace, job, instance, broker, destination) group_right () 0 * (activemq_queue_messages > 0 or activemq_queue_retry_age_seconds)

        - record: activemq:queue_dlq_growth:rate10m
          expr: activemq_queue_recent_dead_letters / 600

        # A counter may be first seen with its losses, where increase() would miss them.
        - record: activemq:lost:increase10m
          expr: |
            (
              (activemq_queue_lost_total - activemq_queue_lost_total offset 10m >= 0)
              or (activemq_topic_lost_total - activemq_topic_lost_total offset 10m >= 0)
              or activemq_queue_lost_total
              or activemq_topic_lost_total
            ) > 0
            and on (cluster, job, instance, broker, destination) last_over_time(activemq_destination_lost_messages[10m])

    # The same, with a series for every queue.
    - name: activemq-every-queue
      interval: 2m
      rules:
        # Classic counts an expired persistent message as a dead letter too, so only the larger of the
        # two is taken off. It counts each retry that it schedules as a dequeue.
        - record: activemq:queue_completion:rate5m
          expr: |
            rate(activemq_queue_acknowledged_total[5m])
            or (
              clamp_min(rate(activemq_queue_dequeued_total[5m]) - max without (part) (
                label_replace(rate(activemq_queue_expired_total[5m]) > 0, "part", "expired", "", "")
                or rate(activemq_queue_dead_lettered_total[5m]) > 0
              ), 0)
              or rate(activemq_queue_dequeued_total[5m])
              unless max_over_time(activemq_queue_retried_by_broker[5m])
            )

        - record: activemq:queue_redispatch:rate5m
          expr: |
            activemq_queue_recent_redispatches / 300
            or 0 * (activemq_queue_dispatched_total or activemq_queue_acknowledge_attempts_total)

        # Exact with the plugin.
        - record: activemq:queue_redelivery:rate5m
          expr: rate(activemq_queue_redelivered_total[5m]) or activemq:queue_redispatch:rate5m

        # An estimate of rollbacks, broker-wide: a message needs at most two journal writes on its
        # way in and two on its way out, and checkpoints add a few a minute.
        - record: activemq:store_unexplained_writes:rate5m
          expr: |
            clamp_min(
              rate(activemq_store_writes_total[5m]) - 0.5
              - 2 * sum without (destination) (rate(activemq_queue_enqueued_total[5m]))
              - 2 * sum without (destination) (rate(activemq_queue_dequeued_total[5m]))
              - 2 * (
                sum without (destination) (rate(activemq_topic_enqueued_total[5m]) + rate(activemq_topic_dequeued_total[5m]))
                or 0 * activemq_store_writes_total
              ),
              0
            )
    - name: activemq-scheduler
      rules:
        # After a burst the highest level rises first and the lowest later. Both rise while it grows.
        - record: activemq:scheduler_growing:messages
          expr: |
            last_over_time(activemq_broker_scheduled_messages[3m]) > activemq:threshold:scheduled_messages
            and min_over_time(activemq_broker_scheduled_messages[4m])
              > min_over_time(activemq_broker_scheduled_messages[4m] offset 4m)
            and max_over_time(activemq_broker_scheduled_messages[4m])
              > max_over_time(activemq_broker_scheduled_messages[4m] offset 4m)

        # A scheduler that became too large to count while it grew has not recovered.
        - alert: ActiveMQSchedulerGrowing
          expr: |
            activemq:scheduler_growing:messages
            or (
              last_over_time((1 * activemq:scheduler_growing:messages or 0 * activemq_broker_scheduled_messages)[1h:1m]) > 0
              and ignoring (signal) last_over_time(activemq_signal_missing{signal="scheduled messages"}[3m])
            )
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: More and more messages wait in the scheduler.
            description: >-
              At least {{ $value | printf "%.0f" }} delayed messages or broker-side retries wait in the
              scheduler of {{ $labels.broker }}, and their number keeps rising.
              {{- range printf "topk(3, rate(activemq_queue_dequeued_total{broker=%[1]q,instance=%[2]q}[5m]) > 0 and activemq_queue_retried_by_broker{broker=%[1]q,instance=%[2]q})" $labels.broker $labels.instance | query }}
              They may be retries of {{ .Labels.destination }}.{{ end }}
            runbook_url: docs/runbooks/ActiveMQSchedulerGrowing.md

        - alert: ActiveMQSchedulerStoreHigh
          expr: last_over_time(activemq_broker_scheduler_usage_ratio[3m]) > activemq:threshold:store_high_ratio
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: The scheduler store is nearly full.
            description: >-
              The scheduler store of {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }} of
              its limit.
            runbook_url: docs/runbooks/ActiveMQSchedulerStoreHigh.md

        - alert: ActiveMQSchedulerStoreFull
          expr: max_over_time(activemq_broker_scheduler_usage_ratio[2m]) >= 1
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: The scheduler store is full.
            description: >-
              The scheduler store of {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }} of
              its limit: delayed sends and broker-side retries block or fail.
            runbook_url: docs/runbooks/ActiveMQSchedulerStoreFull.md
    - name: activemq-storage
      rules:
        - alert: ActiveMQTempStoreHigh
          expr: last_over_time(activemq_broker_temp_usage_ratio[3m]) > activemq:threshold:temp_high_ratio
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: The temp store is filling.
            description: >-
              The temp store of {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }}.
              {{- range printf "topk(3, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q} > 0)" $labels.broker $labels.instance | query }}
              {{ .Labels.destination }} has spilled about {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
            runbook_url: docs/runbooks/ActiveMQTempStoreHigh.md

        - alert: ActiveMQTempStoreFull
          expr: max_over_time(activemq_broker_temp_usage_ratio[2m]) >= 1
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: The temp store is full.
            description: >-
              The temp store of {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }}:
              non-persistent sends block, fail or are lost.
              {{- range printf "topk(3, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q} > 0)" $labels.broker $labels.instance | query }}
              {{ .Labels.destination }} has spilled about {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
            runbook_url: docs/runbooks/ActiveMQTempStoreFull.md

        - alert: ActiveMQTempStoreFillingUp
          expr: |
            activemq:storage_time_to_full:seconds{store="temp"}
            < ignoring (store) activemq:threshold:fill_seconds
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: The temp store is predicted to fill.
            description: >-
              At its present pace the temp store of {{ $labels.broker }} is full in about
              {{ printf "%.0f" $value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.
              {{- range printf "topk(3, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q} > 0)" $labels.broker $labels.instance | query }}
              {{ .Labels.destination }} has spilled about {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
            runbook_url: docs/runbooks/ActiveMQTempStoreFillingUp.md

        - alert: ActiveMQStoreHigh
          expr: last_over_time(activemq_broker_store_usage_ratio[3m]) > activemq:threshold:store_high_ratio
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The persistent store is nearly full.
            description: >-
              {{ if printf "activemq_broker_info{broker=%q,instance=%q,flavor='artemis'}" $labels.broker $labels.instance | query }}The disk under{{ else }}The persistent store of{{ end }}
              {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }} of
              its limit.
              {{- $broker := printf "{broker=%q,instance=%q}" $labels.broker $labels.instance }}
              {{- range printf "topk(3, activemq_queue_oldest_message_age_seconds%[1]s > 0 and activemq_queue_stored_bytes%[1]s > 0)" $broker | query }}
              {{ .Labels.destination }} has held a message for at least {{ printf "%.0f" .Value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.{{ end }}
              {{- range printf "topk(3, activemq_queue_stored_bytes%s > 0)" $broker | query }}
              {{ .Labels.destination }} stores {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
              {{- range printf "topk(3, activemq_durable_subscription_pending_messages%[1]s > 0 and activemq_durable_subscription_active%[1]s == 0)" $broker | query }}
              {{ .Labels.destination }} keeps a backlog of {{ printf "%.0f" .Value }} for an offline subscriber.{{ end }}
            runbook_url: docs/runbooks/ActiveMQStoreHigh.md

        - alert: ActiveMQStoreFull
          expr: max_over_time(activemq_broker_store_usage_ratio[2m]) >= 1
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: The persistent store is full.
            description: >-
              {{ if printf "activemq_broker_info{broker=%q,instance=%q,flavor='artemis'}" $labels.broker $labels.instance | query }}The disk under{{ else }}The persistent store of{{ end }}
              {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }} of
              its limit: sends block, fail or are lost.
              {{- $broker := printf "{broker=%q,instance=%q}" $labels.broker $labels.instance }}
              {{- range printf "topk(3, activemq_queue_oldest_message_age_seconds%[1]s > 0 and activemq_queue_stored_bytes%[1]s > 0)" $broker | query }}
              {{ .Labels.destination }} has held a message for at least {{ printf "%.0f" .Value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.{{ end }}
              {{- range printf "topk(3, activemq_queue_stored_bytes%s > 0)" $broker | query }}
              {{ .Labels.destination }} stores {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
              {{- range printf "topk(3, activemq_durable_subscription_pending_messages%[1]s > 0 and activemq_durable_subscription_active%[1]s == 0)" $broker | query }}
              {{ .Labels.destination }} keeps a backlog of {{ printf "%.0f" .Value }} for an offline subscriber.{{ end }}
            runbook_url: docs/runbooks/ActiveMQStoreFull.md

        - alert: ActiveMQStoreFillingUp
          expr: |
            activemq:storage_time_to_full:seconds{store="persistent"}
            < ignoring (store) activemq:threshold:fill_seconds
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: The persistent store is predicted to fill.
            description: >-
              At its present pace the persistent store of {{ $labels.broker }} is full in about
              {{ printf "%.0f" $value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.
              {{- $broker := printf "{broker=%q,instance=%q}" $labels.broker $labels.instance }}
              {{- range printf "topk(3, activemq_queue_oldest_message_age_seconds%[1]s > 0 and activemq_queue_stored_bytes%[1]s > 0)" $broker | query }}
              {{ .Labels.destination }} has held a message for at least {{ printf "%.0f" .Value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.{{ end }}
              {{- range printf "topk(3, activemq_queue_stored_bytes%s > 0)" $broker | query }}
              {{ .Labels.destination }} stores {{ .Value | humanize1024 | reReplaceAll `(\.\d)\d+` "$1" }}B.{{ end }}
              {{- range printf "topk(3, activemq_durable_subscription_pending_messages%[1]s > 0 and activemq_durable_subscription_active%[1]s == 0)" $broker | query }}
              {{ .Labels.destination }} keeps a backlog of {{ printf "%.0f" .Value }} for an offline subscriber.{{ end }}
            runbook_url: docs/runbooks/ActiveMQStoreFillingUp.md

        - alert: ActiveMQDiskFillingUp
          expr: activemq:disk_time_to_full:seconds < activemq:threshold:fill_seconds
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: The broker's disk is predicted to fill.
            description: >-
              At its present pace the disk under {{ $labels.broker }} is full in about
              {{ printf "%.0f" $value | humanizeDuration | reReplaceAll ` \d+s$` "" }}.
            runbook_url: docs/runbooks/ActiveMQDiskFillingUp.md

        # The last line waits for three hours of baseline.
        - alert: ActiveMQStorageGrowthAbnormal
          expr: |
            activemq:storage_usage:ratio
              > avg_over_time(activemq:storage_usage:ratio[1d] offset 3h)
                + 3 * stddev_over_time(activemq:storage_usage:ratio[1d] offset 3h)
                + 0.02
            and activemq:storage_usage:ratio > activemq:storage_usage:ratio offset 1h
            and activemq:storage_usage:ratio offset 6h
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: A store keeps growing beyond its usual level.
            description: >-
              The {{ $labels.store }} store of {{ $labels.broker }} is at
              {{ printf "%.2f" $value | humanizePercentage }}, well above its level of the last day, and still
              growing.
            runbook_url: docs/runbooks/ActiveMQStorageGrowthAbnormal.md

        # At its limit Artemis pages, or else ActiveMQAddressFull fires.
        - alert: ActiveMQMemoryFull
          expr: |
            last_over_time(activemq_broker_memory_usage_ratio[3m]) >= 1
            and ignoring (name, version, flavor) last_over_time(activemq_broker_info{flavor="classic"}[3m])
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Message memory is at its limit.
            description: >-
              Message memory on {{ $labels.broker }} is at {{ printf "%.2f" $value | humanizePercentage }}:
              producers are slowed or blocked, and consumers can starve.
            runbook_url: docs/runbooks/ActiveMQMemoryFull.md

        - alert: ActiveMQHeapPressure
          expr: |
            last_over_time(activemq_jvm_heap_after_gc_bytes[3m]) / last_over_time(activemq_jvm_heap_max_bytes[3m])
            > activemq:threshold:heap_ratio
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: The broker's heap is nearly exhausted.
            description: >-
              After garbage collection, {{ printf "%.2f" $value | humanizePercentage }} of the heap of
              {{ $labels.broker }} is still in use.
            runbook_url: docs/runbooks/ActiveMQHeapPressure.md

        # No alert about a destination can begin meanwhile, so this one pages in their place.
        - alert: ActiveMQHeapFull
          expr: last_over_time(activemq_scrape_heap_pressure[3m]) == 1
          for: 10m
          labels:
            severity: critical
          annotations:
            summary: The broker's heap is too full for its queues to be read.
            description: >-
              The heap of {{ $labels.broker }} has been nearly full for 10 minutes. A read could exhaust
              it, so none of its destinations is being watched.
              Next: drain its deepest queues, or restart it with a larger heap.
            runbook_url: docs/runbooks/ActiveMQHeapFull.md
    - name: activemq-symptoms
      interval: 15s
      rules:
        - record: activemq:seen:spill
          expr: activemq_destination_overflow_bool > activemq_destination_overflow_limit_bool

        - record: activemq:seen:redelivery
          expr: activemq_queue_redeliveries_per_second > activemq_queue_redeliveries_limit_per_second

        - record: activemq:seen:dlq_growth
          expr: activemq_dlq_received_messages > activemq_dlq_received_limit_messages

        - record: activemq:seen:waiting
          expr: |
            activemq_queue_waiting_seconds > activemq_queue_waiting_limit_seconds
            or activemq_queue_stalled_seconds > activemq_queue_stalled_limit_seconds
            or activemq_queue_one_stuck_seconds > activemq_queue_one_stuck_limit_seconds
            or activemq_queue_unattended_seconds > activemq_queue_unattended_limit_seconds
            or activemq_queue_starved_seconds > activemq_queue_starved_limit_seconds
            or activemq_durable_subscription_offline_seconds > activemq_durable_subscription_offline_limit_seconds
            or activemq_queue_handed_back_per_second > activemq_queue_handed_back_limit_per_second
            or activemq_destination_blocked_seconds > activemq_destination_blocked_limit_seconds
            or activemq_destination_too_few_consumers_seconds > activemq_destination_too_few_consumers_limit_seconds
            or activemq_destination_paging_symptoms > activemq_destination_paging_limit_symptoms

        - record: activemq:seen:failing
          expr: |
            activemq_queue_dead_letter_ratio > activemq_queue_dead_letter_limit_ratio
            or activemq_dlq_held_messages > activemq_dlq_held_limit_messages
            or activemq_destination_expiring_per_second > activemq_destination_expiring_limit_per_second
            or activemq_queue_refusing_seconds > activemq_queue_refusing_limit_seconds
            or activemq_destination_lost_messages > activemq_destination_lost_limit_messages
            or activemq_queue_vanished_messages > activemq_queue_vanished_limit_messages
            or activemq_topic_discarding_messages > activemq_topic_discarding_limit_messages
            or activemq_queue_dropping_messages > activemq_queue_dropping_limit_messages
            or activemq_address_refusing_bool > activemq_address_refusing_limit_bool
            or activemq_address_undelivered_messages > activemq_address_undelivered_limit_messages
            or activemq_destination_silent_seconds > activemq_destination_silent_limit_seconds
            or activemq_destination_arrivals_per_second < activemq_destination_arrivals_limit_per_second

        # The hold: a symptom that has been seen stays until it is known to be well. It stays while
        # the exporter calls it unresolved, is down or cannot judge, and for 15 minutes in which no
        # exporter judges its broker. `member` names a broker whichever exporter reads it, so the
        # symptom of a pod that has been replaced stands for its successor's and pages only once. One
        # that the same exporter shows with other labels of the user's own gives way to that.
        - record: activemq:symptom
          expr: |
            {__name__=~"activemq:seen:.+"}
              unless on (cluster, namespace, job, broker, member, destination, alert, owner, policy, client_id, subscription)
              (activemq:symptom unless on (job, instance) activemq_broker_judged)
            or activemq:symptom
              and on (cluster, namespace, job, broker, member, destination, alert, owner, policy, client_id, subscription) activemq_symptom_unresolved
              unless on (cluster, job, instance, broker, destination, alert, owner, policy, client_id, subscription) {__name__=~"activemq:seen:.+"}
            or activemq:symptom and on (job, instance) up == 0
            or activemq:symptom and on (job, instance, broker) activemq_broker_judged == 0
            or activemq:symptom
              unless on (cluster, namespace, job, broker, member) activemq_broker_judged == 1
              and on (cluster, namespace, job, broker, member, destination, alert, owner, policy, client_id, subscription)
              last_over_time(activemq_symptom_unresolved[15m])

        # It is in this group so that it follows the hold at once.
        - alert: ActiveMQCriticalQueueFailing
          expr: activemq:symptom{alert="ActiveMQCriticalQueueFailing"}
          # The tickets that it inhibits are evaluated less often, and would be sent if it ended first.
          keep_firing_for: 30s
          labels:
            severity: critical
          annotations:
            summary: A critical destination is in trouble.
            # The exporter gives the text, whose first line is the title of a notification.
            description: &symptom-text >-
              {{ $labels.destination }} on {{ $labels.broker }}:
              {{ range printf "topk by (place) (1, activemq_symptom_detail{destination=%q,alert=%q,broker=%q,member=%q,job=%q,namespace=%q,cluster=%q,owner=%q,client_id=%q,subscription=%q})" $labels.destination $labels.alert $labels.broker $labels.member $labels.job $labels.namespace $labels.cluster $labels.owner $labels.client_id $labels.subscription | query | sortByLabel "place" }}
              {{- if ge .Value 1e3 }}{{ printf "%.0f" .Value | reReplaceAll `(\d)(\d{3})$` "$1,$2" | reReplaceAll `(\d)(\d{3},)` "$1,$2" | printf .Labels.text }}
              {{- else if .Value }}{{ printf .Labels.text .Value }}
              {{- else }}{{ .Labels.text }}{{ end }}
              {{- else }}it cannot be judged just now.{{ end }}
            runbook_url: docs/runbooks/ActiveMQCriticalQueueFailing.md

    - name: activemq-backlog
      interval: 30s
      rules:
        - alert: ActiveMQMessagesTooOld
          expr: activemq:symptom{alert="ActiveMQMessagesTooOld"}
          labels:
            severity: warning
          annotations:
            summary: Messages have waited too long.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQMessagesTooOld.md

        - alert: ActiveMQBacklogWithoutConsumers
          expr: activemq:symptom{alert="ActiveMQBacklogWithoutConsumers"}
          labels:
            severity: warning
          annotations:
            summary: Messages wait and nothing consumes them.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQBacklogWithoutConsumers.md

        - alert: ActiveMQConsumersStarved
          expr: activemq:symptom{alert="ActiveMQConsumersStarved"}
          labels:
            severity: warning
          annotations:
            summary: Consumers get nothing although a backlog is on disk.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQConsumersStarved.md

        - alert: ActiveMQDurableSubscriptionAbandoned
          expr: activemq:symptom{alert="ActiveMQDurableSubscriptionAbandoned"}
          labels:
            severity: warning
          annotations:
            summary: An offline durable subscriber is building a backlog.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQDurableSubscriptionAbandoned.md

        - alert: ActiveMQRedeliveryDivergence
          expr: activemq:symptom{alert="ActiveMQRedeliveryDivergence"}
          labels:
            severity: warning
          annotations:
            summary: Messages are delivered again and again.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQRedeliveryDivergence.md

        - alert: ActiveMQConsumersStalled
          expr: activemq:symptom{alert="ActiveMQConsumersStalled"}
          labels:
            severity: warning
          annotations:
            summary: Consumers hold messages and acknowledge none.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQConsumersStalled.md

        - alert: ActiveMQConsumerStuck
          expr: activemq:symptom{alert="ActiveMQConsumerStuck"}
          labels:
            severity: warning
          annotations:
            summary: One consumer holds messages and completes none.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQConsumerStuck.md

        - alert: ActiveMQDLQGrowing
          expr: activemq:symptom{alert="ActiveMQDLQGrowing"}
          labels:
            severity: warning
          annotations:
            summary: A dead-letter queue is receiving messages.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQDLQGrowing.md

        - alert: ActiveMQDeadLetterRatioHigh
          expr: activemq:symptom{alert="ActiveMQDeadLetterRatioHigh"}
          labels:
            severity: warning
          annotations:
            summary: A large share of a queue's messages become dead letters.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQDeadLetterRatioHigh.md

        - alert: ActiveMQDLQNotEmpty
          expr: activemq:symptom{alert="ActiveMQDLQNotEmpty"}
          for: 15m
          labels:
            severity: info
          annotations:
            summary: A dead-letter queue holds messages.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQDLQNotEmpty.md

        - alert: ActiveMQPrefetchChurn
          expr: activemq:symptom{alert="ActiveMQPrefetchChurn"}
          labels:
            severity: info
          annotations:
            summary: Consumers keep handing back prefetched messages.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQPrefetchChurn.md

        - alert: ActiveMQTooFewConsumers
          expr: activemq:symptom{alert="ActiveMQTooFewConsumers"}
          labels:
            severity: warning
          annotations:
            summary: A destination has too few consumers.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQTooFewConsumers.md

    - name: activemq-loss
      interval: 30s
      rules:
        - alert: ActiveMQSpillOnset
          expr: activemq:symptom{alert="ActiveMQSpillOnset"}
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: A destination is overflowing to disk.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQSpillOnset.md

        - alert: ActiveMQProducersBlocked
          expr: activemq:symptom{alert="ActiveMQProducersBlocked"}
          labels:
            severity: critical
          annotations:
            summary: Producers are blocked.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQProducersBlocked.md

        - alert: ActiveMQProbableSilentLoss
          expr: activemq:symptom{alert="ActiveMQProbableSilentLoss"}
          labels:
            severity: critical
          annotations:
            summary: Messages are probably being lost.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQProbableSilentLoss.md

        - alert: ActiveMQMessagesLost
          expr: activemq:symptom{alert="ActiveMQMessagesLost"}
          labels:
            severity: warning
          annotations:
            summary: Messages have been lost.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQMessagesLost.md

        - alert: ActiveMQSpilledMessagesLost
          expr: activemq:symptom{alert="ActiveMQSpilledMessagesLost"}
          labels:
            severity: warning
          annotations:
            summary: The broker discarded messages that it could not spill.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQSpilledMessagesLost.md

        - alert: ActiveMQAddressFull
          expr: activemq:symptom{alert="ActiveMQAddressFull"}
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: An Artemis address is full.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQAddressFull.md

        - alert: ActiveMQMessagesDiscarded
          expr: activemq:symptom{alert="ActiveMQMessagesDiscarded"}
          labels:
            severity: warning
          annotations:
            summary: A topic is throwing messages away.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQMessagesDiscarded.md

        - alert: ActiveMQMessagesExpiring
          expr: activemq:symptom{alert="ActiveMQMessagesExpiring"}
          labels:
            severity: warning
          annotations:
            summary: Messages are expiring before they are consumed.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQMessagesExpiring.md

        - alert: ActiveMQMessagesUnrouted
          expr: activemq:symptom{alert="ActiveMQMessagesUnrouted"}
          labels:
            severity: warning
          annotations:
            summary: Messages sent to an Artemis address reach no queue.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQMessagesUnrouted.md

        - alert: ActiveMQFailedMessagesDropped
          expr: activemq:symptom{alert="ActiveMQFailedMessagesDropped"}
          labels:
            severity: warning
          annotations:
            summary: Failed messages have no dead-letter queue to go to.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQFailedMessagesDropped.md

        - alert: ActiveMQTrafficLow
          expr: activemq:symptom{alert="ActiveMQTrafficLow"}
          labels:
            severity: warning
          annotations:
            summary: A destination gets less traffic than it should.
            description: *symptom-text
            runbook_url: docs/runbooks/ActiveMQTrafficLow.md
    - name: activemq-thresholds
      rules:
        - record: activemq:threshold:temp_high_ratio
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="temp_high_ratio"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 0.5
        - record: activemq:threshold:store_high_ratio
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="store_high_ratio"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 0.8
        - record: activemq:threshold:heap_ratio
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="heap_ratio"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 0.9
        - record: activemq:threshold:stall_seconds
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="stall_seconds"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 600
        - record: activemq:threshold:fill_seconds
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="fill_seconds"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 14400
        - record: activemq:threshold:scheduled_messages
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="scheduled_messages"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 10
    - name: activemq-traffic
      interval: 2m
      rules:
        - record: activemq:critical_traffic:rate5m
          expr: |
            (
              rate(activemq_queue_enqueued_total[5m]) and last_over_time(activemq_destination_critical[5m])
              unless last_over_time(activemq_queue_dlq[5m]) == 1
              unless last_over_time(activemq_queue_expiry_queue[5m])
            )
            or rate(activemq_topic_enqueued_total[5m]) and last_over_time(activemq_destination_critical[5m])

        # A fifth of the lower of the two, for the time that is 70 minutes from now. Fewer than three
        # messages a minute are too few to judge.
        - record: activemq:least_traffic_in_70m:rate5m
          expr: |
            0.2 * (
              (
                activemq:critical_traffic:rate5m offset 22h50m <= activemq:critical_traffic:rate5m offset 6d22h50m
                or activemq:critical_traffic:rate5m offset 6d22h50m < activemq:critical_traffic:rate5m offset 22h50m
              ) >= 0.05
            )

        # A change of the clocks moves all traffic by an hour, so a drop counts only if no such move
        # explains it. Either the traffic has been too low for an hour earlier and an hour later as
        # well, and has not regained two fifths; or what should have begun an hour ago has come neither
        # early nor late. Traffic that was due for hours before that is left to the first test, so that
        # it gets one ticket. The last lines add the destination's labels, and leave out one that is exempt
        # or has a limit of its own. The rate's 4 minutes to fall, the 8 and `for` add up to 16 minutes.
        - alert: ActiveMQTrafficLow
          expr: |
            (
              activemq:critical_traffic:rate5m < 2 * activemq:least_traffic_in_70m:rate5m offset 70m
              and max_over_time((max_over_time(activemq:critical_traffic:rate5m[8m]) < activemq:least_traffic_in_70m:rate5m
                < activemq:least_traffic_in_70m:rate5m offset 70m < activemq:least_traffic_in_70m:rate5m offset 140m)[2h:2m])
              or max_over_time(activemq:critical_traffic:rate5m[150m]) < activemq:least_traffic_in_70m:rate5m offset 140m < activemq:least_traffic_in_70m:rate5m offset 148m
                and activemq:critical_traffic:rate5m offset 70m unless (activemq:least_traffic_in_70m:rate5m offset 210m and activemq:least_traffic_in_70m:rate5m offset 280m)
            ) * on (cluster, job, instance, broker, destination) group_right () (last_over_time(activemq_destination_labels[5m])
              or on (cluster, job, instance, broker, destination) last_over_time(activemq_destination_owner[5m])
              or on (cluster, job, instance, broker, destination) last_over_time(activemq_destination_critical[5m]))
            unless on (cluster, job, instance, broker, destination) last_over_time(activemq_destination_exempt{alert=~"all|ActiveMQTrafficLow"}[5m])
            unless on (cluster, job, instance, broker, destination) last_over_time(activemq_destination_threshold{threshold=~"max_silence_seconds|min_enqueued_per_second"}[5m])
          for: 4m
          labels:
            severity: warning
          annotations:
            summary: A destination gets less traffic than it should.
            description: |-
              {{ $labels.destination }} on {{ $labels.broker }}: under a fifth of its usual traffic.
              It gets {{ if ge $value 10.0 }}{{ printf "%.0f" $value }} a second{{ else if $value }}{{ printf "%.2g" $value }} a second{{ else }}nothing{{ end }}. Both a day and a week ago it had far more at this time. Next: see that the producers run, can connect, and send to this destination.
            runbook_url: docs/runbooks/ActiveMQTrafficLow.md
