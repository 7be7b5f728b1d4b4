schema: 1
name: kept-messages-survive-an-upgrade
about: The new release delivers what the old one kept while the database was stopped.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-2]", cpus: 2}
steps:
  - submit: {job: a, runtime: 10m}
  - stop_database
  - submit: {job: b, runtime: 5m}
  - at: 20m
  - upgrade
  - start_database
  - at: 61m
