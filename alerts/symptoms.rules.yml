# The exporter measures each symptom of each destination, and serves the limit that applies beside
# it. Both have the labels `alert` and `owner`, and the user's own. docs/metrics.md says what each
# measure is.
groups:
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
