schema: 1
name: draining-node-has-no-event
about: A node drains under a job while the node list changes. It is not down until the job has ended.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - submit: {job: a, nodelist: n1, limit: 20m}
  - drain: n1
  - at: 6m
  - add_nodes: {names: n5, cpus: 2}
