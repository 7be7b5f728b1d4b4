schema: 1
name: idle-node-is-not-mixed-at-scale
about: On 5,576 unshared nodes with specialized cores, no node is shown as mixed while a large job ends.
cluster:
  nodes:
    - {names: "nid[00000-05575]", cpus: 48, memory: 64523M, specialized: 2}
  select: whole-node
steps:
  - submit: {job: wide, nodelist: "nid[00000-04095]", epilog: held}
  - submit: {job: other, nodes: 1024, limit: 2h}
  - expect: {node: nid00000, state: allocated}
  - advance: 30m
  - finish: wide
  - end_epilog: {job: wide, nodes: "nid[00000-03999]"}
  - expect: {node: nid00000, state: idle}
  - expect: {node: nid04095, state: completing}
  - end_epilog: wide
  - expect: {node: nid04095, state: idle}
