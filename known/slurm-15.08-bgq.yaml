# Faults of Slurm 15.08.6 as it emulates a Blue Gene/Q. docs/bluegene.md has the right and wrong values of each.
schema: 1
findings:
  # Blocks
  - reason: &no-small A dynamic layout makes a small block only by splitting an idle block. On a free midplane, wiring turns the request into a torus of all of it.
    invariant: block.layout
    symptom: small block refused
    with: [dynamic blocks]
    scenario:
      schema: 1
      cluster: {nodes: [{names: bgq0000, cpus: 8192}], bluegene: {model: q}}
      steps:
        - submit: {job: small, cnodes: 64}
        - expect: {accepted: false}
        - submit: {job: whole}
  - reason: *no-small
    invariant: state.reads-back
    symptom: compute nodes differs
    with: [dynamic blocks, small block]
    scenario:
      schema: 1
      cluster: {nodes: [{names: bgq0000, cpus: 8192}], bluegene: {model: q}}
      steps:
        - drain: bgq0000
        - submit: {job: small, cnodes: 64}
  - reason: &busy With sub-block jobs in a listed layout, compute nodes that are busy now count against whether a job can ever run.
    invariant: block.layout
    symptom: block refused
    with: [listed blocks, sub-blocks]
    scenario:
      schema: 1
      cluster:
        nodes: [{names: bgq0000, cpus: 8192}]
        bluegene: {model: q, layout: static, sub_blocks: true, blocks: [{midplanes: bgq0000}]}
      steps:
        - submit: {job: a, cnodes: 256}
        - submit: {job: b, cnodes: 512}
        - expect: {accepted: false}
  - reason: *busy
    invariant: block.layout
    symptom: small block refused
    with: [listed blocks, sub-blocks]
    scenario:
      schema: 1
      cluster:
        nodes: [{names: bgq0000, cpus: 8192}]
        bluegene: {model: q, layout: static, sub_blocks: true, blocks: [{midplanes: bgq0000}]}
      steps:
        - submit: {job: a, cnodes: 512}
        - submit: {job: b, cnodes: 64}
        - expect: {accepted: false}
  - reason: *busy
    invariant: job.transition
    symptom: held without a cause
    with: [listed blocks, sub-blocks]
    scenario:
      schema: 1
      cluster:
        nodes: [{names: bgq0000, cpus: 8192}]
        bluegene: {model: q, layout: static, sub_blocks: true, blocks: [{midplanes: bgq0000}]}
      steps:
        - together: [submit: {job: a}, submit: {job: b}]
  - reason: A request for a mesh along a dimension in which an idle block is one midplane long matches that block, however its later dimensions are wired.
    invariant: block.as-requested
    symptom: connection
    with: [mesh]
    scenario:
      schema: 1
      cluster: {nodes: [{names: "bgq[0000x0001]", cpus: 8192}], bluegene: {model: q}}
      steps:
        - submit: {job: torus, nodes: 2}
        - finish: torus
        - submit: {job: mesh, nodes: 2, connection: mesh}
  - reason: &unrotated A dynamic layout makes a new block only in the geometry as it is written, and never rotates it.
    invariant: block.layout
    symptom: geometry that may rotate refused
    with: [dynamic blocks]
    scenario:
      schema: 1
      cluster: {nodes: [{names: "bgq[0000x0001]", cpus: 8192}], bluegene: {model: q}}
      steps:
        - submit: {job: turned, geometry: 1x1x2x1}
        - expect: {accepted: false}
        - submit: {job: plain, geometry: 1x1x1x2}

  # Plans
  - reason: *unrotated
    invariant: plan.progress
    symptom: waits beside free nodes
    with: [dynamic blocks, several midplanes, waits and may rotate]
    scenario:
      schema: 1
      cluster: {nodes: [{names: "bgq[0000x0011]", cpus: 8192}], bluegene: {model: q}}
      steps:
        - drain: "bgq[0001,0011]"
        - submit: {job: turned, geometry: 1x1x1x2}
        - advance: 10m
  - reason: Backfill keeps a waiting job's midplanes and not its cables.
    invariant: plan.no-slip
    symptom: expected start slipped
    with: [several midplanes, "other job: several midplanes"]
    shown_by: backfill-keeps-cables
  - reason: &unseen The estimate for a listed block leaves out the jobs on overlapping blocks that allow sub-block jobs.
    invariant: plan.feasible
    symptom: planned node is not free by then
    with: [listed blocks, sub-blocks]
    scenario:
      schema: 1
      cluster:
        nodes: [{names: "bgq[0000x0001]", cpus: 8192}]
        bluegene: {model: q, layout: static, sub_blocks: true, blocks: [{midplanes: bgq0000}]}
      steps:
        - submit: {job: one}
        - submit: {job: all, nodes: 2}
  - reason: *unseen
    invariant: plan.feasible
    symptom: due but does not start
    with: [listed blocks, sub-blocks]

  # As in other builds of Slurm
  - reason: A refused update of a partition's nodes drops the nodes that it had.
    invariant: order.node-set
    symptom: partition count disagrees with names
    after: [refused update_partition]
  - reason: &long A time limit passes through 32 bits of seconds.
    invariant: width.round-trip
    symptom: time limit differs
    after: [submit, update]
  - reason: *long
    invariant: width.round-trip
    symptom: time limit wrapped at 32 bits
    after: [submit, update]
  - reason: A limit that is cut to less than a job has run and raised again ends too late, by the part that was cut in vain.
    invariant: job.time-limit
    symptom: end too late
    after: [update]
    with: [past its limit, update while running]
  - reason: &licenses A count of licenses passes through 32 bits.
    invariant: width.round-trip
    symptom: license total wrapped at 32 bits
  - reason: *licenses
    invariant: width.round-trip
    symptom: licenses wrapped at 32 bits
  - reason: A refused update of a partition's nodes applies its other fields.
    invariant: state.refusal
    symptom: partition changed
    after: [refused update_partition]
  - reason: Of a job's several partitions, one that is too small for it is dropped at submission.
    invariant: state.reads-back
    symptom: partitions differs
    after: [submit]
    with: [several partitions, cannot run]
