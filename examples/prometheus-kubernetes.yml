# Pods that have the label amq-exporter/probe: "true" and a container port called jolokia.
# The annotation amq-exporter/ha-group is optional.
scrape_configs:
  - job_name: amq-exporter
    scrape_interval: 30s
    scrape_timeout: 20s
    metrics_path: /probe
    kubernetes_sd_configs:
      - role: pod
        # Whoever can make such a pod here is sent the login, so name the namespaces.
        namespaces:
          names: [messaging]
        selectors:
          - {role: pod, label: amq-exporter/probe=true}
    relabel_configs:
      # Not only ready pods: a broker that hangs or stands by is not ready.
      - {source_labels: [__meta_kubernetes_pod_phase], regex: Running, action: keep}
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: jolokia, action: keep}
      - {source_labels: [__address__], target_label: __param_target}
      # The pod's name, unlike its address, keeps the series whole across a restart.
      - source_labels: [__meta_kubernetes_namespace, __meta_kubernetes_pod_name]
        separator: /
        target_label: __param_name
      - {source_labels: [__param_name], target_label: instance}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - source_labels: [__meta_kubernetes_pod_annotation_amq_exporter_ha_group]
        target_label: __param_ha_group
      # Each namespace has the login of its own name. Remove this to use the default login.
      - {source_labels: [__meta_kubernetes_namespace], target_label: __param_login}
      - {target_label: __address__, replacement: "amq-exporter:19161"}
