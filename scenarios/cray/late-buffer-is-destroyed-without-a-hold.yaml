schema: 1
name: late-buffer-is-destroyed-without-a-hold
about: A job that destroys a buffer starts, also if the buffer was made while the job was staging in.
cluster:
  nodes:
    - {names: "n[1-2]"}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - submit: {job: maker, hold: true, buffer: {size: 1G, create: data}}
  - submit: {job: a, buffer: {destroy: data, stage_in: held}}
  - release: maker
  - end_stage: a
