schema: 1
name: backfill-waits-for-space
about: A job that waits for buffer space lets others use the nodes, and starts when the space returns.
cluster:
  nodes:
    - {names: "n[1-2]"}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 3G}, limit: 1h}
  - advance: 2m
  - submit: {job: b, buffer: {size: 4G}}
  - submit: {job: plain, limit: 30m}
  - advance: 2m
  - expect: {job: b, state: pending}
  - expect: {job: plain, state: running}
  - at: 70m
  - expect: {job: b, state: running}
