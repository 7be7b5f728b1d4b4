schema: 1
name: job-accrues-after-node-failure
about: A job that a node failure requeues counts as accruing if it accrues.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  accounts: [{name: lab}]
steps:
  - submit: {job: a, nodes: 2, epilog: held}
  - requeue: a
  - down: "n[1-2]"
  - advance: 5m
