# Brokers from a file that you or your inventory tool write, such as brokers.yml beside this one.
scrape_configs:
  - job_name: amq-exporter
    scrape_interval: 30s
    scrape_timeout: 20s
    metrics_path: /probe
    file_sd_configs:
      - files: [brokers.yml]
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__address__], target_label: instance}
      - {target_label: __address__, replacement: "amq-exporter:19161"}
