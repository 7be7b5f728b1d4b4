schema: 1
name: two-groups-order
about: The group with the higher numbers is declared first. A query for a node of one group must return no job of the other.
cluster:
  accounting: true
  nodes:
    - {names: "n[9000-9199]"}
    - {names: "n[5000-5197]"}
steps:
  - submit: {job: high, nodelist: "n[9000-9001]", runtime: 10m}
  - submit: {job: low, nodelist: "n[5000-5001]", runtime: 10m}
