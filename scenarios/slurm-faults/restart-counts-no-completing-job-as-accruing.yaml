schema: 1
name: restart-counts-no-completing-job-as-accruing
about: A requeued job that is completing at a restart is not left counted as accruing.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  accounts: [{name: lab}]
steps:
  - submit: {job: a, epilog: held}
  - requeue: a
  - restart
  - end_epilog: a
