schema: 1
name: busy-midplane-is-not-free-at-scale
about: Four midplanes hold 18 blocks, seven of them on bgp000 with the first idle. A whole-midplane job must not be planned there before the other six have ended.
cluster:
  nodes:
    - {names: "bgp[000x011]", cpus: 2048}
  bluegene: {model: p, io_nodes: 8, layout: dynamic}
steps:
  - submit: {job: a0, cnodes: 64, nodelist: bgp000, limit: 2h}
  - submit: {job: a1, cnodes: 64, nodelist: bgp000, limit: 2h}
  - submit: {job: a2, cnodes: 64, nodelist: bgp000, limit: 2h}
  - submit: {job: a3, cnodes: 64, nodelist: bgp000, limit: 2h}
  - submit: {job: a4, cnodes: 64, nodelist: bgp000, limit: 2h}
  - submit: {job: a5, cnodes: 64, nodelist: bgp000, limit: 2h}
  - submit: {job: a6, cnodes: 128, nodelist: bgp000, limit: 2h}
  - submit: {job: b0, cnodes: 128, nodelist: bgp001, limit: 4h}
  - submit: {job: b1, cnodes: 128, nodelist: bgp001, limit: 4h}
  - submit: {job: b2, cnodes: 128, nodelist: bgp001, limit: 4h}
  - submit: {job: b3, cnodes: 128, nodelist: bgp001, limit: 4h}
  - submit: {job: c0, cnodes: 256, nodelist: bgp010, limit: 4h}
  - submit: {job: c1, cnodes: 128, nodelist: bgp010, limit: 4h}
  - submit: {job: c2, cnodes: 64, nodelist: bgp010, limit: 4h}
  - submit: {job: c3, cnodes: 64, nodelist: bgp010, limit: 4h}
  - submit: {job: d0, cnodes: 256, nodelist: bgp011, limit: 4h}
  - submit: {job: d1, cnodes: 128, nodelist: bgp011, limit: 4h}
  - submit: {job: d2, cnodes: 128, nodelist: bgp011, limit: 4h}
  - submit: {job: whole, cnodes: 512, limit: 1h}
  - expect: {job: whole, state: pending, start: 2h, nodes: bgp000}
  - finish: a0
  - expect: {blocks: {count: 18}}
  - expect: {blocks: {midplane: bgp000, sizes: [64, 64, 64, 64, 64, 64, 128]}}
  - expect: {blocks: {midplane: bgp000, io_node: 0, state: ready}}
  - expect: {job: whole, state: pending, start: 2h, nodes: bgp000}
  - at: 121m
  - expect: {job: whole, state: running, nodes: bgp000}
  - expect: {blocks: {midplane: bgp000, sizes: [512]}}
