schema: 1
name: records-and-limits-survive-an-upgrade
about: Closed and open records, an open node event and a limit are the same in the converted database.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
  users: [ann]
  accounts:
    - {name: lab, users: ann, group: {jobs: 1}}
steps:
  - submit: {job: before, runtime: 20m, limit: 1h}
  - submit: {job: across, nodes: 2, runtime: 80m, limit: 2h}
  - submit: {job: after, runtime: 10m, limit: 1h}
  - down: n4
  - at: 70m
  - upgrade
  - expect: {job: across, state: running}
  - expect: {job: after, state: pending}
  - at: 80m
  - resume_node: n4
  - at: 125m
  - expect: {job: after, state: completed}
