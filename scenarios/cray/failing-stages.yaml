schema: 1
name: failing-stages
about: A failed stage-in keeps the job from starting, and a failed teardown is tried again.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 1G, stage_in: held, stage_out: held, teardown: held}}
  - advance: 2m
  - end_stage: {job: a, fails: true}
  - expect: {job: a, state: held}
  - end_stage: {job: a, fails: true}
  - advance: 2m
  - expect: {buffer: {job: a, stage: teardown}}
  - end_stage: a
  - release: a
  - advance: 2m
  - end_stage: a
  - advance: 2m
  - finish: a
  - end_stage: {job: a, fails: true}
  - advance: 2m
  - end_stage: a
  - expect: {buffer: {job: a, gone: true}}
