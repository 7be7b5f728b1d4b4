schema: 1
name: minimum-time
about: A job with a minimum time gets a shorter limit, to fit before the first waiting job.
cluster:
  nodes:
    - {names: "n[0-1]"}
steps:
  - submit: {job: a, limit: 2h}
  - submit: {job: wide, nodes: 2}
  - submit: {job: pliant, limit: 5h, min_limit: 1h}
  - advance: 2m
  - expect: {job: pliant, state: running}
  - at: 2h3m
  - expect: {job: pliant, state: timeout}
  - expect: {job: wide, state: running}
