schema: 1
name: seed-3-case-0
cluster:
  nodes:
    - {names: "bgp[000,100,200,300]", cpus: 2048, memory: 1G}
  bluegene: {model: p, io_nodes: 16, boot: 1m, term: 20s}
  backfill: conservative
  licenses: {lic1: 3, lic2: 3}
steps:
  - submit: {job: j1, cnodes: 257, limit: 3h42m, begin: 2h}
  - submit: {job: j2, geometry: "4x1x1", connection: [mesh], limit: 2h, begin: 1h, epilog: held}
  - submit: {job: j3, cnodes: 512, licenses: {lic1: 2, lic2: 2}, limit: 5m, min_limit: 2m, runtime: 10m, epilog: 5m}
  - requeue: j3
  - requeue: j3
  - submit: {job: j4, cnodes: 33, licenses: {lic2: 1}, limit: 1h}
  - submit: {job: j5, cnodes: 512, connection: [mesh], limit: 4h, epilog: held}
  - advance: 1h5m
  - submit: {job: j6, cnodes: 256, licenses: {lic1: 1}, limit: 5m, epilog: held}
  - submit: {job: j7, cnodes: 1270, limit: 10m, epilog: 5m}
