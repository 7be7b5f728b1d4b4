schema: 1
name: billing-reaches-the-books
about: Each job is billed by its partition's weights, against a limit and in the books.
cluster:
  accounting: true
  nodes:
    - {names: g0, cpus: 8, memory: 16G, gres: {gpu: 2}}
  users: [ann, bob]
  accounts:
    - {name: physics, group: {billing: 15}}
  partitions:
    - {name: gpu, billing: {cpus: 1, memory: 0.25, gpus: 8}}
    - {name: plain}
    - {name: free, billing: {cpus: 0}}
steps:
  - submit: {job: a, user: ann, cpus: 2, memory: 10G, gres: {gpu: 1}, limit: 2h, runtime: 80m}
  - submit: {job: b, user: bob, cpus: 3, partition: plain, limit: 2h, runtime: 90m}
  - submit: {job: unbilled, user: bob, partition: free, runtime: 10m}
  - submit: {job: past, user: bob, runtime: 10m}
  - advance: 2m
  - expect: {job: b, state: running}
  - expect: {job: unbilled, state: running}
  - expect: {job: past, state: pending}
  - at: 85m
  - expect: {job: past, state: running}
