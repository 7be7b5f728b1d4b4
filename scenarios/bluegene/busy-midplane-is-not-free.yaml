schema: 1
name: busy-midplane-is-not-free
about: A midplane whose first small block is idle is still busy, so the start of a whole-midplane job stays at the end of the other small job.
cluster:
  nodes:
    - {names: "bgp[000x011]", cpus: 2048}
  bluegene: {model: p}
steps:
  - submit: {job: a, cnodes: 64, nodelist: bgp000, limit: 1h}
  - submit: {job: b, cnodes: 64, nodelist: bgp000, limit: 2h}
  - submit: {job: pair, nodelist: "bgp[010x011]", limit: 4h}
  - submit: {job: one, nodelist: bgp001, limit: 4h}
  - submit: {job: whole, cnodes: 512, limit: 1h}
  - submit: {job: larger, cnodes: 1024, limit: 1h}
  - expect: {job: whole, state: pending, start: 2h}
  - cancel: a
  - expect: {job: whole, state: pending, start: 2h}
  - at: 121m
  - expect: {job: whole, state: running, nodes: bgp000}
