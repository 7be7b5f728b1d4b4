schema: 1
name: reservation-by-count
about: A reservation of a number of nodes takes idle ones.
cluster:
  nodes:
    - {names: "n[0-2]"}
steps:
  - submit: {job: a, nodelist: n1, limit: 3h}
  - reserve: {name: r, count: 2, duration: 2h}
  - expect: {reservation: r, nodes: "n[0,2]"}
  - submit: {job: outside}
  - submit: {job: inside, reservation: r, nodes: 2}
  - advance: 2m
  - expect: {job: inside, state: running}
  - expect: {job: outside, state: pending}
