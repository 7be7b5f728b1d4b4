schema: 1
name: second-partition-hides-a-plan
about: A job of two partitions shows only its earliest start, so a change of its other plan may delay a lower job.
cluster:
  nodes:
    - {names: "n[0-2]"}
  backfill: conservative
  partitions:
    - {name: p, nodes: "n[0-1]"}
    - {name: q, nodes: "n[0,2]"}
steps:
  - submit: {job: a, nodes: 2, limit: 1h}
  - submit: {job: b, nodelist: n2, partition: q, limit: 5h}
  - submit: {job: either, nodes: 2, partition: [p, q], limit: 1h}
  - submit: {job: last, nodelist: n0, limit: 2h}
  - update: {job: b, limit: 150m}
  - expect: {job: either, state: pending, start: 1h}
