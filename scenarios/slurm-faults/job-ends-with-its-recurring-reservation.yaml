schema: 1
name: job-ends-with-its-recurring-reservation
about: A job ends with the occurrence of its reservation, while another waits for the next.
cluster:
  nodes:
    - {names: n1}
steps:
  - reserve: {name: r, nodes: n1, duration: 20m, flags: [daily]}
  - submit: {job: a, reservation: r, limit: 1h}
  - submit: {job: b, reservation: r, limit: 10m}
  - at: 19m50s
  - advance: 20m
