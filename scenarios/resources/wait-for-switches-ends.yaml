schema: 1
name: wait-for-switches-ends
about: A job takes nodes under two switches once it has waited for one as long as it said.
cluster:
  nodes:
    - {names: "n[0-3]"}
  switches:
    - {name: left, nodes: "n[0-1]"}
steps:
  - submit: {job: a, nodelist: "n[0,3]"}
  - submit: {job: pair, nodes: 2, switches: 1, switch_wait: 20m}
  - advance: 15m
  - expect: {job: pair, state: pending}
  - advance: 10m
  - expect: {job: pair, state: running, nodes: "n[1-2]"}
