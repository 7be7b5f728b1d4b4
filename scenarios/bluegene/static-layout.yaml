schema: 1
name: static-layout
about: A static layout has its listed blocks and the whole machine, and refuses any other size.
cluster:
  nodes:
    - {names: "bgq[0000x0001]", cpus: 8192}
  bluegene:
    model: q
    io_nodes: 16
    layout: static
    blocks:
      - {midplanes: bgq0000, part: 00200x11311}
      - {midplanes: bgq0000, part: 4-7}
      - {midplanes: bgq0001}
steps:
  - expect: {blocks: {sizes: [32, 128, 512, 1024], state: free}}
  - submit: {job: odd, cnodes: 64}
  - expect: {accepted: false}
  - submit: {job: a, cnodes: 32, limit: 1h}
  - submit: {job: b, cnodes: 128, limit: 2h}
  - submit: {job: all, nodes: 2}
  - expect: {job: all, state: pending, start: 2h}
  - at: 121m
  - expect: {blocks: {job: all, state: ready, cnodes: 1024}}
