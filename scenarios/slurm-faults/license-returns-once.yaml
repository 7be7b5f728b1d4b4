schema: 1
name: license-returns-once
about: A job that completes across a restart returns its license once. Slurm 22.05 returns it twice.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 4}
  licenses: {cad: 2}
steps:
  - submit: {job: a, nodelist: n2, licenses: {cad: 1}}
  - submit: {job: b, nodelist: n1, licenses: {cad: 1}, epilog: held}
  - cancel: b
  - restart
  - end_epilog: b
  - submit: {job: both, licenses: {cad: 2}}
  - advance: 2m
