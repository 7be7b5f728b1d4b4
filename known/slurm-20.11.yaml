# Faults of Slurm 20.11.4 that the built-in suite shows.
schema: 1
findings:
  - reason: Without bf_window_linear, backfill groups the ends of jobs in windows that double.
    invariant: plan.no-slip
    symptom: expected start slipped
    with: [schedulerparameters=-bf_window_linear]
    shown_by: backfill-delays-first-job
  - reason: sched/builtin with priority/basic starts jobs in the order of their records, whatever priority they show. A release keeps a job's place, and an array's task can lose it.
    invariant: plan.order
    symptom: a lower job took its place
    with: [no backfill, "other job: release while pending"]
    shown_by: released-job-keeps-its-place
  - reason: The main scheduler passes over a job that needs reserved nodes, and gives away the nodes that backfill keeps for it.
    invariant: plan.no-slip
    symptom: expected start slipped
    with: [needs reserved nodes]
    shown_by: job-behind-reservation-keeps-start
  - reason: A requeued job shows the node count of its earlier run, whatever an update has set.
    invariant: state.reads-back
    symptom: node count differs
    after: [update]
    with: [requeued, update while pending]
    shown_by: requeued-job-shows-its-new-size
  - reason: GresUsed still shows the GRES of a job that ended with its partition.
    invariant: counter.matches-jobs
    symptom: gres too high
    after: [remove_partition]
    shown_by: gpus-return-when-partition-goes
  - reason: A restart or reconfigure does not count the licenses of a completing job, whose end then returns them.
    invariant: counter.matches-jobs
    symptom: licenses too low
    with: [rebuild while completing]
    shown_by: license-returns-once
  - reason: A job that is resumed onto a CPU that was taken is counted on none of its nodes.
    invariant: counter.matches-jobs
    symptom: cpus too low
    with: [resume while suspended]
    shown_by: resumed-job-is-counted
  - reason: A node stays allocated after a victim has ended that resumed because its preemptor's partition was removed.
    invariant: node.state
    symptom: idle shown as allocated
    with: [preemption by suspend, a partition removed]
    shown_by: node-idles-after-partition-goes
  - reason: &ended-twice Requeueing a job whose run is over ends that run a second time.
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    after: [requeue]
    with: ["other job: requeue while ended"]
    shown_by: requeue-keeps-the-closed-record
  - reason: *ended-twice
    invariant: counter.no-underflow
    symptom: used_submit_jobs underflow
    after: [requeue]
    with: ["other job: requeue while ended"]
    shown_by: requeue-keeps-the-closed-record
  - reason: A restart or reconfigure takes a running job of several partitions off the QOS of those that it does not run in.
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: [partition qos, "other job: several partitions", "other job: rebuild while running"]
    shown_by: reconfigure-keeps-other-partitions-qos
  - reason: &early A job that a restart requeues or ends, because its node is gone, is taken off counters that do not have it yet.
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    after: [remove_nodes]
    shown_by: removed-node-keeps-job-counted
  - reason: *early
    invariant: counter.no-underflow
    symptom: used_submit_jobs underflow
    after: [remove_nodes]
    shown_by: removed-node-keeps-job-counted
  - reason: Requeueing a job whose run is over ends that run a second time.
    invariant: counter.no-underflow
    symptom: used_submit_jobs underflow
    after: [requeue]
    with: ["other job: requeue while completing"]
    shown_by: requeue-of-a-restored-completing-job-counts
  - reason: A restart counts a requeued job that is completing as accruing, and nothing takes it off again.
    invariant: counter.matches-jobs
    symptom: accruing too high
    with: ["other job: rebuild while completing", "other job: requeued"]
    shown_by: restart-counts-no-completing-job-as-accruing
  - reason: A requeued job whose last completing node goes down keeps its accrue time, and is not counted.
    invariant: counter.matches-jobs
    symptom: accruing too low
    after: [down]
    with: [requeued]
    shown_by: run-on-lost-nodes-keeps-its-record
  - reason: A job that Slurm itself has held stays counted as accruing when it ends.
    invariant: counter.matches-jobs
    symptom: accruing too high
    with: ["other job: scheduler's hold while pending"]
    shown_by: cancelled-job-stops-accruing
  - reason: priority/basic never gives run minutes back to a partition's QOS.
    invariant: counter.matches-jobs
    symptom: run-minutes too high
    with: [partition qos, no multifactor]
    shown_by: partition-qos-gets-run-minutes-back
  - reason: priority/basic gives run minutes back without the usage factor.
    invariant: counter.matches-jobs
    symptom: run-minutes too high
    with: [usage factor, no multifactor]
    shown_by: weighted-run-minutes-return
  - reason: A change of a running job's limit changes its run minutes without the usage factor.
    invariant: counter.matches-jobs
    symptom: run-minutes too high
    with: [usage factor, "other job: update while running"]
    shown_by: weighted-run-minutes-follow-limit
  - reason: Run minutes do not follow a suspension, or a change of a suspended job's limit.
    invariant: counter.matches-jobs
    symptom: run-minutes too high
    with: [suspend while running]
    shown_by: suspended-run-minutes-follow-limit
  - reason: Of the limits on accruing jobs, only the first that is found is enforced.
    invariant: limit.usage
    symptom: too many accruing
    with: [several limits on accruing]
    shown_by: account-accrue-limit-binds-its-users
  - reason: A job is checked against a limit on run minutes without its own usage factor.
    invariant: limit.usage
    symptom: too many run-minutes
    with: [usage factor]
    shown_by: usage-factor-counts-in-limit
  - reason: A refused update of a partition's nodes drops the nodes that it had.
    invariant: order.node-set
    symptom: partition count disagrees with names
    after: [refused update_partition]
    shown_by: refused-update-keeps-partition
  - reason: A refused update of a partition's nodes applies its other fields.
    invariant: state.refusal
    symptom: partition changed
    after: [refused update_partition]
    shown_by: refused-update-keeps-tier
  - reason: A command for several nodes is done for some, and reported as failed for the others' sake.
    invariant: state.refusal
    symptom: node changed
    after: [refused resume_node, refused drain, refused down]
    shown_by: refused-resume-keeps-nodes
  - reason: An update, hold or release of a job that its partition cannot run is done, and then reported as failed.
    invariant: state.refusal
    symptom: job changed
    after: [refused update, refused hold, refused release]
    with: [cannot run]
    shown_by: refused-update-keeps-job
  - reason: Requeueing one task of an array requeues the others that ended with it before they had started.
    invariant: job.transition
    symptom: deadline to pending without a cause
    after: [requeue]
    with: [array]
    shown_by: requeue-takes-one-task
  - reason: The first contact with slurmdbd after a start without it sets the default pool's granularity to one byte until the next poll.
    invariant: buffer.matches-back-end
    symptom: granularity that the pool never had
    after: [start_database]
    shown_by: granularity-survives-the-databases-return
  - reason: A job is held if the buffer that it destroys was made after its stage-in had begun, though the buffer is destroyed.
    invariant: job.transition
    symptom: held without a cause
    with: [destroys a buffer, persistent buffer removed]
    shown_by: late-buffer-is-destroyed-without-a-hold
  - reason: Removing a partition ends jobs that named it and run in another.
    invariant: state.preserved
    symptom: running to node-fail without a cause
    after: [remove_partition]
    with: [several partitions]
    shown_by: job-outlives-its-other-partition
  - reason: A preempted job that loses its last node while it is completing keeps the time of its preemption as the end of its next run.
    invariant: job.time-limit
    symptom: end too early
    with: [preemption by requeue, down while completing, requeued]
    shown_by: preempted-job-gets-its-time-after-a-node-failure
  - reason: A limit that is cut to less than a job has run and raised again ends too late, by the part that was cut in vain.
    invariant: job.time-limit
    symptom: end too late
    after: [update]
    with: [past its limit, update while running]
    shown_by: raised-limit-counts-from-the-start
  - reason: A reservation by count is accepted with fewer nodes if no more are available.
    invariant: reservation.nodes
    symptom: wrong node count
    after: [reserve, update_reservation]
    with: [no spare node]
    shown_by: reservation-gets-its-count
  - reason: A time limit passes through 32 bits of seconds.
    invariant: width.round-trip
    symptom: time limit differs
    after: [submit, update]
    shown_by: long-limit-reads-back
  - reason: scontrol prints a job's memory through a single-precision float.
    invariant: width.round-trip
    symptom: memory lost precision
    after: [submit, update]
    shown_by: large-memory-reads-back
  - reason: A count of licenses passes through 32 bits.
    invariant: width.round-trip
    symptom: license total wrapped at 32 bits
    shown_by: license-total-reads-back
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
  - reason: A reconfigure sets the default pool's granularity to one byte until the next poll.
    invariant: buffer.matches-back-end
    symptom: granularity that the pool never had
    after: [reconfigure, remove_partition]
    shown_by: granularity-survives-reconfigure
  - reason: &reason The failure of a stage stays the job's reason, and no job with that reason is eligible.
    invariant: buffer.progress
    symptom: waits beside free space after a failed stage-out
    shown_by: requeued-job-runs-after-failed-stage-out
  - reason: *reason
    invariant: buffer.progress
    symptom: waits beside free space after a failed teardown
    shown_by: requeued-job-runs-after-failed-teardown
  - reason: A reservation inflates the down time of its nodes.
    invariant: accounting.rollup
    symptom: down too high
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
  - reason: A job that loses its last node reuses its record.
    invariant: accounting.jobs
    symptom: run has no record
    with: [node lost while completing, requeued]
    shown_by: run-on-lost-nodes-keeps-its-record
  - reason: With sched/builtin, the task with which an array reaches its throttle gets no eligible time, so no query by time finds it.
    invariant: accounting.jobs
    symptom: run has no record
    with: [throttled array, no backfill]
    shown_by: throttled-task-has-a-record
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
  - reason: The rollup counts no demand for a job that has not started yet.
    invariant: accounting.rollup
    symptom: demand too low
    shown_by: day-and-month-are-their-hours
  - reason: A completing job that loses a node from the configuration leaves its other nodes before their epilogs end.
    invariant: state.preserved
    symptom: left before its epilog ended
    after: [remove_nodes]
    with: [remove_nodes while completing]
    shown_by: completing-job-loses-a-node
  - reason: Cutting a job's limit to less than it has run wraps the counters of run minutes.
    invariant: counter.matches-jobs
    symptom: run-minutes too high
    after: [update]
    with: [past its limit, update while running]
    shown_by: cut-limit-leaves-others-run-minutes
  - reason: Requeueing a job whose run is over ends that run a second time.
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: ["other job: requeue while ended"]
    shown_by: requeued-ended-job-counts-as-submitted
  - reason: A requeue rewrites the record of a run that has ended.
    invariant: accounting.closed
    symptom: record changed
    with: [requeue while completing]
    shown_by: requeue-keeps-a-completing-jobs-record
  - reason: A job that would create a buffer which is there takes that buffer's size off its own request.
    invariant: counter.no-underflow
    symptom: Persistent buffer size underflow
    shown_by: smaller-request-finds-its-buffer
  - reason: With preemption by suspension, jobs of two partitions of one tier get the same CPUs, and both run.
    invariant: counter.matches-jobs
    symptom: cpus too low
    with: [preemption by suspend, two partitions of one tier]
    shown_by: equal-tiers-share-no-cpu
  - reason: A reconfigure that changes nothing is fatal if the nodes' numbers differ in padding and are declared out of order.
    invariant: target.alive
    symptom: "slurmctld exited: hostnames inconsistency detected"
    after: [reconfigure, remove_partition]
    shown_by: reconfigure-keeps-mixed-node-names
  - reason: A requeue lists a completing job again on the nodes that it has left.
    invariant: order.node-set
    symptom: job count disagrees with names
    after: [requeue]
    with: [requeue while completing]
    shown_by: requeue-keeps-finished-epilogs
  - reason: A requeue lists a completing job again on the nodes that it has left.
    invariant: node.state
    symptom: completing not shown
    after: [requeue]
    with: [requeue while completing]
    shown_by: requeue-keeps-finished-epilogs
  - reason: When a job is resumed onto a CPU that was taken, one of the two jobs is counted on none of its nodes.
    invariant: counter.matches-jobs
    symptom: cpus too low
    with: [resumed beside another]
    shown_by: restart-counts-job-beside-a-resumed-one
  - reason: A restart or reconfigure takes a job of several partitions that has nodes off the QOS of those that it does not run in.
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    with: [partition qos, "other job: several partitions", "other job: rebuild while completing"]
    shown_by: restart-keeps-completing-jobs-qos
  - reason: A job that starts is taken off a QOS once for each of its other partitions that has it.
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: [partitions share a qos, "other job: several partitions"]
    shown_by: shared-partition-qos-counts-once
  - reason: A job that never accrued is counted as it is requeued, then loses its accrue time, and is never taken off.
    invariant: counter.matches-jobs
    symptom: accruing too high
    after: [end_epilog, requeue, time]
    with: [requeued and never seen accruing]
    shown_by: job-that-never-accrued-leaves-no-count
  - reason: A job that ended before a restart is not counted as submitted when it is requeued.
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: ["other job: rebuild while completing", "other job: requeue while completing"]
    shown_by: requeue-of-a-restored-completing-job-counts
  - reason: A job of several partitions that a node failure requeues is counted twice in the QOS of those that it did not run in.
    invariant: counter.matches-jobs
    symptom: submitted too high
    with: [partition qos, "other job: several partitions", "other job: down while running", "other job: requeued"]
    shown_by: node-failure-leaves-no-count-in-a-partitions-qos
  - reason: A new limit on accruing jobs splits tasks off a waiting array that is counted already, and counts them again.
    invariant: counter.matches-jobs
    symptom: accruing too high
    after: [set_limits]
    with: [array, a limit on accruing]
    shown_by: new-accrue-limit-counts-each-task-once
  - reason: *ended-twice
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    after: [requeue]
    with: ["other job: requeue while completing"]
    shown_by: requeue-keeps-a-completing-jobs-record
  - reason: A requeue takes a job of several partitions off the QOS of those that it did not run in.
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    with: [partition qos, "other job: several partitions", "other job: requeued"]
    shown_by: requeue-keeps-other-partitions-qos
  - reason: A hold takes a requeued job that is completing off the count of accruing jobs, which it left as it started.
    invariant: counter.no-underflow
    symptom: accrue_cnt underflow
    after: [hold]
    with: [requeued, hold while completing]
    shown_by: hold-of-a-completing-job-counts-once
  - reason: A job that ends with its node or partition returns licenses that have not been counted yet.
    invariant: counter.no-underflow
    symptom: license use count underflow
    after: [remove_nodes, remove_partition]
    shown_by: removed-partition-returns-licenses-once
  - reason: The last waiting task of an array loses its number when it is cancelled, and a dependency on it counts as met.
    invariant: job.eligible
    symptom: started before afterok was met
    with: ["awaited job: array", "awaited job: cancel while pending"]
    shown_by: cancelled-task-meets-no-afterok
  - reason: A job that a restart requeues, because its node is gone, never stages out. It keeps its buffer and waits for good.
    invariant: buffer.no-leak
    symptom: buffer left after stage-in done
    with: [remove_nodes while running, requeued]
    shown_by: removed-node-frees-its-jobs-buffer
