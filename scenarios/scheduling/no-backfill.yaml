schema: 1
name: no-backfill
about: Without backfill, no job passes one that waits for the same nodes.
cluster:
  nodes:
    - {names: "n[0-1]"}
  backfill: none
steps:
  - submit: {job: a, limit: 2h}
  - submit: {job: wide, nodes: 2}
  - submit: {job: short, limit: 10m}
  - advance: 5m
  - expect: {job: short, state: pending}
  - at: 2h3m
  - expect: {job: wide, state: running}
