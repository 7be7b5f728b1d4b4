schema: 1
name: tasks-per-node
about: Tasks a node are the number on each, or with a total the most on one.
cluster:
  nodes:
    - {names: "n[0-2]", cpus: 4}
steps:
  - submit: {job: each, nodes: 2, tasks_per_node: 2, cpus_per_task: 2, exclude: n2}
  - expect: {node: n0, state: allocated}
  - expect: {node: n1, state: allocated}
  - submit: {job: spread, tasks: 3, tasks_per_node: 1}
  - advance: 2m
  - expect: {job: spread, state: pending}
  - finish: each
  - advance: 2m
  - expect: {job: spread, state: running, nodes: "n[0-2]"}
