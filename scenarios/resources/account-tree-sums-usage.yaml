schema: 1
name: account-tree-sums-usage
about: A parent's group limit covers the jobs of all accounts below it, and of no other.
cluster:
  nodes:
    - {names: g0, cpus: 16, gres: {gpu: 8}}
  accounts:
    - {name: science, group: {cpus: 6, gpus: 3}}
    - {name: physics, parent: science}
    - {name: optics, parent: physics}
    - {name: biology, parent: science}
    - {name: arts}
steps:
  - submit: {job: a, account: optics, cpus: 3, gres: {gpu: 2}}
  - submit: {job: b, account: biology, cpus: 2, gres: {gpu: 1}}
  - submit: {job: outside, account: arts, cpus: 4, gres: {gpu: 4}}
  - submit: {job: past-cpus, account: physics, cpus: 2}
  - submit: {job: past-gpus, account: science, gres: {gpu: 1}}
  - restart
  - advance: 2m
  - expect: {job: outside, state: running}
  - expect: {job: past-cpus, state: pending}
  - expect: {job: past-gpus, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: past-cpus, state: running}
  - expect: {job: past-gpus, state: running}
