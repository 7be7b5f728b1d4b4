schema: 1
name: overlapping-reservations
about: Two reservations share a node only with overlap or maint.
cluster:
  nodes:
    - {names: "n[0-1]"}
steps:
  - reserve: {name: first, nodes: "n[0-1]", start: 1h, duration: 2h}
  - reserve: {name: plain, nodes: n0, start: 2h, duration: 2h}
  - expect: {accepted: false}
  - reserve: {name: overlap, nodes: n0, start: 2h, duration: 2h, flags: overlap}
  - expect: {accepted: true}
  - reserve: {name: maint, nodes: n1, start: 2h, duration: 2h, flags: maint}
  - expect: {accepted: true}
  - submit: {job: a, limit: 90m}
  - at: 3h30m
  - expect: {job: a, state: pending}
  - at: 4h3m
  - expect: {job: a, state: running}
