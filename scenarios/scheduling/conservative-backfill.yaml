schema: 1
name: conservative-backfill
about: A job that would delay only the second waiting job does not start either.
cluster:
  nodes:
    - {names: "n[0-2]"}
  backfill: conservative
steps:
  - submit: {job: a, nodelist: "n[0-1]", limit: 1h}
  - submit: {job: first, nodelist: "n[0-1]", limit: 1h}
  - submit: {job: second, nodes: 3, limit: 1h}
  - submit: {job: long, limit: 4h}
  - advance: 2m
  - expect: {job: long, state: pending}
  - expect: {job: first, state: pending, start: 1h}
  - at: 2h5m
  - expect: {job: second, state: running}
