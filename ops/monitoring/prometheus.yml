# For ops/compose.yaml. Each name resolves to all the workers of that service.
global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: dateline
    dns_sd_configs:
      - {names: [segment, recognize, link], type: A, port: 9464}
