schema: 1
name: dynamic-blocks-make-way
about: Idle blocks in the way of a larger job are destroyed, and it boots once they are gone.
cluster:
  nodes:
    - {names: "bgp[000x001]", cpus: 2048}
  bluegene: {model: p, boot: 2m, term: 1m}
steps:
  - submit: {job: a, cnodes: 256}
  - advance: 3m
  - finish: a
  - submit: {job: all, nodes: 2}
  - expect: {blocks: {job: all, state: free, configuring: true}}
  - advance: 90s
  - expect: {blocks: {sizes: [1024], state: boot}}
  - advance: 2m
  - expect: {blocks: {job: all, state: ready}}
