schema: 1
name: backfill-delays-first-job
about: A short backfilled job must not open the first job's nodes to a long one. Slurm's default window lets it.
cluster:
  nodes:
    - {names: "n[1-4]", cpus: 2}
  slurm: {SchedulerParameters: "-bf_window_linear"}
steps:
  - submit: {job: a, nodelist: n2, exclusive: true, limit: 180m}
  - submit: {job: b, nodelist: n1, exclusive: true, limit: 240m}
  - submit: {job: first, nodes: 3, exclusive: true, limit: 60m}
  - submit: {job: short, exclusive: true, limit: 5m}
  - advance: 1m
  - submit: {job: long, exclusive: true, limit: 230m}
  - at: 4h
