schema: 1
findings:
- reason: |
    A check is held,
    and never ends.
  invariant: counter.matches-jobs
  symptom: cpus too high
  scenario:
    schema: 1
    cluster:
      nodes: [{names: "n[0-1]", cpus: 4}]
    steps:
      - submit: {job: a, limit: 1h, health_check: held}
      - finish: a
