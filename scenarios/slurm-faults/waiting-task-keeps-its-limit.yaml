schema: 1
name: waiting-task-keeps-its-limit
about: The start of one task by backfill leaves the limits of the array's other tasks as they are.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, limit: 1h}
  - submit: {job: wide, nodes: 2}
  - submit: {job: tasks, limit: 2h, min_limit: 5m, array: "0-2%1"}
  - advance: 2m
