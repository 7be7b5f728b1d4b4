area: Commands and the values that they take
faults:
  - name: requeued-job-shows-old-size
    title: A requeued job shows its old size after an update
    severity: display
    releases: [20.11, 22.05]
    about: A requeued job shows the node count of its earlier run, whatever an update has set.
    examples:
      - scenario: requeued-job-shows-its-new-size
        steps: requeue a job of two nodes, and update it to one
        right: "`NumNodes=1`"
        slurm: "2"
        real_clock: [22.05]
    symptoms:
      - invariant: state.reads-back
        symptom: node count differs
        after: [update]
        with: [requeued, update while pending]
        shown_by: requeued-job-shows-its-new-size

  - name: restored-job-shows-old-size
    title: A job that waited through a restart shows its old size after an update
    severity: display
    releases: [24.05..26.05]
    about: A job that has waited through a restart shows the node count that it had then, whatever an update has set.
    examples:
      - scenario: waiting-job-shows-its-new-size
        steps: restart while a job of one node waits, and update it to two
        right: "`NumNodes=2`"
        slurm: "1"
        real_clock: [26.05]
    symptoms:
      - invariant: state.reads-back
        symptom: node count differs
        after: [update]
        with: [rebuild while pending, update while pending]
        shown_by: waiting-job-shows-its-new-size

  - name: update-brings-back-licenses
    title: A job asks again for licenses that were taken from it
    severity: policy
    releases: [23.11..26.05]
    about: >-
      A change of a running job's licenses is not kept as its request, so a later change of its size brings the old ones back.
    examples:
      - scenario: running-job-keeps-its-new-licenses
        steps: take a running job's license away, requeue it, and update it to two nodes
        right: no license
        slurm: it asks for the license again
        real_clock: [26.05]
    symptoms:
      - invariant: state.reads-back
        symptom: licenses differs
        after: [update]
        with: [requeued, update while running, update while pending]
        shown_by: running-job-keeps-its-new-licenses

  - name: new-account-cuts-time-limit
    title: A move to another account changes a job's time limit
    severity: policy
    releases: [25.11, 26.05]
    about: A move to another account cuts a waiting job that has no time limit to its partition's maximum.
    examples:
      - scenario: new-account-keeps-the-time-limit
        steps: give a partition a maximum time, and move a job that waits in it with no limit to another account
        right: no limit, and it waits
        slurm: its limit is the partition's maximum
    symptoms:
      - invariant: state.reads-back
        symptom: time limit differs
        after: [update]
        with: [waiting, no limit, update while pending]
        shown_by: new-account-keeps-the-time-limit

  - name: refused-update-empties-partition
    title: A refused update takes nodes from a partition
    severity: policy
    releases: [15.08-bgq, 20.11..23.02]
    about: A refused update of a partition's nodes drops the nodes that it had.
    fix: 23.11.4, commit dd6b04bf92
    examples:
      - scenario: refused-update-keeps-partition
        steps: update a partition of four nodes to `n1,nosuch`, which fails
        right: 4 nodes
        slurm: it lists 4 and has 1
        real_clock: [22.05]
    symptoms:
      - invariant: order.node-set
        symptom: partition count disagrees with names
        after: [refused update_partition]
        shown_by: refused-update-keeps-partition
      - invariant: order.node-set
        symptom: partition indices disagree with names
        after: [refused update_partition]
        releases: [22.05, 23.02]

  - name: refused-partition-update-applies
    title: A refused update of a partition is applied in part
    severity: policy
    releases: [15.08-bgq, 20.11..26.05]
    about: A refused update of a partition's nodes applies its other fields.
    examples:
      - scenario: refused-update-keeps-tier
        steps: update a partition to the nodes `n1,nosuch` and a new tier, which fails
        right: the old tier
        slurm: the new one
        real_clock: [22.05]
    symptoms:
      - invariant: state.refusal
        symptom: partition changed
        after: [refused update_partition]
        shown_by: refused-update-keeps-tier

  - name: refused-node-command-applies
    title: A refused command for several nodes is done for some
    severity: policy
    releases: [20.11..26.05]
    about: A command for several nodes is done for some, and reported as failed for the others' sake.
    examples:
      - scenario: refused-resume-keeps-nodes
        steps: resume a drained node together with one in service
        right: accepted, or unchanged
        slurm: "`scontrol` fails, and the node is resumed"
        real_clock: [22.05]
    symptoms:
      - invariant: state.refusal
        symptom: node changed
        after: [refused resume_node, refused drain, refused down]
        shown_by: refused-resume-keeps-nodes
      - {invariant: state.refusal, symptom: job changed, after: [refused down]}

  - name: refused-job-update-applies
    title: A refused update of a job is applied
    severity: policy
    releases: [20.11..26.05]
    about: An update, hold or release of a job that its partition cannot run is done, and then reported as failed.
    examples:
      - scenario: refused-update-keeps-job
        steps: update a waiting job to more CPUs than its partition has
        right: accepted, or unchanged
        slurm: "`scontrol` fails, and the job is changed"
        real_clock: [22.05]
      - scenario: impossible-job-can-be-held
        steps: hold a job that its partition has become too small for
        right: accepted
        slurm: "`scontrol` fails, and the job is held"
    symptoms:
      - invariant: command.answer
        symptom: hold refused without a cause
        with: [cannot run]
        shown_by: impossible-job-can-be-held
      - invariant: state.refusal
        symptom: job changed
        after: [refused update, refused hold, refused release]
        with: [cannot run]
        shown_by: refused-update-keeps-job
      - {invariant: state.refusal, symptom: job changed, after: [refused update, refused hold, refused release], with: [needs nodes that are out]}
      - {invariant: plan.no-slip, symptom: expected start vanished, after: [refused update], releases: [22.05, 24.11, 26.05]}
      - {invariant: twin.refusal, symptom: job setting changed, with: ["refusal: requested node configuration is not available"]}
      - {invariant: twin.refusal, symptom: job setting changed, with: ["refusal: requested partition configuration not available now"]}
      - {invariant: state.refusal, symptom: job changed, after: [refused update], with: [several new values]}
      - {invariant: twin.refusal, symptom: job fate changed, after: [refused hold, refused release], with: ["refusal: requested partition configuration not available now"]}
      - {invariant: twin.refusal, symptom: job setting changed, with: ["refusal: task count specification invalid"], releases: [26.05]}

  - name: reservation-gets-too-few-nodes
    title: A reservation is accepted with fewer nodes than were asked for
    severity: policy
    releases: [20.11..23.02]
    about: A reservation by count is accepted with fewer nodes if no more are available.
    examples:
      - scenario: reservation-gets-its-count
        steps: reserve two nodes when one is available
        right: refused
        slurm: accepted, with one node
        real_clock: [22.05]
    symptoms:
      - invariant: reservation.nodes
        symptom: wrong node count
        after: [reserve, update_reservation]
        with: [no spare node]
        shown_by: reservation-gets-its-count

  - name: reservation-drops-unknown-node
    title: An update of a reservation silently leaves out a node that is not there
    severity: policy
    releases: [23.02..26.05]
    about: An update of a reservation is accepted with a node that is not there, and leaves it out.
    examples:
      - scenario: reservation-takes-no-unknown-node
        steps: update a reservation to `n[1-2],nosuch`
        right: refused
        slurm: "`Reservation updated.`, with `n[1-2]`"
        real_clock: [26.05]
    symptoms:
      - invariant: reservation.nodes
        symptom: wrong nodes
        after: [update_reservation]
        with: [unknown node]
        shown_by: reservation-takes-no-unknown-node

  - name: time-limit-wraps
    title: A very long time limit reads back as another
    severity: policy
    releases: [15.08-bgp, 15.08-bgq, 20.11..26.05]
    about: A time limit passes through 32 bits of seconds.
    examples:
      - scenario: long-limit-reads-back
        steps: submit with a limit of 2^26 minutes
        right: 46,603 days
        slurm: 2,979,509 days
        real_clock: [22.05]
    symptoms:
      - {invariant: width.round-trip, symptom: time limit differs, after: [submit, update], shown_by: long-limit-reads-back}
      - invariant: width.round-trip
        symptom: time limit wrapped at 32 bits
        after: [submit, update]
        releases: [15.08-bgp, 15.08-bgq, 22.05..26.05]

  - name: memory-shown-rounded
    title: A job's very large memory is shown rounded
    severity: display
    releases: [20.11..26.05]
    about: scontrol prints a job's memory through a single-precision float.
    examples:
      - scenario: large-memory-reads-back
        steps: submit with 16,777,217 MiB
        right: that
        slurm: "`16T`"
        real_clock: [22.05]
    symptoms:
      - {invariant: width.round-trip, symptom: memory lost precision, after: [submit, update], shown_by: large-memory-reads-back}

  - name: license-count-wraps
    title: A very large count of licenses wraps
    severity: policy
    releases: [15.08-bgp, 15.08-bgq, 20.11..26.05]
    about: A count of licenses passes through 32 bits.
    examples:
      - scenario: license-total-reads-back
        steps: configure 2^32 of a license
        right: that, or an error
        slurm: "0"
        real_clock: [22.05]
    symptoms:
      - {invariant: width.round-trip, symptom: license total wrapped at 32 bits, shown_by: license-total-reads-back}
      - {invariant: width.round-trip, symptom: licenses wrapped at 32 bits, releases: [15.08-bgp, 15.08-bgq, 22.05..26.05]}
      - {invariant: counter.matches-jobs, symptom: licenses too low, with: [billions of licenses], releases: [22.05..26.05]}

  - name: licenses-cannot-be-cleared
    title: An update that takes away a job's licenses is accepted, and does nothing
    severity: policy
    releases: [23.02]
    cause: "`_set_tot_license_req` takes an empty request for no request."
    fix: 23.11.9, commit 7a729b3d00
    examples:
      - scenario: running-job-keeps-its-new-licenses
        steps: take a running job's license away
        right: no license
        slurm: it still has it
    symptoms:
      - invariant: state.reads-back
        symptom: licenses differs
        after: [update]
        with: [licenses, update while running]
        shown_by: running-job-keeps-its-new-licenses

  - name: new-qos-replaces-time-limit
    title: A move to another QOS takes away a job's time limit
    severity: policy
    releases: [25.05]
    about: An update of a job's QOS sets its time limit to that QOS's maximum, or to none.
    cause: Commit 6147916619 does so on purpose, from 25.05.6 on. The manual does not say so, and Slurm has reverted it as wrong.
    fix: 25.11.5, commit 72768616dc
    examples:
      - scenario: new-qos-keeps-the-time-limit
        steps: move a held job of one hour to a QOS with no maximum
        right: 1 h
        slurm: no limit
    symptoms:
      - invariant: state.reads-back
        symptom: time limit differs
        after: [update]
        with: [waiting, no limit, update while pending]
        shown_by: new-qos-keeps-the-time-limit

  - name: stale-error-refuses-partition
    title: A move to another partition fails at times, with an error of some earlier request
    severity: policy
    releases: [26.05]
    about: "`_update_job` takes `errno` for its error whenever a job has no association."
    examples:
      - steps: without accounts, update the partition of a waiting job
        right: accepted
        slurm: at times `Resource temporarily unavailable`
    symptoms:
      - {invariant: command.answer, symptom: update refused without a cause, with: [new partition, waiting]}
