schema: 1
name: requeued-job-runs-after-failed-stage-out
about: A job that is requeued runs again after a failed stage-out. Slurm 22.05 leaves it waiting, though not held.
cluster:
  nodes:
    - {names: n1, cpus: 2}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 1G, stage_out: held}}
  - advance: 2m
  - requeue: a
  - end_stage: {job: a, fails: true}
  - advance: 5m
  - advance: 5m
