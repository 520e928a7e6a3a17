# For prometheus-file.yml. Prometheus follows changes to it without a reload.
- targets: ["orders-a.mq.example:8161", "orders-b.mq.example:8161"]
  labels: {__param_ha_group: orders}
- targets: ["mq.billing.example:8161"]
  labels: {__param_login: billing, __param_name: billing}
