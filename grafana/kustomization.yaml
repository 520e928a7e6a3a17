# Written by `make generate`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
- name: dashboard-activemq-broker
  files:
  - dashboards/activemq-broker.json
  options:
    disableNameSuffixHash: true
    labels:
      grafana_dashboard: '1'
- name: dashboard-activemq-destination
  files:
  - dashboards/activemq-destination.json
  options:
    disableNameSuffixHash: true
    labels:
      grafana_dashboard: '1'
- name: dashboard-activemq-fleet
  files:
  - dashboards/activemq-fleet.json
  options:
    disableNameSuffixHash: true
    labels:
      grafana_dashboard: '1'
- name: dashboard-activemq-queues
  files:
  - dashboards/activemq-queues.json
  options:
    disableNameSuffixHash: true
    labels:
      grafana_dashboard: '1'
- name: dashboard-activemq-redelivery
  files:
  - dashboards/activemq-redelivery.json
  options:
    disableNameSuffixHash: true
    labels:
      grafana_dashboard: '1'
- name: dashboard-activemq-spill
  files:
  - dashboards/activemq-spill.json
  options:
    disableNameSuffixHash: true
    labels:
      grafana_dashboard: '1'
