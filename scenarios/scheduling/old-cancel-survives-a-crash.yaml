schema: 1
name: old-cancel-survives-a-crash
about: A job that was cancelled more than five minutes before a crash stays cancelled.
cluster:
  nodes:
    - {names: n1}
steps:
  - restart
  - submit: {job: a, hold: true}
  - advance: 130s
  - cancel: a
  - advance: 311s
  - crash
