schema: 1
name: tasks-over-nodes
about: Tasks spread over unlike nodes, and the CPUs of one task stay on one node.
cluster:
  nodes:
    - {names: n0, cpus: 7}
    - {names: n1, cpus: 4}
    - {names: n2, cpus: 2}
steps:
  - submit: {job: a, tasks: 3, cpus_per_task: 3}
  - expect: {job: a, state: running, nodes: "n[0-1]"}
  - submit: {job: b, tasks: 4}
  - expect: {job: b, state: running, nodes: "n[0-2]"}
  - finish: b
  - submit: {job: c, tasks: 2, cpus_per_task: 2}
  - restart
  - advance: 2m
  - expect: {job: c, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: c, state: running}
