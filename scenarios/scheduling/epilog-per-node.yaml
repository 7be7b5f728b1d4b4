schema: 1
name: epilog-per-node
about: Each node of an ended job is free once its own epilog is over.
cluster:
  nodes:
    - {names: "n[0-1]"}
steps:
  - submit: {job: a, nodes: 2, epilog: held}
  - finish: a
  - expect: {job: a, state: completing}
  - end_epilog: {job: a, nodes: n0}
  - submit: {job: b, nodelist: n0}
  - submit: {job: c, nodelist: n1}
  - advance: 2m
  - expect: {job: b, state: running}
  - expect: {job: c, state: pending}
  - expect: {node: n1, state: completing}
  - end_epilog: a
  - advance: 2m
  - expect: {job: a, state: completed}
  - expect: {job: c, state: running}
