area: Blue Gene
about: >-
  These are faults of Slurm 15.08.6 as it [emulates a Blue Gene](bluegene.md). `schedcheck explain slurm-15.08-bgq` or `slurm-15.08-bgp`
  prints the scenarios that are not in the suite.
faults:
  - name: no-small-block-on-free-midplane
    title: A small job is refused on a free midplane
    severity: work
    releases: [15.08-bgq]
    about: >-
      A dynamic layout makes a small block only by splitting an idle block. On a free midplane, wiring turns the request into a
      torus of all of it.
    examples:
      - steps: on one midplane with a dynamic layout, submit 64 compute nodes
        right: it runs on a small block
        slurm: refused
      - steps: drain that midplane, and submit 64
        right: it waits for 64
        slurm: it waits, and shows 512
    symptoms:
      - invariant: block.layout
        symptom: small block refused
        with: [dynamic blocks]
        scenario:
          schema: 1
          cluster: {nodes: [{names: bgq0000, cpus: 8192}], bluegene: {model: q}}
          steps:
            - submit: {job: small, cnodes: 64}
            - expect: {accepted: false}
            - submit: {job: whole}
      - invariant: state.reads-back
        symptom: compute nodes differs
        with: [dynamic blocks, small block]
        scenario:
          schema: 1
          cluster: {nodes: [{names: bgq0000, cpus: 8192}], bluegene: {model: q}}
          steps:
            - drain: bgq0000
            - submit: {job: small, cnodes: 64}

  - name: busy-nodes-make-job-unrunnable
    title: A job is refused or held because compute nodes are busy
    severity: work
    releases: [15.08-bgq]
    about: With sub-block jobs in a listed layout, compute nodes that are busy now count against whether a job can ever run.
    examples:
      - steps: on one listed midplane with `sub_blocks`, run a job of 512, and submit one of 64
        right: it waits
        slurm: refused as never runnable
      - steps: there, submit two jobs of 512 together
        right: the second waits
        slurm: it is held
    symptoms:
      - invariant: block.layout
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
      - invariant: block.layout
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
      - invariant: job.transition
        symptom: held without a cause
        with: [listed blocks, sub-blocks]
        scenario:
          schema: 1
          cluster:
            nodes: [{names: bgq0000, cpus: 8192}]
            bluegene: {model: q, layout: static, sub_blocks: true, blocks: [{midplanes: bgq0000}]}
          steps:
            - together: [submit: {job: a}, submit: {job: b}]

  - name: torus-serves-a-mesh-request
    title: A job that asks for a mesh gets a torus
    severity: policy
    releases: [15.08-bgq]
    about: >-
      A request for a mesh along a dimension in which an idle block is one midplane long matches that block, however its later
      dimensions are wired.
    examples:
      - steps: on two midplanes with a dynamic layout, run a torus of two to its end, and submit a mesh of two
        right: a new mesh
        slurm: the idle torus
    symptoms:
      - invariant: block.as-requested
        symptom: connection
        with: [mesh]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "bgq[0000x0001]", cpus: 8192}], bluegene: {model: q}}
          steps:
            - submit: {job: torus, nodes: 2}
            - finish: torus
            - submit: {job: mesh, nodes: 2, connection: mesh}

  - name: geometry-never-rotated
    title: A job that would fit if it were rotated is refused, or waits
    severity: work
    releases: [15.08-bgp, 15.08-bgq]
    about: A dynamic layout makes a new block only in the geometry as it is written, and never rotates it.
    examples:
      - steps: on `bgq[0000x0001]` with a dynamic layout, submit the geometry `1x1x2x1`
        right: it is rotated and runs
        slurm: refused
      - steps: on `bgq[0000x0011]` with a dynamic layout, drain `bgq[0001,0011]`, and submit the geometry `1x1x1x2`
        right: it is rotated and runs
        slurm: it waits
    symptoms:
      - invariant: block.layout
        symptom: geometry that may rotate refused
        with: [dynamic blocks]
        releases: [15.08-bgp]
      - invariant: block.layout
        symptom: geometry that may rotate refused
        with: [dynamic blocks]
        releases: [15.08-bgq]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "bgq[0000x0001]", cpus: 8192}], bluegene: {model: q}}
          steps:
            - submit: {job: turned, geometry: 1x1x2x1}
            - expect: {accepted: false}
            - submit: {job: plain, geometry: 1x1x1x2}
      - invariant: plan.progress
        symptom: waits beside free nodes
        with: [dynamic blocks, several midplanes, waiting, may rotate]
        releases: [15.08-bgq]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "bgq[0000x0011]", cpus: 8192}], bluegene: {model: q}}
          steps:
            - drain: "bgq[0001,0011]"
            - submit: {job: turned, geometry: 1x1x1x2}
            - advance: 10m

  - name: backfill-gives-away-cables
    title: A backfilled job takes a cable that the first job needs
    severity: policy
    releases: [15.08-bgq]
    about: Backfill keeps a waiting job's midplanes and not its cables.
    examples:
      - scenario: backfill-keeps-cables
        steps: >-
          on a ring of four with a dynamic layout, `bgq0000` is busy for 1 h and a torus waits for `bgq[0000x0001]`; submit a mesh
          of 3 h on the other two
        right: the mesh waits, and the torus starts at 1 h
        slurm: the mesh takes a cable, and the torus slips to 3 h
    symptoms:
      - invariant: plan.no-slip
        symptom: expected start slipped
        with: [several midplanes, "other job: several midplanes"]
        shown_by: backfill-keeps-cables

  - name: estimate-misses-sub-block-jobs
    title: A job is expected to start on a block that is busy
    severity: display
    releases: [15.08-bgq]
    about: The estimate for a listed block leaves out the jobs on overlapping blocks that allow sub-block jobs.
    examples:
      - steps: on two midplanes, the first listed, with `sub_blocks`, run a job of 1 h on the first, and submit one for both
        right: expected at 1 h
        slurm: expected now, and does not start
    symptoms:
      - invariant: plan.feasible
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
      - {invariant: plan.feasible, symptom: due but does not start, with: [listed blocks, sub-blocks]}

  - name: small-partition-dropped
    title: A job loses a partition that is too small for it
    severity: policy
    releases: [15.08-bgp, 15.08-bgq]
    about: Of a job's several partitions, one that is too small for it is dropped at submission.
    note: Plain 15.08 does the same.
    examples:
      - steps: submit a job to several partitions, of which one is too small for it
        right: it shows them all
        slurm: the small one is gone
    symptoms:
      - {invariant: state.reads-back, symptom: partitions differs, after: [submit], with: [several partitions, cannot run]}

  - name: requeued-job-cleans-for-ever
    title: A requeued job never starts again
    severity: work
    releases: [15.08-bgp]
    about: A job that ends is marked as cleaning, and only the code for a Q clears that mark.
    examples:
      - steps: requeue a running job, and wait an hour
        right: it runs again
        slurm: it waits with the reason `Cleaning`
    symptoms:
      - invariant: plan.progress
        symptom: waits beside free nodes
        with: [requeued]
        scenario:
          schema: 1
          cluster: {nodes: [{names: bgp000, cpus: 2048}], bluegene: {model: p}}
          steps:
            - submit: {job: a}
            - requeue: a
            - at: 1h
      - {invariant: plan.order, symptom: a lower job took its place, with: [requeued]}
      - {invariant: plan.feasible, symptom: due but does not start, with: [requeued]}

  - name: listed-block-stops-controller
    title: The controller does not start with a listed block away from the first midplane
    severity: crash
    releases: [15.08-bgp]
    about: Slurm asks for a listed block of whole midplanes without its corner.
    examples:
      - steps: on `bgp[000,010]`, list `bgp010` as a block
        right: the controller starts
        slurm: it exits
    symptoms:
      - invariant: target.alive
        symptom: "slurmctld exited: Error could not create the static blocks"
        with: [listed blocks]
        scenario:
          schema: 1
          cluster:
            nodes: [{names: "bgp[000,010]", cpus: 2048}]
            bluegene: {model: p, layout: static, blocks: [{midplanes: bgp010}]}
          steps: [advance: 1m]
