schema: 1
name: easy-backfill
about: A job passes the first waiting job only if it does not delay it.
cluster:
  nodes:
    - {names: "n[0-1]"}
  backfill: easy
steps:
  - submit: {job: a, limit: 2h}
  - submit: {job: wide, nodes: 2}
  - submit: {job: long, limit: 3h}
  - submit: {job: short, limit: 1h}
  - advance: 2m
  - expect: {job: short, state: running}
  - expect: {job: long, state: pending}
  - expect: {job: wide, state: pending, start: 2h}
  - at: 2h3m
  - expect: {job: wide, state: running}
