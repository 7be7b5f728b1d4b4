schema: 1
name: small-blocks-fill-a-midplane
about: On a Q, listed small blocks serve jobs of their size side by side, and the whole machine waits for them all.
cluster:
  nodes:
    - {names: "bgq[0000x0001]", cpus: 8192}
  bluegene:
    model: q
    io_nodes: 4
    layout: static
    blocks:
      - {midplanes: bgq0000, part: "0"}
      - {midplanes: bgq0000, part: "1"}
      - {midplanes: bgq0000, part: 2-3}
      - {midplanes: bgq0001}
steps:
  - expect: {blocks: {sizes: [128, 128, 256, 512, 1024], state: free}}
  - submit: {job: a, cnodes: 100, limit: 1h}
  - expect: {blocks: {job: a, cnodes: 128, state: ready}}
  - submit: {job: b, cnodes: 256, limit: 2h}
  - expect: {node: bgq0000, state: mixed}
  - submit: {job: all, nodes: 2}
  - expect: {job: all, state: pending, start: 2h}
  - at: 122m
  - expect: {blocks: {job: all, state: ready, cnodes: 1024}}
  - expect: {blocks: {midplane: bgq0001, count: 2}}
