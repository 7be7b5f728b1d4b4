# Faults of Slurm 24.11.5 that the built-in suite shows.
schema: 1
findings:
  - reason: &ended-twice Requeueing a job whose run is over ends that run a second time.
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    after: [requeue]
    shown_by: requeue-keeps-the-closed-record
  - reason: *ended-twice
    invariant: counter.no-underflow
    symptom: used_submit_jobs underflow
    after: [requeue]
    shown_by: requeue-keeps-the-closed-record
  - reason: A buffer keeps the size that Slurm ordered, whatever the back end granted, until a restart.
    invariant: buffer.matches-back-end
    symptom: job buffer keeps the size that was ordered
    shown_by: granted-size-is-counted
  - reason: A buffer's pool is only in a state file that is saved every 30 s.
    invariant: buffer.matches-back-end
    symptom: persistent buffer has no pool
    after: [crash]
    shown_by: buffer-keeps-pool-after-crash
  - reason: Slurm never learns the pool of a buffer that it did not make.
    invariant: buffer.matches-back-end
    symptom: outside buffer has no pool
    shown_by: outside-buffer-keeps-pool
  - reason: &refused The space of a failed setup is given back at once, and again at teardown.
    invariant: buffer.pools-add-up
    symptom: pool use too low
    with: [job buffer refused]
    shown_by: refused-buffer-returns-space-once
  - reason: *refused
    invariant: buffer.pools-add-up
    symptom: user use too low
    with: [job buffer refused]
    shown_by: refused-buffer-returns-space-once
  - reason: Backfill's estimate resets the stage of a requeued job that only uses a persistent buffer.
    invariant: buffer.stage-order
    symptom: setup before teardown, for a job that uses a persistent buffer
    with: [requeued]
    shown_by: requeued-job-finishes-stage-out
  - reason: &reason The failure of a stage stays the job's reason, and no job with that reason is eligible.
    invariant: buffer.progress
    symptom: waits beside free space after a failed stage-out
    shown_by: requeued-job-runs-after-failed-stage-out
  - reason: *reason
    invariant: buffer.progress
    symptom: waits beside free space after a failed teardown
    shown_by: requeued-job-runs-after-failed-teardown
  - reason: &inflated-down A reservation inflates the down time of its nodes.
    invariant: accounting.rollup
    symptom: down too high
    with: [outage of a reserved node]
    shown_by: busy-hour-has-no-more-time-than-possible
  - reason: *inflated-down
    invariant: accounting.possible
    symptom: more time than is possible
    with: [outage of a reserved node]
    shown_by: busy-hour-has-no-more-time-than-possible
  - reason: The idle time of a reservation overflows 32 bits.
    invariant: width.round-trip
    symptom: charges wrapped
    with: [reservation past 2^31]
    shown_by: idle-reservation-past-31-bits
  - reason: A job is taken to fill its reservation.
    invariant: accounting.associations
    symptom: charges too low
    with: [job in a reservation]
    shown_by: accounts-share-a-whole-reservation
  - reason: A crash loses the messages that wait for slurmdbd.
    invariant: accounting.events
    symptom: event of a node in service
    with: [crash while the database was stopped]
    shown_by: event-closes-after-crash-in-an-outage
  - reason: &kept-after-crash The database keeps what a crash has undone.
    invariant: accounting.events
    symptom: event of a node in service
    with: [crash]
    shown_by: crash-leaves-no-runaway-job-and-no-open-event
  - reason: *kept-after-crash
    invariant: accounting.jobs
    symptom: runaway job
    with: [undone by a crash]
    shown_by: crash-leaves-no-runaway-job-and-no-open-event
  - reason: &misread-indices A change of the node list misleads queries by node.
    invariant: order.node-query
    symptom: job missing
    with: [node list changed]
    shown_by: draining-node-has-no-event
  - reason: *misread-indices
    invariant: order.node-query
    symptom: job of another node
    with: [node list changed]
    shown_by: updated-job-stays-under-its-node
  - reason: &late-registration A change of the node list in an outage is registered late.
    invariant: accounting.rollup
    symptom: reported too low
    with: [node list changed while the database was stopped]
    shown_by: node-added-in-an-outage
  - reason: *late-registration
    invariant: order.node-query
    symptom: job missing
    with: [node list changed while the database was stopped]
    shown_by: node-added-in-an-outage
  - reason: *late-registration
    invariant: order.node-query
    symptom: job of another node
    with: [node list changed while the database was stopped]
    shown_by: node-added-in-an-outage
  - reason: A draining node gets an event.
    invariant: accounting.events
    symptom: event of a node in service
    with: [draining node, node list changed]
    shown_by: draining-node-has-no-event
  - reason: &rewritten-record A requeue rewrites the record of a job that has ended.
    invariant: accounting.jobs
    symptom: end too late
    with: [requeue while ended]
    shown_by: requeue-keeps-the-closed-record
  - reason: *rewritten-record
    invariant: accounting.closed
    symptom: record changed
    with: [requeue while ended]
    shown_by: requeue-keeps-the-closed-record
  - reason: A second rollup leaves stale charges.
    invariant: accounting.associations
    symptom: charges too high
    with: [hour ended while the database was stopped]
    shown_by: outage-leaves-no-stale-charge
  - reason: The database is not told of a node that is replaced in a reservation.
    invariant: accounting.rollup
    symptom: allocated too low
    with: [reserved node replaced]
    shown_by: replaced-node-counts-in-its-reservation
  - reason: A reservation that is put off in an outage counts from its old start.
    invariant: accounting.rollup
    symptom: allocated too high
    with: [reservation updated while the database was stopped]
    shown_by: reservation-moved-in-an-outage
  - reason: Suspended time counts in a reservation that ignores jobs.
    invariant: accounting.rollup
    symptom: allocated too high
    with: [suspension in an ignore-jobs reservation]
    shown_by: suspended-time-in-a-reservation-is-not-allocated
  - reason: &reserved-special-cores A reservation counts specialized cores.
    invariant: accounting.rollup
    symptom: allocated too high
    with: [reserved node with specialized cores]
    shown_by: reservation-leaves-out-specialized-cores
  - reason: *reserved-special-cores
    invariant: accounting.associations
    symptom: charges too high
    with: [reserved node with specialized cores]
    shown_by: reservation-leaves-out-specialized-cores
