schema: 1
name: failed-boots-drain
about: A block boots again after a failure. Repeated failures drain its midplanes and requeue its job.
cluster:
  nodes:
    - {names: "bgp[000x001]", cpus: 2048}
  bluegene: {model: p, boot: 3m, boot_attempts: 2}
steps:
  - submit: {job: a, nodes: 2}
  - advance: 2m
  - fail_boot: bgp000
  - advance: 2m
  - expect: {blocks: {job: a, state: boot, configuring: true}}
  - fail_boot: bgp001
  - expect: {job: a, state: pending}
  - expect: {node: bgp000, state: drain}
  - expect: {node: bgp001, state: drain}
  - resume_node: "bgp[000x001]"
  - advance: 10m
  - expect: {blocks: {job: a, state: ready}}
