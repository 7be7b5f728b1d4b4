schema: 1
name: error-bars-a-midplane
about: On a Q, a block in error loses its job and takes no other until it is resumed. Once idle, it can be freed.
cluster:
  nodes:
    - {names: "bgq0000", cpus: 8192}
  bluegene: {model: q}
steps:
  - submit: {job: a, limit: 4h}
  - block_error: bgq0000
  - expect: {blocks: {count: 1, error: true}}
  - advance: 5m
  - expect: {job: a, state: pending}
  - resume_block: bgq0000
  - advance: 5m
  - expect: {job: a, state: running}
  - finish: a
  - free_block: bgq0000
  - expect: {blocks: {state: free}}
