schema: 1
name: partition-qos-gets-run-minutes-back
about: A partition's QOS gets a job's run minutes back when the job ends.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  partitions: [{name: main, qos: shared}]
  qos: [{name: shared}]
steps:
  - submit: {job: a}
  - finish: a
