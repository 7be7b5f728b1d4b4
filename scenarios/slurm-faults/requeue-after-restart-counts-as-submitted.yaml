schema: 1
name: requeue-after-restart-counts-as-submitted
about: A job that ended before a restart counts as submitted when it is requeued.
cluster:
  nodes:
    - {names: n1}
  accounts: [{name: main}]
steps:
  - submit: {job: a}
  - finish: a
  - restart
  - requeue: a
