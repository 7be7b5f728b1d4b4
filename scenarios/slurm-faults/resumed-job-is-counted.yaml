schema: 1
name: resumed-job-is-counted
about: The CPUs of a job that is resumed are counted again, even if one was taken meanwhile.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, nodes: 2}
  - suspend: a
  - submit: {job: b}
  - resume: a
