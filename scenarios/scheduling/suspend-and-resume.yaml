schema: 1
name: suspend-and-resume
about: The time for which a job is suspended does not count toward its limit.
needs: [paused-limits]
cluster:
  nodes:
    - {names: n0, cpus: 2}
steps:
  - submit: {job: a, limit: 30m}
  - at: 10m
  - suspend: a
  - at: 1h10m
  - expect: {job: a, state: suspended}
  - resume: a
  - at: 1h28m
  - expect: {job: a, state: running}
  - at: 1h33m
  - expect: {job: a, state: timeout}
