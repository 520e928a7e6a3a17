apiVersion: 1
providers:
  - name: activemq
    folder: ActiveMQ
    type: file
    options:
      # Where grafana/dashboards is mounted or copied.
      path: /etc/grafana/dashboards/activemq
