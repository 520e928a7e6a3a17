# A fleet over two exporters that share one configuration file. Each lists every broker at /sd,
# and each job keeps the brokers whose name hashes to its number. To add an exporter, add a job
# and raise the modulus.
scrape_configs:
  - job_name: amq-exporter-0
    http_sd_configs:
      - url: http://exporter-0:19161/sd
    relabel_configs:
      - &hash
        source_labels: [__param_target]
        action: hashmod
        modulus: 2
        target_label: __tmp_shard
      - {source_labels: [__tmp_shard], action: keep, regex: "0"}
      # One job label, so that a broker's series survive a move to another shard.
      - &job {target_label: job, replacement: amq-exporter}

  - job_name: amq-exporter-1
    http_sd_configs:
      - url: http://exporter-1:19161/sd
    relabel_configs:
      - *hash
      - {source_labels: [__tmp_shard], action: keep, regex: "1"}
      - *job

  # The exporters' own metrics, without reading any broker.
  - job_name: amq-exporter-self
    params:
      brokers: [none]
    static_configs:
      - targets: [exporter-0:19161, exporter-1:19161]
