schema: 1
name: requeue-takes-one-task
about: Requeueing one task of an array leaves the others as they ended.
cluster:
  nodes:
    - {names: n1}
steps:
  - submit: {job: long, limit: 2h}
  - submit: {job: a, array: 0-2, limit: 10m, deadline: 15m}
  - advance: 20m
  - requeue: a_1
