schema: 1
name: reservation-purged-when-unused
about: With purge-comp, a reservation ends five minutes after its last job.
cluster:
  nodes:
    - {names: n0}
steps:
  - reserve: {name: r, nodes: n0, duration: 5h, flags: purge-comp}
  - submit: {job: owner, reservation: r}
  - submit: {job: other}
  - at: 30m
  - expect: {job: owner, state: running}
  - finish: owner
  - at: 32m
  - expect: {job: other, state: pending}
  - at: 40m
  - at: 42m
  - expect: {reservation: r, state: gone}
  - expect: {job: other, state: running}
