schema: 1
name: smaller-request-finds-its-buffer
about: A job that would create a buffer which is there, and larger, makes no counter underflow.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: pool, granularity: 1G, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 2G, create: data}}
  - submit: {job: b, buffer: {size: 1G, create: data}}
