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
          expr: activemq_up == 0 unless ignoring (ha_group, member) activemq_broker_ha_info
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
          expr: activemq_broker_active == 0 unless ignoring (ha_group, member) activemq_broker_ha_info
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
          expr: activemq:ha_group_active:sum == 0
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: A failover group has no active broker.
            description: >-
              No member of the group {{ $labels.ha_group }} has been seen active for 2 minutes.
            runbook_url: docs/runbooks/ActiveMQNoActiveBroker.md

        - alert: ActiveMQMultipleActiveBrokers
          expr: activemq:ha_group_active:sum > 1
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
            activemq_scrape_error{reason!~"connection_refused|not_started"}
            * ignoring (reason, ha_group, member) group_left (ha_group) activemq_broker_ha_info
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: A member of a failover group fails in a way that a standby does not.
            description: >-
              {{ $labels.broker }} in the group {{ $labels.ha_group }} cannot be read:
              {{ $labels.reason }}.
            runbook_url: docs/runbooks/ActiveMQStandbyUnreadable.md

        # JMX does not list the peers that a link should have, so one that has several is held to its
        # best of the last hour.
        - alert: ActiveMQLinkDown
          expr: |
            (activemq_link_peers and activemq_link_up == 0)
            or activemq_link_peers < max_over_time(activemq_link_peers[1h])
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A link to another broker is down.
            description: >-
              The {{ $labels.kind }} {{ $labels.link }} on {{ $labels.broker }} has lost a peer, or
              cannot reach one. Connected peers: {{ $value | printf "%.0f" }}.
            runbook_url: docs/runbooks/ActiveMQLinkDown.md
    - name: activemq-backlog
      rules:
        # A consumer that polls is rarely connected during a scrape, but it leaves dequeues.
        - alert: ActiveMQBacklogWithoutConsumers
          expr: |
            activemq_queue_messages >= ignoring (destination) group_left activemq:threshold:backlog_messages
            and activemq_queue_consumers == 0
            and delta(activemq_queue_dequeued_total[5m]) <= delta(activemq_queue_expired_total[5m])
            unless activemq_queue_messages <= activemq_queue_scheduled_messages
            unless activemq_queue_dlq == 1
            unless activemq_queue_expiry_queue
            unless ignoring (address, routing_type) activemq_queue_address_info{routing_type="multicast"}
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQBacklogWithoutConsumers"}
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
          expr: |
            activemq_queue_messages >= ignoring (destination) group_left activemq:threshold:backlog_messages
            and activemq_queue_consumers > 0
            and (activemq_queue_cache_enabled == 0 or activemq_queue_spilling == 1)
            and delta(activemq_queue_dequeued_total[5m]) <= delta(activemq_queue_expired_total[5m])
            unless activemq:queue_stalled:messages
            unless activemq:queue_redispatching:rate5m
            unless activemq_queue_paused == 1
            unless activemq_queue_missing_messages > 0
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQConsumersStarved"}
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: Consumers get nothing although a backlog is on disk.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
              messages, yet its consumers have been given none for at least 10 minutes.
            runbook_url: docs/runbooks/ActiveMQConsumersStarved.md

        # resets() counts the times that the backlog fell: a subscriber that polls makes it fall.
        - alert: ActiveMQDurableSubscriptionAbandoned
          expr: |
            activemq_durable_subscription_pending_messages
            >= ignoring (destination, client_id, subscription) group_left activemq:threshold:backlog_messages
            and activemq_durable_subscription_active == 0
            and resets(activemq_durable_subscription_pending_messages[10m]) == 0
            unless ignoring (alert, client_id, subscription)
              activemq_destination_exempt{alert=~"all|ActiveMQDurableSubscriptionAbandoned"}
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

        - alert: ActiveMQCollectorFailing
          expr: activemq_scrape_collector_success == 0 and ignoring (collector) activemq_up == 1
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
          expr: activemq_destinations_omitted{reason!="filter"} > 0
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
          expr: amq_exporter_config_last_reload_successful == 0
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
          expr: sum without (severity) (activemq_finding{severity!="info"})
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
    - name: activemq-loss
      rules:
        # Flow control that lets messages through is at work, not at fault. The broker does not report
        # a producer that a topic subscriber's full cursor holds, so the last part infers it.
        - alert: ActiveMQProducersBlocked
          expr: |
            (
              (activemq_queue_blocked_producers > 0 and delta(activemq_queue_enqueued_total[3m]) == 0)
              or (activemq_topic_blocked_producers > 0 and delta(activemq_topic_enqueued_total[3m]) == 0)
              or (
                activemq_topic_producers > 0
                and activemq_topic_spilling == 1
                and delta(activemq_topic_enqueued_total[3m]) == 0
                and ignoring (destination) activemq_broker_temp_usage_ratio >= 1
              )
            )
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQProducersBlocked"}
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
          expr: |
            activemq_queue_producers > 0
            and activemq_queue_blocked_producers == 0
            and delta(activemq_queue_enqueued_total[3m]) == 0
            and (activemq_queue_spilling == 1 or delta(activemq_queue_enqueued_total[15m]) > 0)
            and ignoring (destination) activemq_broker_temp_usage_ratio >= 1
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQProbableSilentLoss"}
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

        # A refused send can leave one message counted.
        - alert: ActiveMQSpilledMessagesLost
          expr: |
            activemq_queue_missing_messages > 1
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQSpilledMessagesLost"}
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
          expr: |
            activemq_address_full == 1
            unless ignoring (alert, policy)
              activemq_destination_exempt{alert=~"all|ActiveMQAddressFull"}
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
          expr: |
            activemq:topic_discarded:increase10m > 0
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQMessagesDiscarded"}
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
          expr: |
            (rate(activemq_queue_expired_total[10m]) > 0 or rate(activemq_topic_expired_total[10m]))
            > ignoring (destination) group_left activemq:threshold:expired_per_second
            unless activemq_queue_dlq == 1
            unless activemq_queue_expiry_queue
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQMessagesExpiring"}
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: Messages are expiring before they are consumed.
            description: >-
              {{ $value | printf "%.2f" }} messages a second expire in {{ $labels.destination }} on
              {{ $labels.broker }}.
            runbook_url: docs/runbooks/ActiveMQMessagesExpiring.md

        # It is normal for a topic to have no subscriber.
        - alert: ActiveMQMessagesUnrouted
          expr: |
            increase(activemq_address_unrouted_total[10m]) > 0
            unless activemq_topic_enqueued_total
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQMessagesUnrouted"}
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: Messages sent to an Artemis address reach no queue.
            description: >-
              About {{ $value | printf "%.0f" }} messages sent to {{ $labels.destination }} on
              {{ $labels.broker }} found no queue in the last 10 minutes.
            runbook_url: docs/runbooks/ActiveMQMessagesUnrouted.md

        # A purge also counts as killed, but comes with no failed attempts.
        - alert: ActiveMQFailedMessagesDropped
          expr: |
            increase(activemq_queue_killed_total[10m]) > 0
            and activemq_queue_dead_lettered_total == 0
            and delta(activemq_queue_acknowledge_attempts_total[10m]) > delta(activemq_queue_dequeued_total[10m])
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQFailedMessagesDropped"}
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
    - name: activemq-recording
      rules:
        # The broker was read whole two minutes ago and has not restarted since. A destination
        # that was absent then is therefore new, and not merely newly seen.
        - record: activemq:broker_steady:bool
          expr: |
            activemq_broker_active offset 2m == 1
            and ignoring (collector) activemq_scrape_collector_success{collector="queues"} offset 2m == 1
            unless ignoring (collector)
              activemq_scrape_collector_success{collector=~"topics|consumers"} offset 2m == 0
            unless resets(activemq_broker_uptime_seconds[3m]) > 0

        # A DLQ is born holding its first message, which increase() would miss.
        - record: activemq:queue_dlq_born:bool
          expr: |
            activemq_queue_dlq == 1
            unless activemq_queue_dlq offset 2m
            and ignoring (destination) activemq:broker_steady:bool

        # The rise over the window's lowest value, because increase() would take Artemis's restart
        # at the reloaded depth for new messages.
        - record: activemq:queue_dlq_received:increase10m
          expr: |
            (activemq_queue_enqueued_total and max_over_time(activemq:queue_dlq_born:bool[10m]))
            or (
              activemq_queue_enqueued_total - min_over_time(activemq_queue_enqueued_total[10m])
              and activemq_queue_dlq == 1
            )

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

        # Classic counts an expired persistent message as a dead letter too, so only the larger of
        # the two is taken off. Its purges count as completions.
        - record: activemq:queue_completion:rate5m
          expr: |
            rate(activemq_queue_acknowledged_total[5m])
            or clamp_min(
              rate(activemq_queue_dequeued_total[5m])
              - (
                rate(activemq_queue_dead_lettered_total[5m]) > rate(activemq_queue_expired_total[5m])
                or rate(activemq_queue_expired_total[5m])
              ),
              0
            )

        # An estimate: deliveries that neither left the queue nor added to what is in flight.
        - record: activemq:queue_redispatch:rate5m
          expr: |
            clamp_min(
              (
                rate(activemq_queue_dispatched_total[5m])
                or rate(activemq_queue_acknowledge_attempts_total[5m])
              )
              - rate(activemq_queue_dequeued_total[5m])
              - (
                delta(activemq_queue_inflight_messages[5m]) / 300 > 0
                or 0 * activemq_queue_dequeued_total
              ),
              0
            )
            unless resets(activemq_queue_dequeued_total[5m]) > 0

        - record: activemq:queue_redispatching:rate5m
          expr: |
            activemq:queue_redispatch:rate5m
            > ignoring (destination) group_left activemq:threshold:redispatch_per_second

        # Messages wait, and completions have stopped or are below a tenth of what they were.
        - record: activemq:queue_collapsed:bool
          expr: |
            (activemq_queue_messages > bool 0) == 1
            and (
              activemq:queue_completion:rate5m < 0.001
              or (
                activemq:queue_completion:rate5m
                  < 0.1 * avg_over_time(activemq:queue_completion:rate5m[30m] offset 5m)
                and delta(activemq_queue_messages[5m]) > 0
              )
            )

        # The consumers' own figure stands in when a statistics reset has spoilt the queue's.
        - record: activemq:queue_stalled:messages
          expr: |
            (
              activemq_queue_inflight_messages > 0
              or activemq_queue_prefetch_saturation_ratio * activemq_queue_prefetch_capacity_messages > 0
            )
            and activemq_queue_messages > 0
            and delta(activemq_queue_dequeued_total[5m]) <= delta(activemq_queue_expired_total[5m])

        # An estimate of rollbacks, broker-wide: a message needs at most two journal writes on its
        # way in and two on its way out, and checkpoints add a few a minute.
        - record: activemq:store_unexplained_writes:rate5m
          expr: |
            clamp_min(
              rate(activemq_store_writes_total[5m])
              - 2 * sum without (destination) (
                rate(activemq_queue_enqueued_total[5m]) + rate(activemq_queue_dequeued_total[5m])
              )
              - 2 * (
                sum without (destination) (
                  rate(activemq_topic_enqueued_total[5m]) + rate(activemq_topic_dequeued_total[5m])
                )
                or 0 * activemq_store_writes_total
              )
              - 0.5,
              0
            )

        - record: activemq:storage_usage:ratio
          expr: |
            label_replace(activemq_broker_temp_usage_ratio, "store", "temp", "", "")
            or label_replace(activemq_broker_store_usage_ratio, "store", "persistent", "", "")

        # Seconds left at the last half hour's pace; absent unless it is still growing.
        - record: activemq:storage_time_to_full:seconds
          expr: |
            (1 - activemq:storage_usage:ratio > 0) / (deriv(activemq:storage_usage:ratio[30m]) > 0)
            and delta(activemq:storage_usage:ratio[10m]) > 0

        - record: activemq:disk_time_to_full:seconds
          expr: |
            min without (store) (
              activemq_directory_filesystem_free_bytes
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
    - name: activemq-redelivery
      rules:
        # Re-dispatch alone proves nothing: a healthy consumer that reconnects for each message hands
        # its whole prefetch back every time.
        - alert: ActiveMQRedeliveryDivergence
          expr: |
            activemq:queue_redispatching:rate5m
            and (
              activemq:queue_collapsed:bool
              or rate(activemq_queue_dead_lettered_total[5m]) > rate(activemq_queue_expired_total[5m])
              or rate(activemq_queue_killed_total[5m]) > 0
            )
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQRedeliveryDivergence"}
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Messages are delivered again and again.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} re-dispatches about
              {{ $value | printf "%.2f" }} messages a second, while completions have collapsed or dead
              letters rise.
            runbook_url: docs/runbooks/ActiveMQRedeliveryDivergence.md

        - alert: ActiveMQConsumersStalled
          expr: |
            activemq:queue_stalled:messages
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQConsumersStalled"}
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: Consumers hold messages and acknowledge none.
            description: >-
              Consumers of {{ $labels.destination }} on {{ $labels.broker }} hold
              {{ $value | printf "%.0f" }} message(s) and have acknowledged none for at least 10
              minutes.
              {{- range printf "activemq_queue_oldest_transaction_age_seconds{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query }}
              Their oldest transaction is {{ .Value | humanizeDuration }} old, so they are probably
              {{ if lt .Value 60.0 }}retrying{{ else }}hung{{ end }}.{{ end }}
            runbook_url: docs/runbooks/ActiveMQConsumersStalled.md

        - alert: ActiveMQDLQGrowing
          expr: |
            activemq:queue_dlq_received:increase10m > 0
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQDLQGrowing"}
          for: 1m
          labels:
            severity: warning
          annotations:
            summary: A dead-letter queue is receiving messages.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} received {{ $value | printf "%.0f" }}
              message(s) in the last 10 minutes.
              {{- range printf "topk(3, increase(activemq_queue_dead_lettered_total{broker=%q,instance=%q}[12m]) > 0)" $labels.broker $labels.instance | query }}
              Source: {{ .Labels.destination }}.{{ end }}
            runbook_url: docs/runbooks/ActiveMQDLQGrowing.md

        # Artemis counts a purge as dead letters, so there a DLQ must have received something.
        - alert: ActiveMQDeadLetterRatioHigh
          expr: |
            delta(activemq_queue_dead_lettered_total[15m]) / (delta(activemq_queue_dequeued_total[15m]) > 0)
            > ignoring (destination) group_left activemq:threshold:dead_letter_ratio
            and delta(activemq_queue_dead_lettered_total[15m]) >= 3
            unless (
              activemq_queue_killed_total
              unless ignoring (destination) max_over_time(activemq:queue_dlq_received:increase10m[10m]) > 0
            )
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQDeadLetterRatioHigh"}
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A large share of a queue's messages become dead letters.
            description: >-
              {{ $value | humanizePercentage }} of the messages that left {{ $labels.destination }} on
              {{ $labels.broker }} in the last 15 minutes were dead letters.
            runbook_url: docs/runbooks/ActiveMQDeadLetterRatioHigh.md

        - alert: ActiveMQDLQNotEmpty
          expr: |
            activemq_queue_messages > 0 and activemq_queue_dlq == 1
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQDLQNotEmpty"}
          for: 15m
          labels:
            severity: info
          annotations:
            summary: A dead-letter queue holds messages.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
              message(s).
            runbook_url: docs/runbooks/ActiveMQDLQNotEmpty.md

        # An age that is not rising holds the page back, unless it may be too low.
        - alert: ActiveMQCriticalQueueFailing
          expr: |
            activemq_queue_messages
            and activemq_destination_critical
            and (activemq:queue_redispatching:rate5m or activemq:queue_stalled:messages)
            and activemq:queue_collapsed:bool
            unless (
              delta(activemq_queue_oldest_message_age_seconds[5m]) <= 0
              unless max_over_time(activemq_queue_oldest_message_age_partial[5m])
            )
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQCriticalQueueFailing"}
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: A critical queue has stopped making progress.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} holds {{ $value | printf "%.0f" }}
              message(s). Its consumers retry or hang, and completions have collapsed.
              {{- range printf "activemq_queue_oldest_message_age_seconds{broker=%q,instance=%q,destination=%q}" $labels.broker $labels.instance $labels.destination | query }}
              The oldest has waited at least {{ .Value | humanizeDuration }}.{{ end }}
            runbook_url: docs/runbooks/ActiveMQCriticalQueueFailing.md

        - alert: ActiveMQManyQueuesFailing
          expr: |
            count without (destination) (
              group without (alertname, alertstate, severity) (
                ALERTS{
                  alertstate="firing",
                  alertname=~"ActiveMQ(RedeliveryDivergence|ConsumersStalled|DeadLetterRatioHigh)"
                }
              )
            )
            >= activemq:threshold:failing_queues
          labels:
            severity: warning
          annotations:
            summary: Many queues are failing together.
            description: >-
              {{ $value | printf "%.0f" }} queues on {{ $labels.broker }} are stalled, retrying or
              dead-lettering at once, which points to something that their consumers share.
            runbook_url: docs/runbooks/ActiveMQManyQueuesFailing.md

        - alert: ActiveMQPrefetchChurn
          expr: |
            activemq:queue_redispatch:rate5m > 1
            and activemq:queue_redispatch:rate5m > activemq:queue_completion:rate5m
            and activemq_queue_dispatched_total
            unless activemq:queue_collapsed:bool
            unless rate(activemq_queue_dead_lettered_total[5m]) > 0
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQPrefetchChurn"}
          for: 15m
          labels:
            severity: info
          annotations:
            summary: Consumers keep handing back prefetched messages.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} completes its messages, but
              re-dispatches about {{ $value | printf "%.2f" }} a second in doing so.
            runbook_url: docs/runbooks/ActiveMQPrefetchChurn.md
    - name: activemq-storage
      rules:
        # Neither usage helps: memory falls to 0 in a spill, and temp usage reads 0% for the first 500
        # MB of a stock limit.
        - alert: ActiveMQSpillOnset
          expr: |
            (
              activemq_queue_spilling == 1
              or activemq_topic_spilling == 1
            )
            unless ignoring (alert) activemq_destination_exempt{alert=~"all|ActiveMQSpillOnset"}
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: A destination is overflowing to disk.
            description: >-
              {{ $labels.destination }} on {{ $labels.broker }} has more messages than fit in memory.
              {{- range printf "topk(1, {__name__=~'activemq_(queue|topic)_spilled_bytes',broker=%q,instance=%q,destination=%q})" $labels.broker $labels.instance $labels.destination | query }}
              About {{ .Value | humanize1024 }}B are on disk.{{ end }}
            runbook_url: docs/runbooks/ActiveMQSpillOnset.md

        - alert: ActiveMQTempStoreHigh
          expr: activemq_broker_temp_usage_ratio > activemq:threshold:temp_high_ratio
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
          expr: activemq_broker_store_usage_ratio > activemq:threshold:store_high_ratio
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The persistent store is nearly full.
            description: >-
              The persistent store of {{ $labels.broker }} is at {{ $value | humanizePercentage }} of
              its limit.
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
            activemq_broker_memory_usage_ratio >= 1
            and ignoring (name, version, flavor) activemq_broker_info{flavor="classic"}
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
            activemq_jvm_heap_after_gc_bytes / activemq_jvm_heap_max_bytes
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
    - name: activemq-thresholds
      rules:
        - record: activemq:threshold:temp_high_ratio
          expr: |
            max without (threshold) (activemq_alert_threshold{threshold="temp_high_ratio"})
            or 0 * activemq_up + 0.5
        - record: activemq:threshold:store_high_ratio
          expr: |
            max without (threshold) (activemq_alert_threshold{threshold="store_high_ratio"})
            or 0 * activemq_up + 0.8
        - record: activemq:threshold:heap_ratio
          expr: |
            max without (threshold) (activemq_alert_threshold{threshold="heap_ratio"})
            or 0 * activemq_up + 0.9
        - record: activemq:threshold:dead_letter_ratio
          expr: |
            max without (threshold) (activemq_alert_threshold{threshold="dead_letter_ratio"})
            or 0 * activemq_up + 0.1
        - record: activemq:threshold:redispatch_per_second
          expr: |
            max without (threshold) (activemq_alert_threshold{threshold="redispatch_per_second"})
            or 0 * activemq_up + 0.05
        - record: activemq:threshold:expired_per_second
          expr: |
            max without (threshold) (activemq_alert_threshold{threshold="expired_per_second"})
            or 0 * activemq_up + 0.01
        - record: activemq:threshold:fill_seconds
          expr: |
            max without (threshold) (activemq_alert_threshold{threshold="fill_seconds"})
            or 0 * activemq_up + 14400
        - record: activemq:threshold:backlog_messages
          expr: |
            max without (threshold) (activemq_alert_threshold{threshold="backlog_messages"})
            or 0 * activemq_up + 10
        - record: activemq:threshold:failing_queues
          expr: |
            max without (threshold) (activemq_alert_threshold{threshold="failing_queues"})
            or 0 * activemq_up + 3
