schema: 1
name: preempted-job-gets-its-time-after-a-node-failure
about: A job that was preempted, and lost its node while it was completing, gets its whole limit when it runs again.
cluster:
  nodes:
    - {names: n1}
  partitions: [{name: low}, {name: high, tier: 1}]
  preempt: {by: partition, mode: requeue}
steps:
  - submit: {job: a, partition: low, epilog: held}
  - submit: {job: b, partition: high, limit: 5m}
  - down: n1
  - resume_node: n1
  - advance: 10m
