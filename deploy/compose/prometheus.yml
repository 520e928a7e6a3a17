global:
  scrape_interval: 30s
  scrape_timeout: 20s
  evaluation_interval: 30s
rule_files:
  - alerts/*.rules.yml
alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]
scrape_configs:
  - job_name: amq-exporter
    static_configs:
      # The exporter shares the broker's network, and so its name.
      - targets: ["broker:19161"]
