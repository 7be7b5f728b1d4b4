schema: 1
name: whole-nodes-return-after-a-resume
about: Whole nodes are free again once a job that was resumed beside another has ended, and that one too.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 4}
  select: whole-node
steps:
  - submit: {job: a, nodes: 2}
  - suspend: a
  - submit: {job: b}
  - resume: a
  - cancel: a
  - finish: b
  - submit: {job: c, nodes: 2}
  - advance: 6m
