schema: 1
name: new-account-keeps-the-time-limit
about: A waiting job with no time limit still has none when it is moved to another account.
cluster:
  nodes:
    - {names: n1}
  partitions: [{name: main}]
  accounts: [{name: lab}, {name: other}]
steps:
  - submit: {job: first}
  - submit: {job: a, limit: unlimited}
  - update_partition: {name: main, max_time: 2h}
  - update: {job: a, account: other}
