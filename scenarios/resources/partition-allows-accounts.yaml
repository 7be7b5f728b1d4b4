schema: 1
name: partition-allows-accounts
about: A partition serves an allowed account and those below it. Another account's job runs in its other partition.
cluster:
  nodes:
    - {names: "n[0-1]", cpus: 4}
  accounts:
    - {name: science}
    - {name: physics, parent: science}
    - {name: arts}
  partitions:
    - {name: owned, nodes: n0, tier: 2, allow_accounts: [science]}
    - {name: open, nodes: n1, tier: 1}
steps:
  - submit: {job: a, account: science}
  - submit: {job: b, account: physics}
  - submit: {job: c, account: arts, partition: [owned, open]}
  - advance: 2m
  - expect: {job: a, state: running, partition: owned}
  - expect: {job: b, state: running, partition: owned}
  - expect: {job: c, state: running, partition: open}
  - submit: {job: nowhere, account: arts}
  - advance: 2m
