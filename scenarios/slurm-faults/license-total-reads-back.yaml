schema: 1
name: license-total-reads-back
about: A license of which there are 2^32 reads back.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  licenses: {seat: 4294967296}
steps:
  - submit: {job: a}
