schema: 1
name: requeue-keeps-a-completing-jobs-record
about: A requeue leaves alone the record of a run that has ended and whose epilog still runs.
cluster:
  nodes:
    - {names: n1}
  accounting: true
steps:
  - submit: {job: a, epilog: held}
  - advance: 20m
  - finish: a
  - at: 61m
  - requeue: a
  - at: 2h
