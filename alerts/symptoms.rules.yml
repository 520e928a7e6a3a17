# The exporter measures each symptom of each destination, and serves the limit that applies beside
# it. Both have the labels `alert` and `owner`. docs/metrics.md says what each measure is.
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

      # The hold: a symptom that has been seen stays until it is known to be well. It stays while
      # the exporter calls it unresolved, is down or cannot judge, and for 15 minutes in which no
      # exporter judges its broker. `member` names a broker whichever exporter reads it, so the
      # symptom of a pod that has been replaced stands for its successor's and pages only once.
      - record: activemq:symptom
        expr: |
          {__name__=~"activemq:seen:.+"}
            unless on (cluster, namespace, job, broker, member, destination, alert, owner, policy, client_id, subscription)
            (activemq:symptom unless on (job, instance) activemq_broker_judged)
          or activemq:symptom
            and on (cluster, namespace, job, broker, member, destination, alert, owner, policy, client_id, subscription)
            activemq_symptom_unresolved
          or activemq:symptom and on (job, instance) up == 0
          or activemq:symptom and on (job, instance, broker) activemq_broker_judged == 0
          or activemq:symptom
            unless on (cluster, namespace, job, broker, member) activemq_broker_judged == 1
            and on (cluster, namespace, job, broker, member, destination, alert, owner, policy, client_id, subscription)
            last_over_time(activemq_symptom_unresolved[15m])

      # It is in this group so that it follows the hold at once.
      - alert: ActiveMQCriticalQueueFailing
        expr: activemq:symptom{alert="ActiveMQCriticalQueueFailing"}
        labels:
          severity: critical
        annotations:
          summary: A critical queue's messages wait, fail or are lost.
          description: >-
            {{ $labels.destination }} on {{ $labels.broker }}.
            {{- range printf "max by (place, text) (activemq_symptom_detail{destination=%q,alert=%q,broker=%q,member=%q,job=%q,namespace=%q,cluster=%q})" $labels.destination $labels.alert $labels.broker $labels.member $labels.job $labels.namespace $labels.cluster | query | sortByLabel "place" }}
            {{ if .Value }}{{ printf .Labels.text .Value }}{{ else }}{{ .Labels.text }}{{ end }}
            {{- else }} It cannot be judged just now.{{ end }}
          runbook_url: docs/runbooks/ActiveMQCriticalQueueFailing.md
