- schema: 1
  name: what no nodes could satisfy is refused
  cluster:
    nodes: [{names: n0, cpus: 4, specialized: 1, gres: {"gpu:a": 1, "gpu:b": 1}}, {names: n1, memory: 8G}]
  steps:
    - together:
        - submit: {job: a, cpus: 4}
        - submit: {job: a, cpus: 2, memory: 2G}
        - submit: {job: a, nodes: 2, exclude: n0}
        - submit: {job: a, nodes: 4294967295}
        - submit: {job: a, gres: {"gpu:a": 2}}
        - submit: {job: a, gres: {gpu: 2, "gpu:b": 1}}
        - submit: {job: a, nodelist: n0, exclude: n0}
        - submit: {job: a, licenses: {nosuch: 1}}
    - expect: {accepted: false}
    - submit: {job: a, cpus: 3, gres: {gpu: 1, "gpu:a": 1}}
    - expect: {job: a, state: running}

- schema: 1
  name: a suspended job is not resumed onto CPUs that are in use
  cluster: {nodes: [{names: n0}]}
  steps:
    - submit: {job: a, limit: 1h}
    - advance: 20m
    - suspend: a
    - submit: {job: b, limit: 1h}
    - resume: a
    - expect: {accepted: false}
    - at: 80m
    - resume: a
    - at: 119m
    - expect: {job: a, state: running}
    - at: 2h
    - expect: {job: a, state: timeout}

- schema: 1
  name: a requeued job pauses for two minutes
  cluster: {nodes: [{names: "n[0-1]"}]}
  steps:
    - submit: {job: a}
    - down: n0
    - at: 10m
    - expect: {job: a, state: running, start: 2m, nodes: n1}

- schema: 1
  name: the end of a reservation kills its running jobs and holds its waiting ones
  cluster: {nodes: [{names: n0}]}
  steps:
    - reserve: {name: r, nodes: n0, duration: 1h}
    - submit: {job: a, reservation: r, limit: 2h}
    - submit: {job: b, reservation: r}
    - delete_reservation: r
    - expect: {accepted: false}
    - at: 1h
    - expect: {job: a, state: timeout}
    - expect: {job: b, state: held}

- schema: 1
  name: counters hold the largest nodes
  cluster:
    nodes: [{names: "n[0-2]", cpus: 9223372036854775808, memory: 15E}]
    qos: [{name: normal, usage_factor: 2.5, group: {cpus: 18446744073709551615}}]
  steps:
    - submit: {job: a, nodes: 2, exclusive: true}
    - submit: {job: b, exclusive: true, memory: 15E, limit: unlimited}
    - restart
    - expect: {job: a, state: pending}
    - expect: {job: b, state: running}
    - advance: 1000d
    - cancel: b
    - expect: {node: n0, state: idle}
