schema: 1
name: query-finds-job-after-node-is-added
about: A node is added while a job runs. A query for the time after that must find the job on its node.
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
  - finish: a
