schema: 1
name: partition-qos-caps-cpus
about: A partition's QOS limits the CPUs of the partition's jobs together.
cluster:
  nodes:
    - {names: n0, cpus: 8}
  partitions:
    - {name: capped, qos: four}
  qos:
    - {name: four, group: {cpus: 4}}
  priority: {age: 1000}
steps:
  - submit: {job: a, cpus: 3}
  - submit: {job: b, cpus: 2}
  - advance: 2m
  - expect: {job: b, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
