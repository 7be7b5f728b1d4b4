schema: 1
name: day-and-month-are-their-hours
about: Jobs, a suspension and an outage cross the ends of hours, of a day and of a month.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - at: 30d22h30m
  - submit: {job: a, nodes: 2, cpus: 2, limit: 3h}
  - submit: {job: b, nodes: 4, cpus: 2, limit: 10m}
  - drain: n4
  - advance: 20m
  - suspend: a
  - advance: 20m
  - resume: a
  - at: 31d30m
  - resume_node: n4
