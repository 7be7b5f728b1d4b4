schema: 1
name: requeue-of-a-restored-completing-job-counts
about: A job that was completing at a restart counts as submitted once it is requeued.
cluster:
  nodes:
    - {names: n1}
  accounts: [{name: lab}]
steps:
  - submit: {job: a, epilog: held}
  - finish: a
  - restart
  - requeue: a
  - end_epilog: a
