schema: 1
name: rotation
about: A geometry is rotated to fit the machine, unless the job forbids that.
cluster:
  nodes:
    - {names: "bgp[000x011]", cpus: 2048}
  bluegene: {model: p}
steps:
  - submit: {job: fixed, geometry: 2x1x2, no_rotate: true}
  - expect: {accepted: false}
  - submit: {job: turned, geometry: 2x1x2}
  - expect: {job: turned, state: running, nodes: "bgp[000x011]"}
