schema: 1
name: requeued-job-finishes-stage-out
about: A requeued job's data goes out before its next setup. Slurm 22.05 drops it if the job only uses a persistent buffer.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - create_buffer: {name: data, size: 1G}
  - advance: 3m
  - submit: {job: a, buffer: {use: data, stage_out: held}}
  - advance: 2m
  - requeue: a
  - advance: 5m
