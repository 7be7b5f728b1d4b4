schema: 1
name: granularity-survives-the-databases-return
about: The first pool keeps its granularity when a controller that started without the database reaches it again.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
  accounting: true
steps:
  - stop_database
  - submit: {job: a}
  - restart
  - start_database
