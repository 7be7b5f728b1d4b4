schema: 1
name: preempt-for-cables
about: A job preempts one that has none of its midplanes but has its cables.
cluster:
  nodes:
    - {names: "bgq[0000x0003]", cpus: 8192}
  bluegene: {model: q}
  partitions:
    - {name: batch}
    - {name: urgent, tier: 1}
  preempt: {by: partition, mode: cancel}
steps:
  - submit: {job: low, nodelist: "bgq[0000x0001]", partition: batch}
  - submit: {job: high, nodelist: "bgq[0002x0003]", partition: urgent}
  - expect: {job: high, state: running}
  - expect: {job: low, state: preempted}
