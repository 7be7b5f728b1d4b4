schema: 1
name: seed-3-case-1
cluster:
  nodes:
    - {names: "n[008-009]", cpus: 2, memory: 1G}
    - {names: n020, cpus: 4, memory: 1G}
    - {names: "c[00-01]", cpus: 4, memory: 1G}
  pools:
    - {name: pool1, granularity: 162971M, granules: 26986681}
  health_check: true
steps:
  - restart
  - submit: {job: j1, nodes: 5, limit: 5m, health_check: held, buffer: {size: 4398046389251M}}
  - submit: {job: j2, limit: 4h, buffer: {size: 1224921938622226540B, stage_in: held}}
  - submit: {job: j3, cpus: 4, limit: 1h, runtime: 10m, health_check: held, buffer: {size: 4398046389251M, stage_in: held, stage_out: held, teardown: held}}
  - submit: {job: j4, limit: unlimited, buffer: {size: 90474845797B, stage_out: held}}
  - submit: {job: j5, cpus: 2, limit: 24m, runtime: 10m, buffer: {size: 162971M, create: buf6}}
  - restart
