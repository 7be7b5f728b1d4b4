schema: 1
name: constraint-on-each-node
about: Each node of a job meets its constraint, whether that joins features with and, or, or both.
cluster:
  nodes:
    - {names: n0}
    - {names: n1, features: [intel]}
    - {names: n2, features: [intel, ib]}
    - {names: n3, features: [AMD-7, ib]}
    - {names: n4, features: [arm]}
steps:
  - submit: {job: both, constraint: "intel&ib"}
  - expect: {job: both, state: running, nodes: n2}
  - finish: both
  - submit: {job: either, nodes: 2, constraint: "AMD-7|arm"}
  - expect: {job: either, state: running, nodes: "n[3-4]"}
  - finish: either
  - submit: {job: and-of-or, nodes: 2, constraint: "(intel|AMD-7)&ib"}
  - expect: {job: and-of-or, state: running, nodes: "n[2-3]"}
  - submit: {job: or-of-and, nodes: 2, constraint: "(intel&ib)|arm"}
  - restart
  - advance: 2m
  - expect: {job: or-of-and, state: pending}
  - finish: and-of-or
  - advance: 2m
  - expect: {job: or-of-and, state: running, nodes: "n[2,4]"}
