schema: 1
name: failover
about: A backup controller takes over the running and the waiting jobs, and hands them back.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
steps:
  - submit: {job: a}
  - submit: {job: b, nodes: 2, exclusive: true}
  - failover
  - expect: {job: a, state: running}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
  - restart
  - finish: b
  - expect: {job: b, state: completed}
