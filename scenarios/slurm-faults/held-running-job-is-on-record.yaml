schema: 1
name: held-running-job-is-on-record
about: A running job that is held stays in the books.
cluster:
  nodes:
    - {names: n1}
  accounting: true
steps:
  - submit: {job: a}
  - hold: a
