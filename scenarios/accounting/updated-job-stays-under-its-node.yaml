schema: 1
name: updated-job-stays-under-its-node
about: A node is added while a job runs, and the job is then updated. No other node's query may return it.
cluster:
  accounting: true
  nodes:
    - {names: "n[2-4]", cpus: 2}
steps:
  - at: 100s
  - submit: {job: a, nodelist: n2, limit: 100m}
  - at: 200s
  - add_nodes: {names: n1, cpus: 2}
  - at: 300s
  - update: {job: a, limit: 90m}
  - at: 350s
  - finish: a
