schema: 1
name: requeue-keeps-the-closed-record
about: A job has ended and its hour has been read. Requeuing it must leave that run's record alone.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - submit: {job: a, runtime: 20m}
  - at: 61m
  - requeue: a
