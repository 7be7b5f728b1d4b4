schema: 1
name: suspended-job-is-not-about-to-end
about: A job that needs the GPU of a suspended job is not due, even when that one's first end has passed.
cluster:
  nodes:
    - {names: n1, gres: {gpu: 1}}
steps:
  - submit: {job: a, gres: {gpu: 1}, limit: 10m}
  - suspend: a
  - submit: {job: b, gres: {gpu: 1}}
  - advance: 20m
  - advance: 10m
