schema: 1
name: backfilled-job-keeps-its-limit
about: A job with a minimum time keeps its whole limit where that ends before the first waiting job is due.
cluster:
  nodes:
    - {names: "n[1-4]", cpus: 4, memory: 8G}
steps:
  - submit: {job: a, nodelist: n1, exclusive: true, limit: 60m}
  - submit: {job: wide, nodes: 4, limit: 10m, exclusive: true}
  - submit: {job: flexible, limit: 30m, min_limit: 5m}
  - advance: 2m
