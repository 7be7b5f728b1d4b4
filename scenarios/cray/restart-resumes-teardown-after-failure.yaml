schema: 1
name: restart-resumes-teardown-after-failure
about: A restart goes on with the teardown that followed a failed stage-out, and stages nothing out of that buffer.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: pool, granularity: 1G, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 1G, stage_out: held, teardown: held}}
  - finish: a
  - end_stage: {job: a, fails: true}
  - restart
