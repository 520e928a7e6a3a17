# What the alerts about destinations fire on. One group, because its rules build on each other and
# must see the same scrape. It has four parts:
#
# 1. activemq:active:*, the figures of the few queues that have something to tell. Their rates are
#    in recording.rules.yml.
# 2. Measures that several symptoms use.
# 3. activemq:symptom:seen, once for each alert: the symptom, as the last scrape shows it.
# 4. activemq:symptom: the same, less exemptions, with the owner, and held while we are blind.
#
# Prometheus reads all of a selector's series, whatever it is joined with. So a series that every
# queue has is read once in part 1, where an absent result stands for 0, and seldom after that.
#
# Joins use `ignoring` and `without`, never `on` and `by`, so every target label survives and
# sidecars that all read localhost:8161 stay distinct.
groups:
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
