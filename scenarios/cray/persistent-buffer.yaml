schema: 1
name: persistent-buffer
about: One job makes a persistent buffer, another waits for it, and only its owner's job destroys it.
cluster:
  nodes:
    - {names: n1, cpus: 4}
  users: [ann, bob]
  pools:
    - {name: fast, granularity: 1G, granules: 4}
    - {name: slow, granularity: 16M, granules: 1000}
steps:
  - submit: {job: make, hold: true, buffer: {create: data, size: 100M, pool: slow}, runtime: 1m}
  - submit: {job: read, user: bob, buffer: {use: data}, runtime: 1m}
  - advance: 2m
  - expect: {job: read, state: pending}
  - release: make
  - advance: 10m
  - expect: {job: read, state: completed}
  - restart
  - submit: {job: theft, user: bob, buffer: {destroy: data}}
  - advance: 2m
  - expect: {buffer: {name: data, size: 112M}}
  - submit: {job: drop, buffer: {destroy: data}}
  - advance: 2m
  - expect: {buffer: {name: data, gone: true}}
  - expect: {pool: {name: slow, used: 0}}
