schema: 1
name: long-limit-reads-back
about: A time limit of 2^26 minutes reads back, or is refused.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
steps:
  - submit: {job: a, limit: 67108864}
