schema: 1
name: outside-buffer
about: A buffer that is made and destroyed without the scheduler takes space for as long as it is there.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - create_buffer: {name: theirs, size: 3G}
  - advance: 6m
  - expect: {pool: {name: fast, used: 3G, free: 1G}}
  - submit: {job: a, buffer: {size: 2G}}
  - advance: 2m
  - expect: {job: a, state: pending}
  - destroy_buffer: theirs
  - advance: 3m
  - advance: 3m
  - expect: {job: a, state: running}
