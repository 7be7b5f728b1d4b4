schema: 1
name: specialized-core-with-threads
about: Both threads of a specialized core are kept from jobs.
cluster:
  nodes:
    - {names: n0, cpus: 8, sockets: 2, threads: 2, specialized: 2}
steps:
  - submit: {job: a, cpus: 5}
  - submit: {job: b}
  - advance: 2m
  - expect: {job: a, state: running}
  - expect: {job: b, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
