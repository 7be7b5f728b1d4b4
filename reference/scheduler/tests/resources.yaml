- schema: 1
  name: tasks take the fewest nodes, and a plan counts on any division
  cluster: {nodes: [{names: "n[0-1]", cpus: 2}, {names: big, cpus: 4}]}
  steps:
    - submit: {job: a, tasks: 4, limit: 2h}
    - expect: {job: a, state: running, nodes: big}
    - submit: {job: b, nodelist: n0, limit: 3h}
    - submit: {job: c, tasks: 7}
    - expect: {job: c, state: pending, start: 2h, nodes: "n[0-1],big"}

- schema: 1
  name: a bound job waits for an empty node, and may span sockets
  cluster: {nodes: [{names: g, cpus: 8, sockets: 2, gres: {gpu: 2}, gpu_sockets: [0, 1]}]}
  steps:
    - submit: {job: a, limit: 1h}
    - submit: {job: wide, cpus: 6, gpus: 1, enforce_binding: true}
    - expect: {accepted: false}
    - submit: {job: b, cpus: 6, gpus: 2, enforce_binding: true}
    - submit: {job: c, limit: 2h}
    - expect: {job: b, state: pending, start: 1h}
    - expect: {job: c, state: pending}
    - at: 1h
    - expect: {job: b, state: running}
    - expect: {job: c, state: running}

- schema: 1
  name: a bound job shares a node of one socket
  cluster: {nodes: [{names: g, cpus: 2, gres: {gpu: 1}, gpu_sockets: [0]}]}
  steps:
    - submit: {job: a}
    - submit: {job: b, gpus: 1, enforce_binding: true}
    - expect: {job: b, state: running}

- schema: 1
  name: the wait for switches outlasts a restart, and ends by the clock alone
  cluster:
    nodes: [{names: "n[0-2]"}]
    switches: [{name: s, nodes: "n[0-1]"}]
  steps:
    - submit: {job: a, nodelist: n0, limit: 9h}
    - submit: {job: b, nodes: 2, switches: 1, switch_wait: 10m}
    - advance: 5m
    - restart
    - expect: {job: b, state: pending, start: 10m}
    - at: 20m
    - expect: {job: b, state: running, start: 10m}

- schema: 1
  name: tasks are packed so that the memory for each CPU is allowed
  cluster:
    nodes: [{names: "n[0-3]", cpus: 2, memory: 4G}]
    partitions: [{name: p, max_memory_per_cpu: 1G}]
  steps:
    - submit: {job: a, tasks: 3, memory: 2G}
    - expect: {accepted: false}
    - submit: {job: b, tasks: 4, memory: 2G}
    - expect: {job: b, state: running, nodes: "n[0-1]"}

- schema: 1
  name: a victim in its grace time is the only one, and goes although its preemptor has
  cluster:
    nodes: [{names: "n[0-1]"}]
    partitions: [{name: low, grace_time: 10m}, {name: high, tier: 1}]
    preempt: {by: partition, mode: cancel}
  steps:
    - submit: {job: old}
    - advance: 1m
    - submit: {job: young}
    - advance: 1m
    - submit: {job: urgent, partition: high}
    - advance: 1m
    - restart
    - expect: {job: urgent, state: pending, start: 12m}
    - cancel: urgent
    - at: 11m59s
    - expect: {job: young, state: running}
    - at: 12m
    - expect: {job: young, state: preempted}
    - at: 30m
    - expect: {job: old, state: running}

- schema: 1
  name: a requeued job has all its QOS again
  cluster:
    nodes: [{names: "n[0-2]"}]
    qos: [{name: one, group: {jobs: 1}}, {name: two, group: {jobs: 1}}]
  steps:
    - submit: {job: a, qos: [one, two]}
    - requeue: a
    - submit: {job: b, qos: one}
    - advance: 2m
    - expect: {job: a, state: running}

- schema: 1
  name: a task that failed counts after it is forgotten
  cluster: {nodes: [{names: "n[0-3]"}], min_job_age: 1m}
  steps:
    - submit: {job: a, array: 0-1}
    - finish: {job: a_0, exit: 1}
    - advance: 5m
    - expect: {job: a_0, state: gone}
    - restart
    - submit: {job: ok, dependency: "afterok:a"}
    - submit: {job: notok, dependency: "afternotok:a"}
    - expect: {job: notok, state: pending}
    - finish: a_1
    - expect: {job: ok, state: pending}
    - expect: {job: notok, state: running}

- schema: 1
  name: a new limit counts the jobs that run already, and a shared node once
  cluster: {nodes: [{names: "n[0-1]", cpus: 2}], accounts: [{name: top}, {name: lab, parent: top}]}
  steps:
    - submit: {job: a, account: lab, nodelist: n0}
    - set_limits: {account: top, group: {nodes: 1}}
    - submit: {job: b, account: lab, nodelist: n1}
    - submit: {job: c, account: top, nodelist: n0}
    - expect: {job: b, state: pending}
    - expect: {job: c, state: running}

- schema: 1
  name: a victim resumes only when its own cores are free
  cluster:
    nodes: [{names: g, cpus: 8, sockets: 2, gres: {gpu: 1}, gpu_sockets: [0]}]
    partitions: [{name: low}, {name: high, tier: 1}]
    preempt: {by: partition, mode: suspend}
  steps:
    - submit: {job: a, cpus: 3}
    - submit: {job: b, cpus: 2, gpus: 1, enforce_binding: true, partition: high}
    - expect: {job: a, state: suspended}
    - finish: b
    - expect: {job: a, state: running}

- schema: 1
  name: a job ranks as the QOS in which it would start
  cluster:
    nodes: [{names: "n[0-1]"}]
    qos: [{name: high, priority: 1, group: {jobs: 0}}]
    priority: {qos: 1000}
  steps:
    - submit: {job: a, limit: 1h}
    - submit: {job: wide, nodes: 2}
    - submit: {job: b, limit: 2h, qos: [high, normal]}
    - expect: {job: b, state: pending}
    - expect: {job: wide, start: 1h}
