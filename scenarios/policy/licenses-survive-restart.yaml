schema: 1
name: licenses-survive-restart
about: A waiting job keeps each of its licenses through a restart.
cluster:
  nodes:
    - {names: n1}
  licenses: {cad: 2, mesh: 1}
steps:
  - submit: {job: a, licenses: {cad: 2, mesh: 1}, hold: true}
  - restart
  - release: a
  - expect: {job: a, state: running}
