schema: 1
name: outage-leaves-no-stale-charge
about: A job ends while the database is stopped. The hours after that charge nobody.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - submit: {job: a, runtime: 20m}
  - stop_database
  - at: 130m
  - start_database
