- schema: 1
  name: a completing node stays in the plan, and is due in the next second
  cluster: {nodes: [{names: "n[0-2]"}]}
  steps:
    - submit: {job: a, nodelist: n0, limit: 1h, epilog: held}
    - submit: {job: b, nodelist: n1, limit: 2h}
    - submit: {job: c, nodelist: n2, limit: 9h}
    - submit: {job: big, nodes: 2}
    - advance: 61m
    - expect: {job: big, start: 2h, nodes: "n[0-1]"}
    - at: 3h
    - expect: {job: big, state: pending, start: 3h1s}
    - end_epilog: a
    - expect: {job: big, state: running}

- schema: 1
  name: one jump passes through every event in order
  cluster: {nodes: [{names: n0}]}
  steps:
    - submit: {job: a, limit: 1h}
    - submit: {job: b, limit: 1h}
    - submit: {job: late, limit: 1h, deadline: 150m}
    - submit: {job: c, limit: 9h, begin: 5h}
    - at: 6h
    - expect: {job: b, state: timeout, start: 1h}
    - expect: {job: late, state: deadline}
    - expect: {job: c, state: running, start: 5h}

- schema: 1
  name: disjoint partitions each have a first job
  cluster:
    nodes: [{names: "n[0-1]"}]
    partitions: [{name: p, nodes: n0}, {name: q, nodes: n1}]
  steps:
    - submit: {job: a, partition: p, limit: 1h}
    - submit: {job: b, partition: q, limit: 2h}
    - submit: {job: c, partition: p}
    - submit: {job: d, partition: q}
    - expect: {job: c, start: 1h, nodes: n0}
    - expect: {job: d, start: 2h, nodes: n1}

- schema: 1
  name: the shown start is rounded up to the resolution, and appears once it is in the window
  cluster: {nodes: [{names: n0}], window: 1h, resolution: 10m}
  steps:
    - submit: {job: a, limit: 125m}
    - submit: {job: b}
    - expect: {job: b, nodes: ""}
    - at: 65m
    - expect: {job: b, start: 130m, nodes: n0}
    - at: 3h
    - expect: {job: b, state: running, start: 125m}

- schema: 1
  name: licenses are kept for the first job
  cluster: {nodes: [{names: "n[0-3]"}], licenses: {foo: 2}}
  steps:
    - submit: {job: a, licenses: {foo: 1}, limit: 1h}
    - submit: {job: first, licenses: {foo: 2}}
    - submit: {job: long, licenses: {foo: 1}, limit: 61m}
    - submit: {job: short, licenses: {foo: 1}, limit: 1h}
    - expect: {job: long, state: pending}
    - expect: {job: short, state: running}

- schema: 1
  name: a limit is cut to the longest that fits
  cluster: {nodes: [{names: n0}]}
  steps:
    - reserve: {name: r, nodes: n0, start: 90m, duration: 1h}
    - submit: {job: a, limit: 3h, min_limit: 10m}
    - expect: {job: a, state: running, limit: 90m}

- schema: 1
  name: a job that fits in no gap of a recurring reservation waits through a jump of centuries
  cluster: {nodes: [{names: n0}], window: 10000000d}
  steps:
    - reserve: {name: r, nodes: n0, start: 30m, duration: 10m, flags: hourly}
    - submit: {job: long, limit: 51m}
    - submit: {job: fits, limit: 50m}
    - expect: {job: fits, start: 40m}
    - at: 1000000d
    - expect: {job: long, state: pending}
    - expect: {reservation: r, start: 1000000d30m}

- schema: 1
  name: a preemptor waits for its victim's epilog and takes no second victim
  cluster:
    nodes: [{names: "n[0-1]"}]
    partitions: [{name: low}, {name: high, tier: 1}]
    preempt: {by: partition, mode: cancel}
  steps:
    - submit: {job: old, epilog: held}
    - advance: 1m
    - submit: {job: young, epilog: held}
    - submit: {job: urgent, partition: high}
    - advance: 1m
    - expect: {job: old, state: running}
    - end_epilog: young
    - expect: {job: young, state: preempted}
    - expect: {job: urgent, state: running}

- schema: 1
  name: no pass preempts a job that it has started
  cluster:
    nodes: [{names: "n[0-3]", cpus: 4}]
    qos: [{name: high, preempts: [normal]}]
    preempt: {by: qos, mode: requeue}
  steps:
    - reserve: {name: r, nodes: "n[1,3]", duration: 1m}
    - submit: {job: wide, nodes: 4, qos: high, array: "0-1"}
    - submit: {job: a, cpus: 2}
    - submit: {job: b, array: "0-2", epilog: held}
    - submit: {job: c, cpus: 2, qos: high}
    - advance: 1h
    - end_epilog: b_0
    - expect: {job: b_0, state: running}

- schema: 1
  name: a job that waits for an epilog pushes a lower job past a gap
  cluster:
    nodes:
      - {names: n0}
      - {names: n1}
    backfill: conservative
    resolution: 5m
  steps:
    - submit: {job: lingers, nodelist: n0, limit: 1m, epilog: held}
    - submit: {job: long, nodelist: n1, limit: 123m}
    - submit: {job: wide, nodes: 2}
    - at: 61s
    - submit: {job: due, nodelist: n0, limit: 1h}
    - submit: {job: last, nodelist: n0, limit: 1h}
    - expect: {job: last, state: pending, start: 65m}
    - at: 4m
    - expect: {job: last, state: pending, start: 185m}
