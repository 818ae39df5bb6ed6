rule_files: [health.yaml]
tests:
  - name: a restart, a blip and a few errors fire nothing
    interval: 1m
    input_series:
      - {series: 'up{job="interlock"}', values: 1x10 0 1x10}
      - {series: interlock_database_up, values: 1x12 0 1x8}
      - {series: 'interlock_requests_total{method="Evaluate", code="Unavailable"}', values: 0x12 2x9}
      - {series: 'interlock_requests_total{method="Evaluate", code="InvalidArgument"}', values: 0+5x21}
      - {series: 'interlock_judgements_total{ruling="error"}', values: 0x12 1x9}
      - {series: 'interlock_findings_total{agent="a", code="rule_error", constraint="k", mode="test"}', values: 0+9x21}
      - {series: interlock_refused_policy_files, values: 0x21}
      - {series: 'interlock_judge_cap_refusals_total{agent="a"}', values: 0x21}
    promql_expr_test:
      - {eval_time: 21m, expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', exp_samples: []}

  - name: each fault fires its alert
    interval: 1m
    input_series:
      - {series: 'up{job="interlock"}', values: 0x20}
      - {series: interlock_database_up, values: 0x20}
      - {series: 'interlock_requests_total{method="Evaluate", code="OK"}', values: 0+90x20}
      - {series: 'interlock_requests_total{method="Evaluate", code="Unavailable"}', values: 0+10x20}
      - {series: 'interlock_judgements_total{ruling="complies"}', values: 0+5x20}
      - {series: 'interlock_judgements_total{ruling="error"}', values: 0+5x20}
      - {series: 'interlock_commit_duration_seconds_bucket{le="0.1"}', values: 0+50x20}
      - {series: 'interlock_commit_duration_seconds_bucket{le="1"}', values: 0+100x20}
      - {series: 'interlock_commit_duration_seconds_bucket{le="+Inf"}', values: 0+100x20}
      - {series: 'interlock_findings_total{agent="a", code="rule_error", constraint="k", mode="enforce"}', values: 0+1x20}
      - {series: interlock_refused_policy_files, values: 1x20}
      - {series: 'interlock_judge_cap_refusals_total{agent="a"}', values: 0x18 1x2}
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="InterlockDown"}', value: 1}
          - {labels: '{alertname="InterlockDatabaseDown"}', value: 1}
          - {labels: '{alertname="InterlockRequestsFailing"}', value: 1}
          - {labels: '{alertname="InterlockJudgeFailing"}', value: 1}
          - {labels: '{alertname="InterlockJudgeCapReached"}', value: 1}
          - {labels: '{alertname="InterlockCommitsSlow"}', value: 1}
          - {labels: '{alertname="InterlockRuleErrors"}', value: 1}
          - {labels: '{alertname="InterlockPolicyFileRefused"}', value: 1}
