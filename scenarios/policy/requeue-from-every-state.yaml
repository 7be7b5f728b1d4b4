schema: 1
name: requeue-from-every-state
about: Jobs that are suspended, completing, completed or cancelled all run again when requeued.
cluster:
  nodes:
    - {names: "n[0-3]"}
steps:
  - submit: {job: suspended}
  - submit: {job: completing, epilog: held}
  - submit: {job: completed}
  - submit: {job: cancelled}
  - suspend: suspended
  - finish: completing
  - finish: completed
  - cancel: cancelled
  - requeue: {job: suspended, hold: true}
  - release: suspended
  - requeue: completing
  - end_epilog: completing
  - requeue: completed
  - requeue: cancelled
  - advance: 5m
  - expect: {job: suspended, state: running}
  - expect: {job: completing, state: running}
  - expect: {job: completed, state: running}
  - expect: {job: cancelled, state: running}
