schema: 1
name: job-waits-for-one-switch
about: A job that wants one switch waits for it, and starts once a switch has room.
cluster:
  nodes:
    - {names: "n[0-3]"}
  switches:
    - {name: left, nodes: "n[0-1]"}
    - {name: right, nodes: "n[2-3]"}
    - {name: top, switches: [left, right]}
steps:
  - submit: {job: a, nodelist: n0}
  - submit: {job: b, nodelist: n3}
  - submit: {job: pair, nodes: 2, switches: 1, switch_wait: 30m}
  - advance: 10m
  - expect: {job: pair, state: pending}
  - finish: b
  - advance: 2m
  - expect: {job: pair, state: running, nodes: "n[2-3]"}
