# A critical destination's traffic against its own of a day and of a week ago.
groups:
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
