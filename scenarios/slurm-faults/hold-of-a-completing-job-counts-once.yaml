schema: 1
name: hold-of-a-completing-job-counts-once
about: A hold takes a requeued job that is completing off no counter that it is not on.
cluster:
  nodes:
    - {names: n1}
  accounts: [{name: lab}]
steps:
  - submit: {job: a, epilog: held}
  - requeue: a
  - hold: a
