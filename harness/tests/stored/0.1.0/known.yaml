schema: 1
findings:
  - reason: The planted fault of the scheduling area.
    invariant: plan.no-slip
    symptom: expected start vanished
    after: [time]
    scenario:
      schema: 1
      cluster:
        nodes:
          - {names: "n[020-024]", cpus: 1, memory: 1G}
      steps:
        - submit: {job: j5, nodes: 5, epilog: held}
        - submit: {job: j7}
        - advance: 1h
  - reason: The planted fault of the accounting area.
    invariant: accounting.events
    symptom: event of a node in service
    after: [audit]
    scenario:
      schema: 1
      cluster:
        nodes:
          - {names: w3, cpus: 1, memory: 1G}
        accounting: true
      steps:
        - down: w3
        - resume_node: w3
  - reason: The planted fault of the cray area.
    invariant: width.round-trip
    symptom: size wrapped at 32 bits
    after: [restart]
    with: [buffer, rebuild while running, restart while running]
    scenario:
      schema: 1
      cluster:
        nodes:
          - {names: n008, cpus: 1, memory: 1G}
        pools:
          - {name: pool1, granularity: 159G, granules: 1}
      steps:
        - submit: {job: j1, buffer: {size: 1G}}
        - restart
  - reason: The planted fault of the bluegene area.
    invariant: plan.feasible
    symptom: planned block is not free by then
    after: [submit]
    with: [blue gene, dynamic blocks, "other job: small block", several midplanes]
    scenario:
      schema: 1
      cluster:
        nodes:
          - {names: "bgp[000,100,200]", cpus: 2048, memory: 1G}
        bluegene: {model: p}
      steps:
        - submit: {job: j4, cnodes: 1}
        - advance: 1m
        - submit: {job: j6, cnodes: 1}
        - submit: {job: j7, cnodes: 1270}
  - reason: The planted fault of the upgrade area.
    invariant: state.preserved
    symptom: licenses differs
    after: [upgrade]
    with: [licenses, rebuild while running, upgrade while running]
    scenario:
      schema: 1
      cluster:
        nodes:
          - {names: n008, cpus: 1, memory: 1G}
        licenses: {lic1: 1}
      steps:
        - submit: {job: j5, licenses: {lic1: 1}}
        - upgrade
