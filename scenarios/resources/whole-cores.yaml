schema: 1
name: whole-cores
about: A job gets whole cores, so jobs of one CPU each fill a node with threads by half their number.
cluster:
  nodes:
    - {names: n0, cpus: 8, sockets: 2, threads: 2}
steps:
  - submit: {job: a, cpus: 3}
  - submit: {job: b}
  - submit: {job: c}
  - submit: {job: d}
  - restart
  - advance: 2m
  - expect: {job: c, state: running}
  - expect: {job: d, state: pending}
  - expect: {node: n0, state: allocated}
  - finish: b
  - advance: 2m
  - expect: {job: d, state: running}
