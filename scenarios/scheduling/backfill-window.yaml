schema: 1
name: backfill-window
about: A start beyond the planning window is planned once the window reaches it.
cluster:
  nodes:
    - {names: "n[0-1]"}
  window: 4h
  resolution: 1m
steps:
  - submit: {job: a, limit: 6h}
  - submit: {job: wide, nodes: 2}
  - at: 3h
  - expect: {job: wide, state: pending, start: 6h}
  - submit: {job: long, limit: 3h30m}
  - advance: 2m
  - expect: {job: long, state: pending}
  - at: 6h3m
  - expect: {job: wide, state: running}
