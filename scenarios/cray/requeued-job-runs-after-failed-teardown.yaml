schema: 1
name: requeued-job-runs-after-failed-teardown
about: A job that is requeued runs again once a failed teardown has been repeated. Slurm 22.05 leaves it waiting, though not held.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 1G, teardown: held}}
  - advance: 2m
  - requeue: a
  - end_stage: {job: a, fails: true}
  - advance: 1m
  - end_stage: a
  - advance: 5m
  - advance: 5m
