schema: 1
name: cancel-at-each-stage
about: Jobs that are cancelled while they wait for space, stage in, are staged in and run leave no buffer behind.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: fast, granularity: 1G, granules: 3}
steps:
  - submit: {job: staging, buffer: {size: 1G, stage_in: held}}
  - submit: {job: staged, buffer: {size: 1G, stage_in: held}}
  - advance: 2m
  - submit: {job: running, buffer: {size: 1G, stage_out: 5m}}
  - advance: 2m
  - end_stage: staged
  - submit: {job: waiting, buffer: {size: 1G}}
  - expect: {pool: {name: fast, used: 3G}}
  - cancel: waiting
  - cancel: staging
  - cancel: staged
  - cancel: running
  - expect: {buffer: {job: running, stage: stage-out}}
  - cancel: running
  - advance: 10m
  - expect: {pool: {name: fast, used: 0, free: 3G}}
