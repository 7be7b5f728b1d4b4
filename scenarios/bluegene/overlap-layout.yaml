schema: 1
name: overlap-layout
about: Listed blocks that overlap take turns, and one is freed before the other boots.
cluster:
  nodes:
    - {names: "bgp[000x001]", cpus: 2048}
  bluegene:
    model: p
    layout: overlap
    boot: 2m
    term: 1m
    blocks:
      - {midplanes: bgp000}
      - {midplanes: bgp000, part: 0-3}
      - {midplanes: bgp000, part: 4-7}
steps:
  - submit: {job: half, cnodes: 256, limit: 1h}
  - submit: {job: whole, cnodes: 512}
  - expect: {job: whole, state: pending, start: 1h}
  - at: 3630s
  - expect: {blocks: {job: whole, state: free, configuring: true}}
  - at: 62m
  - expect: {blocks: {job: whole, state: boot, configuring: true}}
  - at: 64m
  - expect: {blocks: {job: whole, state: ready, configuring: false}}
