# Brokers from SRV records. Each name stands for one failover group, called by its third part.
# For brokers that are not in a pair, remove the first relabelling.
scrape_configs:
  - job_name: amq-exporter
    scrape_interval: 30s
    scrape_timeout: 20s
    metrics_path: /probe
    dns_sd_configs:
      - names: [_jolokia._tcp.orders.mq.example]
    relabel_configs:
      - source_labels: [__meta_dns_name]
        regex: '_jolokia\._tcp\.([^.]+)\..*'
        target_label: __param_ha_group
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__address__], target_label: instance}
      - {target_label: __address__, replacement: "amq-exporter:19161"}
