schema: 1
name: backfill-at-its-own-pace
about: With Slurm's default settings and no forced pass, a short job is backfilled and the first job starts on time.
cluster:
  nodes:
    - {names: "n[0-1]"}
  slurm: {SchedulerParameters: "-defer,-bf_window_linear,-bf_interval,-sched_interval,-batch_sched_delay"}
steps:
  - submit: {job: a, limit: 1h}
  - submit: {job: wide, nodes: 2}
  - submit: {job: short, limit: 30m}
  - advance: 2m
  - expect: {job: short, state: running}
  - at: 63m
  - expect: {job: wide, state: running}
