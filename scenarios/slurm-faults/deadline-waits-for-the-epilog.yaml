schema: 1
name: deadline-waits-for-the-epilog
about: A requeued job that can no longer meet its deadline stays completing until its epilog ends.
cluster:
  nodes:
    - {names: n1}
steps:
  - submit: {job: a, limit: 10m, deadline: 11m, epilog: held}
  - requeue: a
  - advance: 150s
