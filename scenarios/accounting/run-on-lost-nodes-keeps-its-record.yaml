schema: 1
name: run-on-lost-nodes-keeps-its-record
about: A job loses both its nodes at once, and runs again. Each run has its own record.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - submit: {job: a, nodelist: "n[1-2]"}
  - at: 1m
  - down: "n[1-2]"
  - resume_node: "n[1-2]"
