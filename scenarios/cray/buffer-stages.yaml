schema: 1
name: buffer-stages
about: A job waits for its stage-in, its nodes are free during its stage-out, and its space returns at teardown.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 2049M, stage_in: held, stage_out: held, teardown: 10m}}
  - advance: 10m
  - expect: {job: a, state: pending}
  - expect: {buffer: {job: a, size: 3G, stage: stage-in}}
  - end_stage: a
  - advance: 2m
  - finish: a
  - submit: {job: plain}
  - advance: 2m
  - expect: {job: plain, state: running}
  - expect: {buffer: {job: a, stage: stage-out}}
  - end_stage: a
  - expect: {buffer: {job: a, stage: teardown}}
  - advance: 11m
  - expect: {job: a, state: completed}
  - expect: {pool: {name: fast, used: 0, free: 4G}}
