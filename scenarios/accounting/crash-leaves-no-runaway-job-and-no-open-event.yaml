schema: 1
name: crash-leaves-no-runaway-job-and-no-open-event
about: The controller crashes just after a job started and a node went down. Whatever it forgets must close in the database.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - at: 6m
  - together: [{submit: {job: a, nodelist: n1}}, {down: n2}]
  - together: [{submit: {job: b, nodelist: n1}}, {down: n3}]
  - crash
