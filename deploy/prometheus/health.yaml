# Alerts on Interlock itself. It fails closed, so while one of the first four fires, agents' calls are being blocked.
groups:
  - name: interlock-health
    rules:
      - alert: InterlockDown
        expr: up{job="interlock"} == 0 or absent(up{job="interlock"})
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A replica cannot be scraped, or none is known.

      - alert: InterlockDatabaseDown
        expr: interlock_database_up == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A replica cannot reach Postgres or commit to it, and allows nothing.

      - record: interlock:request_faults:recent
        expr: sum(increase(interlock_requests_total{method=~"Evaluate.*|CheckOutput|ResolveTools", code=~"Unavailable|Internal|DataLoss|FailedPrecondition"}[5m]))
      - alert: InterlockRequestsFailing
        expr: |
          interlock:request_faults:recent / sum(increase(interlock_requests_total{method=~"Evaluate.*|CheckOutput|ResolveTools"}[5m])) > 0.02
          and interlock:request_faults:recent >= 5
        for: 2m
        labels: {severity: page}
        annotations:
          summary: '{{ $value | humanizePercentage }} of requests get no verdict, through overload or a fault.'

      - record: interlock:judge_errors:recent
        expr: sum(increase(interlock_judgements_total{ruling="error"}[5m]))
      - alert: InterlockJudgeFailing
        expr: interlock:judge_errors:recent / sum(increase(interlock_judgements_total[5m])) > 0.2 and interlock:judge_errors:recent >= 5
        for: 2m
        labels: {severity: page}
        annotations:
          summary: 'The judge leaves {{ $value | humanizePercentage }} of questions unanswered.'

      - alert: InterlockJudgeCapReached
        expr: sum by (agent) (increase(interlock_judge_cap_refusals_total[5m])) > 0
        labels: {severity: page}
        annotations:
          summary: '{{ $labels.agent }} has used its cap of the judge''s tokens, so none of its calls passes a judged constraint.'

      - alert: InterlockCommitsSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(interlock_commit_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: 'One in 20 decisions waits over {{ $value | humanizeDuration }} for Postgres.'

      - alert: InterlockRuleErrors
        expr: sum by (agent, constraint) (increase(interlock_findings_total{code="rule_error", mode="enforce"}[15m])) >= 5
        labels: {severity: ticket}
        annotations:
          summary: 'The constraint {{ $labels.constraint }} keeps failing to run, and so denies calls by {{ $labels.agent }}.'

      - alert: InterlockPolicyFileRefused
        expr: max(interlock_refused_policy_files) > 0
        labels: {severity: page}
        annotations:
          summary: A replica refused a policy file at start, so that file is not in force. Its log says which, and why.
