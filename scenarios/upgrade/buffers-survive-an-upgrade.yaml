schema: 1
name: buffers-survive-an-upgrade
about: Buffers that stage in, are in use or stage out keep their sizes, and their space returns.
cluster:
  nodes:
    - {names: "n[1-3]"}
  pools:
    - {name: fast, granularity: 1G, granules: 20}
steps:
  - submit: {job: leaves, buffer: {size: 2G, stage_out: held}}
  - submit: {job: runs, buffer: {size: 5G}}
  - advance: 2m
  - finish: leaves
  - submit: {job: arrives, buffer: {size: 3G, stage_in: held}}
  - advance: 2m
  - upgrade
  - advance: 3m
  - expect: {buffer: {job: runs, size: 5G}}
  - end_stage: leaves
  - end_stage: arrives
  - advance: 3m
  - finish: runs
  - finish: arrives
  - advance: 5m
