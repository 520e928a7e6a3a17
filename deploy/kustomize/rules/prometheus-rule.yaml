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
    - name: activemq-backlog
      interval: 1m
      rules:
        - alert: ActiveMQMessagesTooOld
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesTooOld"})
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: Messages have waited too long.
            description: >-
              A message in {{ $labels.destination }} on {{ $labels.broker }} has waited at least
              {{ printf "%.0f" $value | humanizeDuration }}.
              {{- range printf "activemq:symptom_detail{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query | sortByLabel "detail" }}
              {{- if eq .Labels.detail "1 depth" }}
              The queue holds {{ printf "%.0f" .Value }} message(s).
              {{- else if eq .Labels.detail "6 cause" }}
              Cause: {{ .Labels.cause }}.
              {{- else if eq .Labels.detail "7 client" }}
              Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
            runbook_url: docs/runbooks/ActiveMQMessagesTooOld.md

        - alert: ActiveMQBacklogWithoutConsumers
          expr: |
            max without (alert, collector) (activemq:symptom{alert="ActiveMQBacklogWithoutConsumers"})
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: Messages wait and nothing consumes them.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
              messages and has had no consumer for 30 minutes.
            runbook_url: docs/runbooks/ActiveMQBacklogWithoutConsumers.md

        - alert: ActiveMQConsumersStarved
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQConsumersStarved"})
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: Consumers get nothing although a backlog is on disk.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
              messages, yet its consumers have been given none for at least 10 minutes.
            runbook_url: docs/runbooks/ActiveMQConsumersStarved.md

        - alert: ActiveMQDurableSubscriptionAbandoned
          expr: |
            max without (alert, collector) (activemq:symptom{alert="ActiveMQDurableSubscriptionAbandoned"})
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: An offline durable subscriber is building a backlog.
            description: >-
              The subscription {{ $labels.subscription }} of {{ $labels.client_id }} to
              {{ $labels.destination }} on {{ $labels.broker }} has been offline for an hour, and
              {{ $value | printf "%.0f" }} messages wait for it.
            runbook_url: docs/runbooks/ActiveMQDurableSubscriptionAbandoned.md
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
            or label_replace(
              increase(activemq_broker_uncommitted_exceeded_total[10m]) > 0,
              "limit", "uncommitted messages", "", ""
            )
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
              at least {{ printf "%.0f" $value | humanizeDuration }}.
              {{- range printf "topk(5, last_over_time(activemq_queue_xa_messages{broker=%q,instance=%q}[3m]))" $labels.broker $labels.instance | query }}
              It holds up to {{ printf "%.0f" .Value }} message(s) of {{ .Labels.destination }}.{{ end }}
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
              The configuration of {{ $labels.broker }} has the finding {{ $labels.id }} in
              {{ $value | printf "%.0f" }} place(s). The exporter's status page gives the evidence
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
              No destination has a name that matches {{ $labels.pattern }}, so the one that it was
              meant for lacks its settings.
            runbook_url: docs/runbooks/ActiveMQSettingMatchesNothing.md
    - name: activemq-loss
      rules:
        - alert: ActiveMQProducersBlocked
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQProducersBlocked"})
          for: 3m
          labels:
            severity: critical
          annotations:
            summary: Producers are blocked.
            description: >-
              {{ $value | printf "%.0f" }} producer(s) cannot send to {{ $labels.destination }} on
              {{ $labels.broker }}.
            runbook_url: docs/runbooks/ActiveMQProducersBlocked.md

        - alert: ActiveMQProbableSilentLoss
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQProbableSilentLoss"})
          for: 3m
          labels:
            severity: critical
          annotations:
            summary: Messages are probably being lost.
            description: >-
              The temp store of {{ $labels.broker }} is full, and {{ $value | printf "%.0f" }}
              producer(s) of {{ $labels.destination }} are connected but neither blocked nor
              enqueuing. With sendFailIfNoSpace, asynchronous sends are dropped without an error.
            runbook_url: docs/runbooks/ActiveMQProbableSilentLoss.md

        - alert: ActiveMQMessagesLost
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesLost"})
          for: 1m
          labels:
            severity: warning
          annotations:
            summary: Messages have been lost.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} lost {{ $value | printf "%.0f" }}
              message(s) in the last 10 minutes, with no error to the sender and no dead letter.
              {{- range printf "last_over_time(activemq:lost:increase10m{broker=%q,instance=%q,destination=%q}[2m])" $labels.broker $labels.instance $labels.destination | query }}
              {{ printf "%.0f" .Value }}
              {{ if eq .Labels.reason "refused" }}were refused after an asynchronous send
              {{- else if eq .Labels.reason "temp_full" }}were discarded by a full temp store
              {{- else }}failed in a consumer{{ end }}.{{ end }}
            runbook_url: docs/runbooks/ActiveMQMessagesLost.md

        - alert: ActiveMQSpilledMessagesLost
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQSpilledMessagesLost"})
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: The broker discarded messages that it could not spill.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} counts
              {{ $value | printf "%.0f" }} messages that it no longer has.
            runbook_url: docs/runbooks/ActiveMQSpilledMessagesLost.md

        - alert: ActiveMQAddressFull
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQAddressFull"})
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: An Artemis address is full.
            description: >-
              The address {{ $labels.destination }} on {{ $labels.broker }} is at its limit, and its
              policy is to {{ $labels.policy }} new sends.
            runbook_url: docs/runbooks/ActiveMQAddressFull.md

        - alert: ActiveMQMessagesDiscarded
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesDiscarded"})
          for: 1m
          labels:
            severity: warning
          annotations:
            summary: A topic is throwing messages away.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} discarded {{ $value | printf "%.0f" }}
              messages for slow subscribers in the last 10 minutes.
            runbook_url: docs/runbooks/ActiveMQMessagesDiscarded.md

        - alert: ActiveMQMessagesExpiring
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesExpiring"})
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: Messages are expiring before they are consumed.
            description: >-
              {{ $value | printf "%.2f" }} messages a second expire in {{ $labels.destination }} on
              {{ $labels.broker }}.
            runbook_url: docs/runbooks/ActiveMQMessagesExpiring.md

        - alert: ActiveMQMessagesUnrouted
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQMessagesUnrouted"})
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: Messages sent to an Artemis address reach no queue.
            description: >-
              About {{ $value | printf "%.0f" }} messages sent to {{ $labels.destination }} on
              {{ $labels.broker }} found no queue in the last 10 minutes.
            runbook_url: docs/runbooks/ActiveMQMessagesUnrouted.md

        - alert: ActiveMQFailedMessagesDropped
          expr: |
            max without (alert, collector) (activemq:symptom{alert="ActiveMQFailedMessagesDropped"})
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: Failed messages have no dead-letter queue to go to.
            description: >-
              About {{ $value | printf "%.0f" }} messages in {{ $labels.destination }} on
              {{ $labels.broker }} ran out of delivery attempts and were deleted in the last 10
              minutes.
            runbook_url: docs/runbooks/ActiveMQFailedMessagesDropped.md
    # A target that leaves service discovery fails no scrape, so these rules remember it for a day.
    - name: activemq-missing
      interval: 1m
      rules:
        # Each broker that Prometheus still asks for. The value is 2 if it has critical destinations.
        - record: activemq:broker_scraped:info
          expr: |
            (
              2 * group without (destination) (last_over_time(activemq_destination_critical[2m]))
              or 1 + 0 * last_over_time(activemq_up[2m])
              or 1 + 0 * last_over_time(activemq_up[1h]) and on (job, instance) up == 0
            )
            unless last_over_time(activemq_broker_listed[1h])

        - record: activemq:broker_scraped:count
          expr: count by (cluster, namespace, job, broker) (activemq:broker_scraped:info)

        # A target that is still there has only had the broker taken out of its file. One that is
        # gone has been replaced if any broker of its has as many targets as it used to have.
        - record: activemq:broker_missing:info
          expr: |
            max_over_time(activemq:broker_scraped:info[1d])
            unless on (cluster, namespace, job, instance) (up or activemq:broker_scraped:info)
            unless on (cluster, namespace, job, instance) (
              max_over_time(activemq:broker_scraped:info[1d])
              and on (cluster, namespace, job, broker) activemq:broker_scraped:count
                >= max_over_time(min_over_time(activemq:broker_scraped:count[10m])[1d:5m])
            )

        # The second part is a member of a failover group of which no member is left.
        - alert: ActiveMQBrokerMissing
          expr: |
            activemq:broker_missing:info == 2
            or activemq:broker_missing:info and ignoring (ha_group, member) (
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
            unless ignoring (ha_group, member) (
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
    - name: activemq-critical-queues
      rules:
        # The destination's own settings are absent while it cannot be read.
        - alert: ActiveMQCriticalQueueFailing
          expr: |
            group without (alert, collector) (
              activemq:symptom{alert=~"ActiveMQ(MessagesTooOld|ConsumersStalled|ConsumerStuck|MessagesExpiring|MessagesDiscarded|MessagesLost|SpilledMessagesLost|FailedMessagesDropped|CriticalQueueFailing)"}
            )
            and ignoring (owner) (
              activemq_destination_critical
              or (
                last_over_time(activemq_destination_critical[15m])
                unless ignoring (destination) min without (collector) (
                  activemq_scrape_collector_success{collector=~"queues|topics|addresses"}
                ) == 1
              )
            )
            unless ignoring (alert, owner)
              last_over_time(activemq_destination_exempt{alert="ActiveMQCriticalQueueFailing"}[15m])
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: A critical queue's messages wait, fail or are lost.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} is failing.
              {{- range printf "activemq:symptom_detail{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query | sortByLabel "detail" }}
              {{- if eq .Labels.detail "1 depth" }}
              It holds {{ printf "%.0f" .Value }} message(s).
              {{- else if eq .Labels.detail "2 wait" }}
              One has waited at least {{ printf "%.0f" .Value | humanizeDuration }}.
              {{- else if eq .Labels.detail "3 dead letters" }}
              At least {{ .Value | humanizePercentage }} of those that left in the last 15 minutes were dead letters.
              {{- else if eq .Labels.detail "4 expired" }}
              {{ .Value | humanizePercentage }} of those that left in the last 15 minutes had expired.
              {{- else if eq .Labels.alert "ActiveMQMessagesExpiring" }}
              {{ printf "%.2f" .Value }} a second expire.
              {{- else if eq .Labels.detail "5 loss" }}
              About {{ printf "%.0f" .Value }} have been lost.
              {{- else if eq .Labels.detail "6 cause" }}
              Cause: {{ .Labels.cause }}.
              {{- else if eq .Labels.detail "7 client" }}
              Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
            runbook_url: docs/runbooks/ActiveMQCriticalQueueFailing.md

    - name: activemq-many-queues
      rules:
        - alert: ActiveMQManyQueuesFailing
          expr: |
            count without (destination) (
              group without (alert, collector, owner) (
                activemq:symptom{alert=~"ActiveMQ(RedeliveryDivergence|ConsumersStalled|ConsumerStuck|DeadLetterRatioHigh|MessagesTooOld)"}
              )
            )
            >= activemq:threshold:failing_queues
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

    # Rates and trends of the few queues that hold or move messages; an absent rate stands for 0.
    # They span 5 minutes or more, so once a minute is enough. Nothing here may need the latest
    # scrape, and a message's age never passes through here on its way to an alert.
    - name: activemq-rates
      interval: 1m
      rules:
        - record: activemq:active:expired:rate5m
          expr: rate(activemq_queue_expired_total[5m]) > 0

        - record: activemq:active:expired:rate10m
          expr: rate(activemq_queue_expired_total[10m]) > 0

        - record: activemq:active:expired:delta15m
          expr: delta(activemq_queue_expired_total[15m]) > 0

        - record: activemq:active:dead_lettered:rate5m
          expr: rate(activemq_queue_dead_lettered_total[5m]) > 0

        - record: activemq:active:dead_lettered:delta15m
          expr: delta(activemq_queue_dead_lettered_total[15m]) > 0

        - record: activemq:active:dequeued:delta15m
          expr: delta(activemq_queue_dequeued_total[15m]) > 0

        - record: activemq:active:delivered:rate5m
          expr: |
            rate(activemq_queue_dispatched_total[5m]) > 0
            or rate(activemq_queue_acknowledge_attempts_total[5m]) > 0

        - record: activemq:active:redelivered:rate5m
          expr: rate(activemq_queue_redelivered_total[5m]) > 0

        # For these the next three rules keep a 0 too, which tells it from unknown.
        - record: activemq:active:queue
          expr: |
            (
              last_over_time(activemq:active:messages[5m])
              or activemq:active:dequeued:delta15m
              or activemq:active:delivered:rate5m
              or activemq:active:redelivered:rate5m
            ) > bool 0

        # The last count stands through a gap, since scrapes return before this runs again.
        - record: activemq:active:consumers
          expr: (activemq_queue_consumers or activemq:active:consumers) and activemq:active:queue

        - record: activemq:active:dequeued:rate5m
          expr: rate(activemq_queue_dequeued_total[5m]) and activemq:active:queue

        # Classic counts an expired persistent message as a dead letter too, so only the larger of
        # the two is taken off. Its purges count as completions.
        - record: activemq:active:released:rate5m
          expr: |
            (rate(activemq_queue_acknowledged_total[5m]) and activemq:active:queue)
            or clamp_min(
              activemq:active:dequeued:rate5m - (
                activemq:active:expired:rate5m > activemq:active:dead_lettered:rate5m
                or activemq:active:dead_lettered:rate5m
                or activemq:active:expired:rate5m
              ),
              0
            )
            or activemq:active:dequeued:rate5m

        - record: activemq:active:reset
          expr: resets(activemq_queue_dequeued_total[5m]) > 0

        # Artemis has counted attempts that failed. Each expiry, kill or purge counts one that did not.
        # A restart resets both counts, but a reset of statistics leaves the attempts.
        - record: activemq:active:rolling_back
          expr: |
            delta(activemq_queue_acknowledge_attempts_total[10m]) > delta(activemq_queue_dequeued_total[10m])
            unless (last_over_time(activemq:active:reset[7m]) unless resets(activemq_queue_acknowledge_attempts_total[13m]) > 0)
            or (
              activemq_queue_acknowledge_attempts_total > activemq_queue_dequeued_total
              and resets(activemq_queue_acknowledge_attempts_total[10m]) > 0
            )

        # An estimate: deliveries that neither left the queue nor added to what is in flight. Artemis
        # counts each message that a ring queue replaces as an attempt.
        - record: activemq:active:redispatch:rate5m
          expr: |
            activemq:active:delivered:rate5m - activemq:active:dequeued:rate5m
            - (
              sum without (part) (
                label_replace(rate(activemq_queue_replaced_total[5m]), "part", "replaced", "", "")
                or (delta(activemq_queue_inflight_messages[5m]) > 0) / 300
              )
              or 0 * activemq:active:delivered:rate5m
            ) > 0
            unless activemq:active:reset

        # Exact with the plugin.
        - record: activemq:active:redelivery:rate5m
          expr: |
            activemq:active:redelivered:rate5m
            or (activemq:active:redispatch:rate5m unless rate(activemq_queue_redelivered_total[5m]))

        # For five minutes no message has left but by expiry.
        - record: activemq:active:unconsumed
          expr: |
            activemq:active:dequeued:rate5m == 0
            or (activemq:active:expired:rate5m and delta(activemq:active:departed[5m]) <= 0)

        # The first average includes a queue's idle time. The second is there sooner for a new queue.
        - record: activemq:active:slowed
          expr: |
            activemq:active:released:rate5m < 0.001
            or (
              activemq:active:released:rate5m < 0.1 * (
                activemq:active:released:earlier_avg30m
                or avg_over_time(activemq:active:released:rate5m[30m] offset 5m)
              )
              and delta(activemq_queue_messages[5m]) > 0
            )

    # The first five are for dashboards and users' queries, and have a series for every queue. The
    # next four change seldom, serve only alerts that wait for longer than this interval, and stand
    # through a gap in the scrapes.
    - name: activemq-every-queue
      interval: 2m
      rules:
        - record: activemq:queue_released:rate5m
          expr: activemq:active:released:rate5m or 0 * rate(activemq_queue_dequeued_total[5m])

        # The broker counts each retry that it schedules as a dequeue.
        - record: activemq:queue_completion:rate5m
          expr: |
            activemq:queue_released:rate5m
            unless (max_over_time(activemq_queue_retried_by_broker[5m]) unless activemq_queue_acknowledged_total)

        - record: activemq:queue_redispatch:rate5m
          expr: |
            activemq:active:redispatch:rate5m
            or 0 * (rate(activemq_queue_dispatched_total[5m]) or rate(activemq_queue_acknowledge_attempts_total[5m]))
            unless activemq:active:reset

        # Exact with the plugin.
        - record: activemq:queue_redelivery:rate5m
          expr: rate(activemq_queue_redelivered_total[5m]) or activemq:queue_redispatch:rate5m

        - record: activemq:queue_age_override:seconds
          expr: |
            max without (threshold) (activemq_destination_threshold{threshold="max_age_seconds"})
            or 0 * activemq_queue_messages + ignoring (destination, threshold) group_left ()
              activemq_alert_threshold{threshold="max_age_seconds"}

        - record: activemq:queue_uncached:bool
          expr: |
            (last_over_time(activemq_queue_cache_enabled[3m]) == 0) + 1
            or activemq:queue_uncached:bool and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}

        - record: activemq:queue_paused:bool
          expr: |
            last_over_time(activemq_queue_paused[3m]) == 1
            or activemq:queue_paused:bool and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}

        # A DLQ that is set to page from its first message is not overflowing.
        - record: activemq:dlq_may_overflow:bool
          expr: |
            last_over_time(activemq:active:dlq[3m]) unless last_over_time(activemq_queue_spilled_bytes[3m]) < 2 ^ 20
            or activemq:dlq_may_overflow:bool and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}

        # The broker does not show whether they are blocked.
        - record: activemq:queue_producers_hidden:bool
          expr: |
            (last_over_time(activemq_queue_producers[3m]) > 0) > bool 0
            unless last_over_time(activemq_queue_blocked_producers[3m])
            or activemq:queue_producers_hidden:bool
              and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}

        # An estimate of rollbacks, broker-wide: a message needs at most two journal writes on its
        # way in and two on its way out, and checkpoints add a few a minute.
        - record: activemq:store_unexplained_writes:rate5m
          expr: |
            clamp_min(
              rate(activemq_store_writes_total[5m])
              - 2 * sum without (destination) (rate(activemq_queue_enqueued_total[5m]))
              - 2 * sum without (destination) (rate(activemq_queue_dequeued_total[5m]))
              - 2 * (
                sum without (destination) (
                  rate(activemq_topic_enqueued_total[5m]) + rate(activemq_topic_dequeued_total[5m])
                )
                or 0 * activemq_store_writes_total
              )
              - 0.5,
              0
            )

    # What a queue was like before, for rules that compare it with now. Each reads a series of every
    # queue, and may be two minutes old.
    - name: activemq-history
      interval: 2m
      rules:
        - record: activemq:active:enqueued:increase15m
          expr: increase(activemq_queue_enqueued_total[15m]) > 0

        - record: activemq:active:released:earlier_avg30m
          expr: avg_over_time(activemq:queue_released:rate5m[30m] offset 5m) > 0

        - record: activemq:active:messages:earlier_min10m
          expr: min_over_time(activemq_queue_messages[10m] offset 10m) and last_over_time(activemq:active:messages[15m])
    - name: activemq-redelivery
      interval: 1m
      rules:
        - alert: ActiveMQRedeliveryDivergence
          expr: |
            max without (alert, collector) (activemq:symptom{alert="ActiveMQRedeliveryDivergence"})
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Messages are delivered again and again.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }}
              {{- $queue := printf "{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination }}
              {{ if printf "last_over_time(activemq_queue_redelivered_total%s[5m])" $queue | query -}}
              redelivers {{ $value | printf "%.2f" }} messages a second
              {{- range printf "activemq:active:released:rate5m%s" $queue | query }} and completes {{ printf "%.2f" .Value }}{{ end }}.
              {{- else -}}
              re-dispatches about {{ $value | printf "%.2f" }} messages a second, while completions
              have collapsed or dead letters rise.{{ end }}
              {{- range printf "activemq:symptom_detail%s" $queue | query | sortByLabel "detail" }}
              {{- if eq .Labels.detail "6 cause" }}
              Cause: {{ .Labels.cause }}.
              {{- else if eq .Labels.detail "7 client" }}
              Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
            runbook_url: docs/runbooks/ActiveMQRedeliveryDivergence.md

        - alert: ActiveMQConsumersStalled
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQConsumersStalled"})
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: Consumers hold messages and acknowledge none.
            description: >-
              Consumers of {{ $labels.destination }} on {{ $labels.broker }} hold
              {{ $value | printf "%.0f" }} message(s) and have acknowledged none
              {{- $details := printf "activemq:symptom_detail{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query | sortByLabel "detail" }}
              {{- range $details }}{{ if eq .Labels.detail "0 stall" }}
              for {{ printf "%.0f" .Value | humanizeDuration }}{{ end }}{{ end }}.
              {{- range $details }}
              {{- if eq .Labels.detail "6 cause" }}
              Cause: {{ .Labels.cause }}.
              {{- else if eq .Labels.detail "7 client" }}
              Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
            runbook_url: docs/runbooks/ActiveMQConsumersStalled.md

        - alert: ActiveMQConsumerStuck
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQConsumerStuck"})
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: One consumer holds messages and completes none.
            description: >-
              A consumer of {{ $labels.destination }} on {{ $labels.broker }} has held messages and
              completed none for {{ printf "%.0f" $value | humanizeDuration }}, while others work.
              {{- range printf "activemq:symptom_detail{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query | sortByLabel "detail" }}
              {{- if eq .Labels.detail "6 cause" }}
              Cause: {{ .Labels.cause }}.
              {{- else if eq .Labels.detail "7 client" }}
              Client: {{ or .Labels.client_id "(no id)" }}{{ with .Labels.remote_address }} at {{ . }}{{ end }}.{{ end }}{{ end }}
            runbook_url: docs/runbooks/ActiveMQConsumerStuck.md

        - alert: ActiveMQDLQGrowing
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQDLQGrowing"})
          for: 1m
          labels:
            severity: warning
          annotations:
            summary: A dead-letter queue is receiving messages.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} received at least
              {{ $value | printf "%.0f" }} message(s) in the last 10 minutes.
              {{- $own := printf "activemq:dead_letter_blame:increase10m{broker=%q,instance=%q,dlq=%q" $labels.broker $labels.instance $labels.destination }}
              {{- range printf "topk(10, last_over_time(%[1]s,owner=%[2]q}[2m]) or last_over_time(%[1]s,owner=''}[2m]))" $own $labels.owner | query }}
              Source: {{ .Labels.destination }} ({{ printf "%.0f" .Value }}).{{ end }}
            runbook_url: docs/runbooks/ActiveMQDLQGrowing.md

        - alert: ActiveMQDeadLetterRatioHigh
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQDeadLetterRatioHigh"})
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A large share of a queue's messages become dead letters.
            description: >-
              At least {{ $value | humanizePercentage }} of the messages that left
              {{ $labels.destination }} on {{ $labels.broker }} in the last 15 minutes were dead
              letters. A broker that schedules retries itself counts each of them as leaving.
            runbook_url: docs/runbooks/ActiveMQDeadLetterRatioHigh.md

        - alert: ActiveMQDLQNotEmpty
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQDLQNotEmpty"})
          for: 15m
          labels:
            severity: info
          annotations:
            summary: A dead-letter queue holds messages.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
              message(s).
            runbook_url: docs/runbooks/ActiveMQDLQNotEmpty.md

        - alert: ActiveMQPrefetchChurn
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQPrefetchChurn"})
          for: 15m
          labels:
            severity: info
          annotations:
            summary: Consumers keep handing back prefetched messages.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} completes its messages, but
              re-dispatches about {{ $value | printf "%.2f" }} a second in doing so.
            runbook_url: docs/runbooks/ActiveMQPrefetchChurn.md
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
              last_over_time(activemq:scheduler_growing:messages[1h])
              and ignoring (signal) last_over_time(activemq_signal_missing{signal="scheduled messages"}[3m])
              and on (job, instance, broker) ALERTS{alertname="ActiveMQSchedulerGrowing"}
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
              The scheduler store of {{ $labels.broker }} is at {{ $value | humanizePercentage }} of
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
              The scheduler store of {{ $labels.broker }} is at {{ $value | humanizePercentage }} of
              its limit: delayed sends and broker-side retries block or fail.
            runbook_url: docs/runbooks/ActiveMQSchedulerStoreFull.md
    # Prometheus writes every active alert's text anew at each evaluation, and these can be many.
    - name: activemq-spills
      interval: 1m
      rules:
        - alert: ActiveMQSpillOnset
          expr: max without (alert, collector) (activemq:symptom{alert="ActiveMQSpillOnset"})
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: A destination is overflowing to disk.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} has more messages than fit in memory.
              {{- range printf "topk(1, {__name__=~'activemq_queue_spilled_bytes|activemq_topic_spilled_bytes',broker=%q,instance=%q,destination=%q})" $labels.broker $labels.instance $labels.destination | query }}
              About {{ .Value | humanize1024 }}B are on disk.{{ end }}
            runbook_url: docs/runbooks/ActiveMQSpillOnset.md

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
              The temp store of {{ $labels.broker }} is at {{ $value | humanizePercentage }}.
              {{- range printf "topk(3, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q} > 0)" $labels.broker $labels.instance | query }}
              {{ .Labels.destination }} has spilled about {{ .Value | humanize1024 }}B.{{ end }}
            runbook_url: docs/runbooks/ActiveMQTempStoreHigh.md

        - alert: ActiveMQTempStoreFull
          expr: max_over_time(activemq_broker_temp_usage_ratio[2m]) >= 1
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: The temp store is full.
            description: >-
              The temp store of {{ $labels.broker }} is at {{ $value | humanizePercentage }}:
              non-persistent sends block, fail or are lost.
              {{- range printf "topk(3, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q} > 0)" $labels.broker $labels.instance | query }}
              {{ .Labels.destination }} has spilled about {{ .Value | humanize1024 }}B.{{ end }}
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
              {{ $value | humanizeDuration }}.
              {{- range printf "topk(3, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q} > 0)" $labels.broker $labels.instance | query }}
              {{ .Labels.destination }} has spilled about {{ .Value | humanize1024 }}B.{{ end }}
            runbook_url: docs/runbooks/ActiveMQTempStoreFillingUp.md

        - alert: ActiveMQStoreHigh
          expr: last_over_time(activemq_broker_store_usage_ratio[3m]) > activemq:threshold:store_high_ratio
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The persistent store is nearly full.
            description: >-
              The persistent store of {{ $labels.broker }} is at {{ $value | humanizePercentage }} of
              its limit.
              {{- $broker := printf "{broker=%q,instance=%q}" $labels.broker $labels.instance }}
              {{- range printf "topk(3, activemq_queue_oldest_message_age_seconds%[1]s > 0 and activemq_queue_stored_bytes%[1]s > 0)" $broker | query }}
              {{ .Labels.destination }} has held a message for at least {{ printf "%.0f" .Value | humanizeDuration }}.{{ end }}
              {{- range printf "topk(3, activemq_queue_stored_bytes%s > 0)" $broker | query }}
              {{ .Labels.destination }} stores {{ .Value | humanize1024 }}B.{{ end }}
              {{- range printf "topk(3, activemq_durable_subscription_pending_messages%[1]s > 0 and activemq_durable_subscription_active%[1]s == 0)" $broker | query }}
              {{ .Labels.destination }} keeps {{ printf "%.0f" .Value }} message(s) for an offline subscriber.{{ end }}
            runbook_url: docs/runbooks/ActiveMQStoreHigh.md

        - alert: ActiveMQStoreFull
          expr: max_over_time(activemq_broker_store_usage_ratio[2m]) >= 1
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: The persistent store is full.
            description: >-
              The persistent store of {{ $labels.broker }} is at {{ $value | humanizePercentage }} of
              its limit: sends block, fail or are lost.
              {{- $broker := printf "{broker=%q,instance=%q}" $labels.broker $labels.instance }}
              {{- range printf "topk(3, activemq_queue_oldest_message_age_seconds%[1]s > 0 and activemq_queue_stored_bytes%[1]s > 0)" $broker | query }}
              {{ .Labels.destination }} has held a message for at least {{ printf "%.0f" .Value | humanizeDuration }}.{{ end }}
              {{- range printf "topk(3, activemq_queue_stored_bytes%s > 0)" $broker | query }}
              {{ .Labels.destination }} stores {{ .Value | humanize1024 }}B.{{ end }}
              {{- range printf "topk(3, activemq_durable_subscription_pending_messages%[1]s > 0 and activemq_durable_subscription_active%[1]s == 0)" $broker | query }}
              {{ .Labels.destination }} keeps {{ printf "%.0f" .Value }} message(s) for an offline subscriber.{{ end }}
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
              {{ $value | humanizeDuration }}.
              {{- $broker := printf "{broker=%q,instance=%q}" $labels.broker $labels.instance }}
              {{- range printf "topk(3, activemq_queue_oldest_message_age_seconds%[1]s > 0 and activemq_queue_stored_bytes%[1]s > 0)" $broker | query }}
              {{ .Labels.destination }} has held a message for at least {{ printf "%.0f" .Value | humanizeDuration }}.{{ end }}
              {{- range printf "topk(3, activemq_queue_stored_bytes%s > 0)" $broker | query }}
              {{ .Labels.destination }} stores {{ .Value | humanize1024 }}B.{{ end }}
              {{- range printf "topk(3, activemq_durable_subscription_pending_messages%[1]s > 0 and activemq_durable_subscription_active%[1]s == 0)" $broker | query }}
              {{ .Labels.destination }} keeps {{ printf "%.0f" .Value }} message(s) for an offline subscriber.{{ end }}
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
              {{ $value | humanizeDuration }}.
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
              {{ $value | humanizePercentage }}, well above its level of the last day, and still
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
              Message memory on {{ $labels.broker }} is at {{ $value | humanizePercentage }}:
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
              After garbage collection, {{ $value | humanizePercentage }} of the heap of
              {{ $labels.broker }} is still in use.
            runbook_url: docs/runbooks/ActiveMQHeapPressure.md
    - name: activemq-symptoms
      rules:
        # A collector that worked in the last quarter of an hour and does not now. When nothing can
        # be read, that is `queues`, on which all depend.
        - record: activemq:blind:bool
          labels: {when: before}
          expr: |
            (
              max_over_time(activemq_scrape_collector_success[15m]) == 1
              unless activemq_scrape_collector_success == 1
            )
            or label_replace(
              max_over_time(activemq_up[15m]) == 1 unless activemq_up == 1, "collector", "queues", "", ""
            )

        # The broker was read whole two minutes ago and has not restarted since. A destination
        # that was absent then is therefore new, and not merely newly seen.
        - record: activemq:broker_steady:bool
          expr: |
            activemq_broker_active offset 2m == 1
            and ignoring (collector) activemq_scrape_collector_success{collector="queues"} offset 2m == 1
            unless ignoring (collector)
              activemq_scrape_collector_success{collector=~"topics|consumers"} offset 2m == 0
            unless resets(activemq_broker_uptime_seconds[3m]) > 0

        - record: activemq:active:dlq
          expr: activemq_queue_dlq == 1

        - record: activemq:active:blocked_producers
          expr: activemq_queue_blocked_producers > 0

        - record: activemq:active:producers_without_room
          expr: activemq_queue_producers > 0 and ignoring (destination) activemq_broker_temp_usage_ratio >= 1

        - record: activemq:active:messages
          expr: activemq_queue_messages > 0

        # It also tells that a queue which was in trouble at the last evaluation can still be read.
        - record: activemq:active:enqueued
          expr: |
            activemq_queue_enqueued_total and (
              activemq:active:dlq
              or activemq:active:blocked_producers
              or activemq:active:producers_without_room
              or activemq:queue_stalled_since:timestamp
              or group without (alert, collector, owner, policy, client_id, subscription) (activemq:symptom)
            )

        # It bridges scrapes that cannot tell, while the queue is seen to hold messages.
        - record: activemq:active:spilling
          expr: |
            last_over_time(activemq_queue_spilling[3m]) == 1
            unless (last_over_time(activemq:active:messages[4m]) unless activemq:active:messages)

        - record: activemq:active:nothing_arrives
          expr: |
            delta(activemq_queue_enqueued_total[3m]) == 0
            and (activemq:active:blocked_producers or activemq:active:producers_without_room)

        - record: activemq:active:killed:increase10m
          expr: increase(activemq_queue_killed_total[10m]) > 0

        - record: activemq:active:dead_lettered
          expr: activemq_queue_dead_lettered_total > 0

        - record: activemq:active:dead_lettered:min10m
          expr: |
            min_over_time(activemq_queue_dead_lettered_total[10m])
            and (activemq:active:dead_lettered or activemq:active:killed:increase10m)

        - record: activemq:active:lost
          expr: activemq_queue_lost_total > 0

        - record: activemq:active:scheduled
          expr: activemq_queue_scheduled_messages > 0

        - record: activemq:active:unrouted
          expr: activemq_address_unrouted_total > 0

        - record: activemq:active:newborn
          expr: |
            group without (reason) (activemq:active:dlq or activemq:active:dead_lettered or activemq:active:lost)
            unless activemq_queue_enqueued_total offset 2m
            and ignoring (destination) activemq:broker_steady:bool

        # The age from counters cannot see a few messages that stay while others flow.
        - record: activemq:queue_held_back:seconds
          expr: |
            max without (evidence) (
              label_replace(activemq_queue_stuck_consumer_age_seconds, "evidence", "consumer", "", "")
              or label_replace(activemq_queue_left_behind_age_seconds, "evidence", "residue", "", "")
              or label_replace(activemq_queue_retry_age_seconds, "evidence", "retries", "", "")
            )

        - record: activemq:active:dequeued
          expr: activemq_queue_dequeued_total and (activemq:active:messages or activemq:active:redispatch:rate5m)

        - record: activemq:active:expired
          expr: activemq_queue_expired_total > 0 and (activemq:active:messages or activemq:active:expired:rate10m)

        - record: activemq:active:departed
          expr: activemq:active:dequeued - activemq:active:expired or activemq:active:dequeued

        # A DLQ is born holding its first message, which increase() would miss.
        - record: activemq:queue_dlq_born:bool
          expr: activemq:active:dlq and activemq:active:newborn and activemq:active:enqueued

        # The rise over the window's lowest value, because increase() would take Artemis's restart
        # at the reloaded depth for new messages.
        - record: activemq:queue_dlq_received:increase10m
          expr: |
            (activemq:active:enqueued and max_over_time(activemq:queue_dlq_born:bool[10m]))
            or (activemq:active:enqueued and activemq:active:dlq) - min_over_time(activemq_queue_enqueued_total[10m])

        - record: activemq:queue_dlq_growth:rate10m
          expr: activemq:queue_dlq_received:increase10m / 600

        - record: activemq:topic_discarding_from_birth:bool
          expr: |
            (activemq_topic_discarded_total > bool 0) == 1
            unless activemq_topic_discarded_total offset 2m
            and ignoring (destination) activemq:broker_steady:bool

        # As above: this counter can restart above zero when the exporter does.
        - record: activemq:topic_discarded:increase10m
          expr: |
            (
              activemq_topic_discarded_total
              and max_over_time(activemq:topic_discarding_from_birth:bool[10m])
            )
            or activemq_topic_discarded_total - min_over_time(activemq_topic_discarded_total[10m])

        # A destination may be first seen with its losses.
        - record: activemq:losing_from_birth:bool
          expr: |
            (activemq:active:lost > bool 0 and ignoring (reason) activemq:active:newborn)
            or (
              (activemq_topic_lost_total > bool 0) == 1
              unless ignoring (reason) activemq_topic_enqueued_total offset 2m
              and ignoring (destination, reason) activemq:broker_steady:bool
            )

        # Lean mode leaves out an idle queue's losses while they are 0, but never its redeliveries.
        - record: activemq:lost:increase10m
          expr: |
            ((activemq:active:lost or activemq_topic_lost_total > 0) and max_over_time(activemq:losing_from_birth:bool[10m]))
            or (
              activemq:active:lost
              and (count_over_time(activemq_queue_lost_total[10m]) and activemq:active:lost)
                < ignoring (reason) group_left count_over_time(activemq_queue_redelivered_total[10m])
            )
            or activemq:active:lost - min_over_time(activemq_queue_lost_total[10m]) > 0
            or (activemq_topic_lost_total > 0) - min_over_time(activemq_topic_lost_total[10m]) > 0

        - record: activemq:queue_redispatching:rate5m
          expr: |
            activemq:active:redelivery:rate5m > (
              max without (threshold) (activemq_destination_threshold{threshold="redispatch_per_second"})
              or 0 * activemq:active:redelivery:rate5m + ignoring (destination) group_left activemq:threshold:redispatch_per_second
            )
            and (activemq:active:dequeued or activemq:active:redelivered:rate5m)

        # Messages wait, and completions have stopped or are below a tenth of what they were.
        - record: activemq:queue_collapsed:bool
          expr: activemq:active:messages > bool 0 and activemq:active:slowed

        - record: activemq:queue_unconsumed:messages
          expr: activemq:active:messages and activemq:active:unconsumed

        # The consumers' own figure stands in when a statistics reset has spoilt the queue's.
        - record: activemq:queue_holding:messages
          expr: |
            (
              activemq_queue_inflight_messages > 0
              or activemq_queue_prefetch_saturation_ratio * activemq_queue_prefetch_capacity_messages > 0
            )
            and activemq:active:messages
            and activemq:active:dequeued

        # Since when consumers have held messages and the next rule's count has stood still. Kept here
        # and not in the exporter, so that it outlives a restart of the exporter.
        - record: activemq:queue_stalled_since:timestamp
          expr: |
            (
              activemq:queue_stalled_since:timestamp
              and activemq:queue_holding:messages
              and activemq:active:departed == activemq:queue_departed:last
            )
            or 0 * activemq:queue_holding:messages + time()
            or (
              activemq:queue_stalled_since:timestamp
              and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}
              unless activemq:active:enqueued
            )

        - record: activemq:queue_departed:last
          expr: |
            (activemq:active:departed or activemq:queue_departed:last)
            and activemq:queue_stalled_since:timestamp

        - record: activemq:queue_stalled:messages
          expr: activemq:queue_holding:messages and time() - activemq:queue_stalled_since:timestamp >= 240

        - record: activemq:queue_stall_limit:seconds
          expr: |
            max without (threshold) (activemq_destination_threshold{threshold="stall_seconds"})
            or 0 * (activemq_queue_stuck_consumer_age_seconds or activemq:queue_holding:messages)
              + ignoring (destination) group_left activemq:threshold:stall_seconds

        - record: activemq:queue_stalled:seconds
          expr: |
            time() - activemq:queue_stalled_since:timestamp > activemq:queue_stall_limit:seconds

        - record: activemq:active:age_override
          expr: |
            max without (threshold) (activemq_destination_threshold{threshold="max_age_seconds"})
            or 0 * (activemq:active:messages or activemq:queue_held_back:seconds)
              + ignoring (destination, threshold) group_left () activemq_alert_threshold{threshold="max_age_seconds"}

        # Consumers are at work, and the backlog is clearly down from its peak or falls at most
        # scrapes. resets() counts those falls. Draining between bursts does not count, while both peaks
        # and troughs rise.
        - record: activemq:queue_catching_up:bool
          expr: |
            (
              activemq:active:messages
                < 0.95 * max_over_time(activemq:active:messages[20m])
                <= 1.05 * min_over_time(activemq:active:messages[5m])
              or (resets(activemq:active:messages[10m]) > 0) > 0.75 * changes(activemq:active:messages[10m])
            ) > bool 0
            and activemq_queue_oldest_message_age_seconds > 300
            and (activemq:active:released:rate5m > 0 or activemq:queue_holding:messages)
            unless (
              max_over_time(activemq:active:messages[10m]) > max_over_time(activemq:active:messages[10m] offset 10m)
              and min_over_time(activemq:active:messages[10m]) > activemq:active:messages:earlier_min10m
            )

        # When all of a queue's messages were last scheduled for later, and not for a retry.
        - record: activemq:queue_not_due:timestamp
          expr: |
            0 * (
              activemq:active:scheduled >= activemq:active:messages
              unless delta(activemq_queue_acknowledge_attempts_total[15m]) > delta(activemq_queue_dequeued_total[15m])
            ) + time()
            or (
              activemq:queue_not_due:timestamp
              and last_over_time(activemq_queue_scheduled_messages[15m])
              unless (activemq_queue_scheduled_messages unless activemq:active:messages)
            )

        - record: activemq:queue_due:seconds
          expr: |
            time() - activemq:queue_not_due:timestamp < activemq_queue_oldest_message_age_seconds
            or activemq_queue_oldest_message_age_seconds

        # The longest wait that is not by design. An offline subscription has an alert of its own.
        - record: activemq:queue_waiting:seconds
          expr: |
            (
              (
                activemq:queue_due:seconds
                unless (activemq:queue_catching_up:bool unless activemq:active:age_override)
                unless (
                  activemq:active:messages <= 2 * activemq:active:scheduled
                  and activemq:active:released:rate5m > 0
                )
                unless activemq:queue_due:seconds < activemq:queue_held_back:seconds
              )
              or activemq:queue_held_back:seconds
            ) > 0
            unless activemq:active:dlq
            unless activemq_queue_expiry_queue
            unless (activemq_queue_replaced_total unless activemq:active:age_override)
            unless (
              activemq:active:consumers == 0
              and ignoring (address, routing_type) activemq_queue_address_info{routing_type="multicast"}
              unless activemq_destination_critical
            )

        # Classic sends expired persistent messages to the DLQ. Where expiry is allowed for, they are
        # no failures. Artemis, which alone has killed_total, keeps the two apart. Dead letters are
        # read later than the other counts, so the dequeues must bear them out.
        - record: activemq:queue_expires_by_design:bool
          expr: |
            group without (threshold, alert) (
              activemq_destination_threshold{threshold="expired_per_second"}
              or activemq_destination_exempt{alert="ActiveMQMessagesExpiring"}
            )
            unless (
              activemq:active:dead_lettered:delta15m
              and activemq:active:dequeued:delta15m
              unless activemq:active:dead_lettered:delta15m <= 1.1 * activemq:active:expired:delta15m
              unless activemq:active:dequeued:delta15m <= 1.1 * activemq:active:expired:delta15m
            )
            unless activemq_queue_killed_total

        # Artemis counts a purge as dead letters, so there a DLQ must have received something.
        - record: activemq:queue_dead_letter:ratio15m
          expr: |
            activemq:active:dead_lettered:delta15m / activemq:active:dequeued:delta15m
            > (
              max without (threshold) (activemq_destination_threshold{threshold="dead_letter_ratio"})
              or 0 * activemq:active:dead_lettered + ignoring (destination) group_left activemq:threshold:dead_letter_ratio
            )
            unless activemq:queue_expires_by_design:bool
            unless (
              activemq_queue_killed_total
              unless ignoring (destination) max_over_time(activemq:queue_dlq_received:increase10m[10m]) > 0
            )

        # A quiet critical queue can lose all it gets and stay below any rate.
        - record: activemq:queue_expired:ratio15m
          expr: |
            activemq:active:expired:delta15m / activemq:active:dequeued:delta15m
            > (
              max without (threshold) (activemq_destination_threshold{threshold="dead_letter_ratio"})
              or 0 * activemq_destination_critical + ignoring (destination) group_left activemq:threshold:dead_letter_ratio
            )
            and activemq_destination_critical
            unless activemq:active:dlq
            unless activemq_queue_expiry_queue
            unless ignoring (threshold) activemq_destination_threshold{threshold="expired_per_second"}
            unless ignoring (destination, threshold) activemq_alert_threshold{threshold="expired_per_second"}

        - record: activemq:queue_failing_from_birth:bool
          expr: |
            activemq:active:dead_lettered > bool 0 and activemq:active:newborn

        # Each DLQ's own sources. A new queue may have been first seen with dead letters.
        - record: activemq:dead_letter_source:increase10m
          expr: |
            activemq_queue_dead_letter_route_info * ignoring (dlq) group_left () (
              (activemq:active:dead_lettered and max_over_time(activemq:queue_failing_from_birth:bool[10m]))
              or activemq:active:dead_lettered - activemq:active:dead_lettered:min10m > 0
            )

        # The sources that anyone wants to hear of, with their owners.
        - record: activemq:dead_letter_blame:increase10m
          expr: |
            (
              activemq:dead_letter_source:increase10m
                * ignoring (dlq, owner) group_left (owner) activemq_destination_owner
              or ignoring (owner) activemq:dead_letter_source:increase10m
            )
            unless ignoring (dlq, owner) activemq:queue_expires_by_design:bool
            unless ignoring (dlq, owner, alert) activemq_destination_exempt{alert=~"all|ActiveMQDLQGrowing"}

        # A job that stall_seconds allows for is not too old by default either.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQMessagesTooOld, collector: consumers}
          expr: |
            activemq:queue_waiting:seconds > (
              activemq:active:age_override
              or 0 * activemq:queue_waiting:seconds + ignoring (destination) group_left activemq:threshold:max_age
            )
            unless (
              activemq:queue_waiting:seconds <= activemq:queue_stall_limit:seconds
              unless activemq:active:age_override
            )

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQConsumersStalled, collector: queues}
          expr: |
            activemq:queue_holding:messages and activemq:queue_stalled:seconds

        # When all hang at once, the queue may count as stalled a little later than a consumer does.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQConsumerStuck, collector: consumers}
          expr: |
            activemq_queue_stuck_consumer_age_seconds > activemq:queue_stall_limit:seconds
            unless time() - activemq:queue_stalled_since:timestamp > 0.8 * activemq:queue_stall_limit:seconds

        # A consumer that polls is rarely connected during a scrape, but it leaves dequeues.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQBacklogWithoutConsumers, collector: queues}
          expr: |
            activemq:queue_unconsumed:messages >= (
              max without (threshold) (activemq_destination_threshold{threshold="backlog_messages"})
              or 0 * activemq:queue_unconsumed:messages + ignoring (destination) group_left activemq:threshold:backlog_messages
            )
            and activemq:active:consumers == 0
            unless activemq:queue_unconsumed:messages <= activemq:active:scheduled
            unless activemq:active:dlq
            unless activemq_queue_expiry_queue
            unless activemq_queue_replaced_total
            unless activemq_queue_oldest_message_age_seconds <= activemq:active:age_override
            unless ignoring (address, routing_type) activemq_queue_address_info{routing_type="multicast"}

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQConsumersStarved, collector: queues}
          expr: |
            activemq:queue_unconsumed:messages >= (
              max without (threshold) (activemq_destination_threshold{threshold="backlog_messages"})
              or 0 * activemq:queue_unconsumed:messages + ignoring (destination) group_left activemq:threshold:backlog_messages
            )
            and activemq:active:consumers > 0
            and (activemq:queue_uncached:bool or activemq:active:spilling)
            unless activemq:queue_stalled:messages
            unless activemq:queue_redispatching:rate5m
            unless activemq:queue_paused:bool
            unless activemq_queue_missing_messages > 0

        # resets() counts the times that the backlog fell: a subscriber that polls makes it fall.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQDurableSubscriptionAbandoned, collector: durable}
          expr: |
            (
              activemq_durable_subscription_pending_messages
                >= ignoring (client_id, subscription, threshold) group_left ()
                activemq_destination_threshold{threshold="backlog_messages"}
              or (
                activemq_durable_subscription_pending_messages
                  >= ignoring (destination, client_id, subscription) group_left activemq:threshold:backlog_messages
                unless ignoring (client_id, subscription, threshold)
                  activemq_destination_threshold{threshold="backlog_messages"}
              )
            )
            and activemq_durable_subscription_active == 0
            and resets(activemq_durable_subscription_pending_messages[10m]) == 0

        # Re-dispatch alone proves nothing: a healthy consumer that reconnects for each message hands
        # its whole prefetch back every time. True redeliveries need only rival the completions.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQRedeliveryDivergence, collector: queues}
          expr: |
            activemq:queue_redispatching:rate5m
            and (
              activemq:queue_collapsed:bool
              or (
                activemq:active:dead_lettered:rate5m
                unless activemq:active:dead_lettered:rate5m <= activemq:active:expired:rate5m
              )
              or rate(activemq_queue_killed_total[5m]) > 0
              or activemq:active:redelivered:rate5m > 0.8 * activemq:active:released:rate5m
            )

        # Once for each owner among its sources, and once more if they do not explain what it received.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQDLQGrowing, collector: dead-letters}
          expr: |
            sum without (dlq) (label_replace(
              sum without (destination) (activemq:dead_letter_blame:increase10m), "destination", "$1", "dlq", "(.*)"
            ))
            and ignoring (owner) activemq:queue_dlq_received:increase10m > 0
            or (
              activemq:queue_dlq_received:increase10m > 0
              unless activemq:queue_dlq_received:increase10m <= ignoring (dlq) 5 + 2 * label_replace(
                sum without (destination) (activemq:dead_letter_source:increase10m), "destination", "$1", "dlq", "(.*)"
              )
              unless ignoring (destination, collector, when) activemq:blind:bool{collector="dead-letters"}
            )

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQDeadLetterRatioHigh, collector: dead-letters}
          expr: |
            activemq:queue_dead_letter:ratio15m and activemq:active:dead_lettered:delta15m >= 3

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQDLQNotEmpty, collector: queues}
          expr: |
            activemq:active:messages and activemq:active:dlq

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQPrefetchChurn, collector: queues}
          expr: |
            activemq:active:redispatch:rate5m > 1
            and activemq:active:redispatch:rate5m > activemq:active:released:rate5m
            and activemq:active:dequeued
            unless activemq_queue_acknowledge_attempts_total
            unless activemq:queue_collapsed:bool
            unless activemq:active:dead_lettered:rate5m

        # Flow control that lets messages through is at work, not at fault. The broker does not report
        # a producer that a topic subscriber's full cursor holds, so the last part infers it.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQProducersBlocked, collector: producers}
          expr: |
            (activemq:active:blocked_producers and activemq:active:nothing_arrives)
            or (activemq_topic_blocked_producers > 0 and delta(activemq_topic_enqueued_total[3m]) == 0)
            or (
              activemq_topic_producers > 0
              and activemq_topic_spilling == 1
              and delta(activemq_topic_enqueued_total[3m]) == 0
              and ignoring (destination) activemq_broker_temp_usage_ratio >= 1
            )

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQProbableSilentLoss, collector: producers}
          expr: |
            activemq:active:producers_without_room
            and activemq:active:nothing_arrives
            and (activemq:active:spilling or activemq:active:enqueued:increase15m)
            unless activemq:active:blocked_producers
            unless activemq:queue_producers_hidden:bool
            unless ignoring (destination, collector) activemq_scrape_collector_success{collector="producers"} == 0
            unless delta(activemq_queue_refused_total[3m]) == 0

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQMessagesLost, collector: plugin}
          expr: |
            sum without (reason) (activemq:lost:increase10m)

        # A refused send can leave one message counted.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQSpilledMessagesLost, collector: cursors}
          expr: |
            activemq_queue_missing_messages > 1

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQAddressFull, collector: policies}
          expr: |
            activemq_address_full == 1

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQMessagesDiscarded, collector: consumers}
          expr: |
            activemq:topic_discarded:increase10m > 0

        - record: activemq:symptom:seen
          labels: {alert: ActiveMQMessagesExpiring, collector: queues}
          expr: |
            (activemq:active:expired:rate10m or rate(activemq_topic_expired_total[10m]))
            > (
              max without (threshold) (activemq_destination_threshold{threshold="expired_per_second"})
              or 0 * (activemq:active:expired or activemq_topic_expired_total > 0)
                + ignoring (destination) group_left activemq:threshold:expired_per_second
            )
            unless activemq:active:dlq
            unless activemq_queue_expiry_queue

        # It is normal for a topic to have no subscriber. Lean mode leaves out an idle queue's address
        # until its first such message, so that it is in fewer scrapes than the queue and the collector.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQMessagesUnrouted, collector: addresses}
          expr: |
            (
              (
                activemq:active:unrouted
                and (count_over_time(activemq_address_unrouted_total[10m]) and activemq:active:unrouted)
                  < ignoring (destination, collector) group_left ()
                  sum_over_time(activemq_scrape_collector_success{collector="addresses"}[10m])
                  < count_over_time(activemq_queue_killed_total[10m])
              )
              or (increase(activemq_address_unrouted_total[10m]) > 0 and activemq:active:unrouted)
            )
            unless last_over_time(activemq_topic_enqueued_total[15m])

        # A purge also counts as killed, but comes with no failed attempts.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQFailedMessagesDropped, collector: queues}
          expr: |
            activemq:active:killed:increase10m
            and activemq_queue_killed_total > 0
            and activemq:active:dead_lettered:min10m
            and activemq:active:rolling_back
            unless activemq:active:dead_lettered > activemq:active:dead_lettered:min10m

        # Neither usage helps: memory falls to 0 in a spill, and temp usage reads 0% for the first 500
        # MB of a stock limit.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQSpillOnset, collector: queues}
          expr: |
            (activemq:active:spilling unless (activemq:active:dlq unless activemq:dlq_may_overflow:bool))
            or (last_over_time(activemq_topic_spilling[3m]) == 1 and activemq_topic_enqueued_total)
            or activemq_topic_spilling == 1

        # What pages on a critical queue besides other alerts' symptoms: dead letters however few,
        # the same share of expiries, retries that have stopped all progress, and a growing backlog
        # that is half way to the default age and will reach it. Retries must be 3 minutes old only to
        # begin the symptom, since a gap in the scrapes leaves a hole in their past.
        - record: activemq:symptom:seen
          labels: {alert: ActiveMQCriticalQueueFailing, collector: dead-letters}
          expr: |
            activemq_destination_critical
            and (
              (
                activemq:queue_dead_letter:ratio15m
                unless ignoring (alert) activemq_destination_exempt{alert="ActiveMQDeadLetterRatioHigh"}
              )
              or (
                activemq:queue_expired:ratio15m
                unless ignoring (alert) activemq_destination_exempt{alert="ActiveMQMessagesExpiring"}
              )
              or (
                activemq:queue_redispatching:rate5m
                and ignoring (alert, collector, owner) (
                  max_over_time(activemq:queue_redispatching:rate5m[1m] offset 3m)
                  or activemq:symptom{alert="ActiveMQCriticalQueueFailing"}
                )
                and (
                  activemq:queue_collapsed:bool
                  or (activemq:active:released:rate5m < 0.001 and activemq_queue_redelivered_total)
                )
                unless ignoring (alert) activemq_destination_exempt{alert="ActiveMQRedeliveryDivergence"}
              )
              or (
                (
                  (activemq:queue_waiting:seconds and activemq_destination_critical)
                  > ignoring (destination) group_left activemq:threshold:max_age / 2
                ) + 900 * deriv(activemq:queue_waiting:seconds[10m])
                  > ignoring (destination) group_left activemq:threshold:max_age
                and activemq:active:messages > 1.1 * avg_over_time(activemq:active:messages[2m] offset 5m)
                and activemq:active:released:rate5m > 0
                unless activemq:active:age_override
                unless ignoring (alert) activemq_destination_exempt{alert="ActiveMQMessagesTooOld"}
              )
            )

        # Again, because a scrape can land while this group runs.
        - record: activemq:blind:bool
          labels: {when: after}
          expr: |
            (
              max_over_time(activemq_scrape_collector_success[15m]) == 1
              unless activemq_scrape_collector_success == 1
            )
            or label_replace(
              max_over_time(activemq_up[15m]) == 1 unless activemq_up == 1, "collector", "queues", "", ""
            )

        # These rest on rates. After so long without the destination, those need minutes of new scrapes.
        # The symptom must have been seen lately, or gap after gap would hold it for ever.
        - record: activemq:symptom:in_long_gap
          expr: |
            activemq:symptom{alert=~"ActiveMQ(ProducersBlocked|ProbableSilentLoss|BacklogWithoutConsumers|ConsumersStarved|RedeliveryDivergence|PrefetchChurn|MessagesExpiring|CriticalQueueFailing)"} offset 2m
            and ignoring (owner) last_over_time(activemq:symptom:wanted[17m])
            and ignoring (collector, destination, alert, owner, when) activemq:blind:bool{collector=~"queues|topics"}
            unless ignoring (alert, collector, owner)
              (last_over_time(activemq:active:enqueued[2m]) or last_over_time(activemq_topic_enqueued_total[2m]))

        # Queues with a symptom that could be read from the start of this group until now. It is
        # needed only while something else cannot be.
        - record: activemq:queue_readable:bool
          expr: |
            activemq:active:enqueued >= bool 0
            and ignoring (destination, collector, when) activemq:blind:bool
            unless ignoring (destination, collector, when) (
              activemq:blind:bool{collector="queues", when="after"}
              unless ignoring (when) activemq:blind:bool{when="before"}
            )

        - record: activemq:symptom:wanted
          expr: |
            activemq:symptom:seen
            unless ignoring (collector, owner, policy, client_id, subscription) activemq_destination_exempt
            unless ignoring (alert, collector, owner, policy, client_id, subscription)
              activemq_destination_exempt{alert="all"}

        # A dead letter's owner is its source's, and is there already. The last four parts keep what
        # this rule gave last time, while the symptom's collector, its whole destination or the rates
        # that it rests on are missing.
        - record: activemq:symptom
          expr: |
            activemq:symptom:wanted{owner!=""}
            or activemq:symptom:wanted{owner=""}
              * ignoring (alert, collector, owner, policy, client_id, subscription) group_left (owner)
              activemq_destination_owner
            or (
              activemq:symptom:wanted{owner=""}
              unless ignoring (alert, collector, owner, policy, client_id, subscription) activemq_destination_owner
            )
            or (
              activemq:symptom{collector!="queues"}
              and ignoring (destination, alert, owner, policy, client_id, subscription, when) activemq:blind:bool
              unless (
                activemq:symptom{collector="consumers"}
                and ignoring (alert, collector, owner) (activemq:queue_readable:bool unless activemq:active:messages)
              )
            )
            or (
              activemq:symptom{collector="policies"}
              and ignoring (collector, destination, alert, owner, policy, when)
                activemq:blind:bool{collector="addresses"}
            )
            or (
              activemq:symptom
              and ignoring (collector, destination, alert, owner, policy, client_id, subscription, when)
                activemq:blind:bool{collector=~"queues|topics|addresses"}
              unless ignoring (alert, collector, owner, policy, client_id, subscription)
                (activemq:queue_readable:bool or activemq_topic_enqueued_total)
            )
            or (
              activemq:symptom
              and last_over_time(activemq:symptom:in_long_gap[4m])
              and ignoring (alert, collector, owner) (
                activemq:active:messages
                or activemq:active:blocked_producers
                or activemq:active:producers_without_room
                or activemq_topic_enqueued_total
              )
            )

        # For notifications. A scrape that fails in part gives a vaguer cause, and one that fails none.
        - record: activemq:symptom_cause:info
          expr: |
            (
              activemq:symptom_cause:info
              and ignoring (destination, cause, collector, when)
                activemq:blind:bool{collector=~"queues|consumers|transactions"}
            )
            or ignoring (cause) (
              activemq_queue_cause_info and ignoring (cause, alert, collector, owner) activemq:symptom
            )

    # What notifications say of a queue, under one name, because a query in an alert's text is run for
    # every such alert at every evaluation. The texts tell the details in the order of their numbers.
    - name: activemq-details
      interval: 1m
      rules:
        - record: activemq:symptom_detail
          labels: {detail: 0 stall}
          expr: last_over_time(activemq:queue_stalled:seconds[15m])

        - record: activemq:symptom_detail
          labels: {detail: 1 depth}
          expr: |
            (
              activemq:active:messages
              or last_over_time(activemq:active:messages[15m])
                and ignoring (destination, collector, when) activemq:blind:bool{collector="queues"}
            )
            and ignoring (alert, collector, owner) activemq:symptom

        - record: activemq:symptom_detail
          labels: {detail: 2 wait}
          expr: last_over_time(activemq:queue_waiting:seconds[2m]) > 60 and last_over_time(activemq_destination_critical[2m])

        - record: activemq:symptom_detail
          labels: {detail: 3 dead letters}
          expr: last_over_time(activemq:queue_dead_letter:ratio15m[2m])

        - record: activemq:symptom_detail
          labels: {detail: 4 expired}
          expr: last_over_time(activemq:queue_expired:ratio15m[2m])

        - record: activemq:symptom_detail
          labels: {detail: 5 loss}
          expr: activemq:symptom{alert=~"ActiveMQ(MessagesExpiring|MessagesDiscarded|MessagesLost|SpilledMessagesLost|FailedMessagesDropped)"}

        - record: activemq:symptom_detail
          labels: {detail: 6 cause}
          expr: activemq:symptom_cause:info

        - record: activemq:symptom_detail
          labels: {detail: 7 client}
          expr: last_over_time(activemq_queue_stuck_consumer_info[2m])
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
        # Not "_seconds": a series whose name ends in _age_seconds grows with the clock.
        - record: activemq:threshold:max_age
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="max_age_seconds"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 900
        - record: activemq:threshold:stall_seconds
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="stall_seconds"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 600
        - record: activemq:threshold:dead_letter_ratio
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="dead_letter_ratio"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 0.1
        - record: activemq:threshold:redispatch_per_second
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="redispatch_per_second"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 0.05
        - record: activemq:threshold:expired_per_second
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="expired_per_second"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 0.01
        - record: activemq:threshold:fill_seconds
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="fill_seconds"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 14400
        - record: activemq:threshold:backlog_messages
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="backlog_messages"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 10
        - record: activemq:threshold:scheduled_messages
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="scheduled_messages"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 10
        - record: activemq:threshold:failing_queues
          expr: |
            max without (threshold) (last_over_time(activemq_alert_threshold{threshold="failing_queues"}[3m]))
            or 0 * last_over_time(activemq_up[15m]) + 3
