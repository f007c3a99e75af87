groups:
  - name: dateline
    rules:
      # Only a stage's own workers report its lag.
      - alert: DatelineStageHasNoWorker
        expr: max by (stage) (max_over_time(dateline_lag[1d])) unless max by (stage) (dateline_lag)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No worker runs {{ $labels.stage }}. If one stopped because nearly everything failed, its last line says so.
      - alert: DatelineWorkersStalled
        expr: max by (stages) (dateline_lag) > 0 and sum by (stages) (increase(dateline_commit_seconds_count[10m])) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Documents wait for {{ $labels.stages }}, and nothing has been committed for 20 minutes.
      - alert: DatelineLagGrows
        expr: max by (stage) (dateline_lag) > 100000 and max by (stage) (deriv(dateline_lag[30m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} falls further behind. Add workers, up to the number of partitions."
      - alert: DatelineDeadLetters
        expr: sum by (stage, cause) (increase(dateline_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} has set documents aside as {{ $labels.cause }}. See `dateline topics status`."
      - alert: DatelineServiceAway
        expr: sum by (stages) (increase(dateline_service_retries_total[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stages }} waits for a SPARQL endpoint. Nothing is lost."
      - alert: DatelineCommitsFail
        expr: sum by (stages) (increase(dateline_aborts_total[5m]) + increase(dateline_restarts_total[5m])) > 3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Workers of {{ $labels.stages }} keep failing to commit. Check the brokers.
