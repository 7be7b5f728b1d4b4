schema: 1
name: boot-and-free
about: A job is configuring while its block boots. The block stays ready for the next job, until it is freed.
cluster:
  nodes:
    - {names: "bgp000", cpus: 2048}
  bluegene: {model: p, boot: 3m, term: 1m}
steps:
  - submit: {job: a, runtime: 2m}
  - expect: {blocks: {job: a, state: boot, configuring: true}}
  - at: 4m
  - expect: {blocks: {job: a, state: ready, configuring: false}}
  - at: 6m
  - expect: {job: a, state: completed}
  - submit: {job: b}
  - expect: {blocks: {job: b, state: ready, configuring: false}}
  - finish: b
  - free_block: bgp000
  - expect: {blocks: {state: term}}
  - advance: 2m
  - expect: {blocks: {state: free}}
