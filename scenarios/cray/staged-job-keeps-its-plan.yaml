schema: 1
name: staged-job-keeps-its-plan
about: A job that has been staged in is planned after the higher job that waits for the same node.
cluster:
  nodes:
    - {names: n1}
  backfill: conservative
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - submit: {job: running, limit: 2h}
  - submit: {job: first, exclusive: true, limit: 5m}
  - submit: {job: staged, exclusive: true, limit: 5m, buffer: {size: 1G}}
  - submit: {job: last}
