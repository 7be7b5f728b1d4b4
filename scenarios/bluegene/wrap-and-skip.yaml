schema: 1
name: wrap-and-skip
about: A block may wrap round the end of a ring, or pass through a midplane that another job has.
cluster:
  nodes:
    - {names: "bgq[0000x0003]", cpus: 8192}
  bluegene: {model: q}
steps:
  - submit: {job: middle, nodelist: "bgq[0001x0002]", connection: mesh}
  - submit: {job: wraps, nodes: 2, connection: mesh}
  - expect: {job: wraps, state: running, nodes: "bgq[0000,0003]"}
  - together: [finish: middle, finish: wraps]
  - submit: {job: a, nodelist: bgq0001}
  - submit: {job: b, nodelist: bgq0003}
  - submit: {job: skips, nodes: 2}
  - expect: {job: skips, state: running, nodes: "bgq[0000,0002]"}
