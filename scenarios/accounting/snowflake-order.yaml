schema: 1
name: snowflake-order
about: One node is declared out of its sorted place. A query for any node must return the jobs of that node.
cluster:
  accounting: true
  nodes:
    - {names: "snowflake[001-006,000,007-048]"}
steps:
  - submit: {job: a, nodelist: snowflake000, runtime: 10m}
  - submit: {job: b, nodelist: snowflake001, runtime: 10m}
  - submit: {job: c, nodelist: "snowflake[006-007]", runtime: 10m}
