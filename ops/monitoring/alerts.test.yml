rule_files: [alerts.yml]
tests:
  - name: a busy pipeline raises nothing
    interval: 1m
    input_series:
      - {series: 'dateline_lag{stage="rank",stages="rank"}', values: 500+0x90}
      - {series: 'dateline_commit_seconds_count{stages="rank"}', values: 0+60x90}
      - {series: 'dateline_dead_letters_total{stage="rank",cause="panic",stages="rank"}', values: 4+0x90}
      - {series: 'dateline_service_retries_total{stages="rank"}', values: 2+0x90}
      - {series: 'dateline_aborts_total{stages="rank"}', values: 3+0x90}
      - {series: 'dateline_restarts_total{stages="rank"}', values: 0+0x90}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 80m, exp_samples: []}
  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'dateline_lag{stage="segment",stages="segment"}', values: 0+0x20}
      - {series: 'dateline_lag{stage="filter",stages="filter"}', values: 200000+100x90}
      - {series: 'dateline_commit_seconds_count{stages="filter"}', values: 7+0x90}
      - {series: 'dateline_dead_letters_total{stage="rank",cause="panic",stages="rank"}', values: 0+0x75 1+0x15}
      - {series: 'dateline_service_retries_total{stages="filter"}', values: 0+7x90}
      - {series: 'dateline_aborts_total{stages="filter"}', values: 0+0x90}
      - {series: 'dateline_restarts_total{stages="filter"}', values: 0+2x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="DatelineStageHasNoWorker"}', value: 1}
          - {labels: '{alertname="DatelineWorkersStalled"}', value: 1}
          - {labels: '{alertname="DatelineLagGrows"}', value: 1}
          - {labels: '{alertname="DatelineDeadLetters"}', value: 1}
          - {labels: '{alertname="DatelineServiceAway"}', value: 1}
          - {labels: '{alertname="DatelineCommitsFail"}', value: 1}
