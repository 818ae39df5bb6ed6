global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [agents.yaml, health.yaml]
scrape_configs:
  - job_name: interlock   # health.yaml expects this name
    # For replicas with a certificate, as beyond loopback:
    # scheme: https
    # tls_config: {ca_file: ca.pem, server_name: interlock.interlock.svc}
    static_configs:
      - targets: ["127.0.0.1:7471"]   # the HTTP address of each replica
