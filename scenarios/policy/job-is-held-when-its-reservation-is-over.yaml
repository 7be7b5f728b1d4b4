schema: 1
name: job-is-held-when-its-reservation-is-over
about: A job that still waits when its reservation ends does not run outside it.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - reserve: {name: r, nodes: n1, duration: 10m}
  - submit: {job: a, reservation: r, begin: 20m, limit: 5m}
  - advance: 30m
  - expect: {job: a, state: held}
