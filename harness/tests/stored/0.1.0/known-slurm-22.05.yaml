# Faults of Slurm 22.05.8. docs/findings.md has the steps of each, and its right and wrong values.
schema: 1
findings:
  # Deaths
  - reason: A reconfigure that changes nothing is fatal if the nodes' numbers differ in padding and are declared out of order.
    invariant: target.alive
    symptom: "slurmctld exited: hostnames inconsistency detected"
    after: [reconfigure, remove_partition]
    shown_by: reconfigure-keeps-mixed-node-names

  # Plans
  - reason: Without bf_window_linear, backfill groups the ends of jobs in windows that double.
    invariant: plan.no-slip
    symptom: expected start slipped
    with: [schedulerparameters=-bf_window_linear]
    shown_by: backfill-delays-first-job
  - reason: &fifo sched/builtin with priority/basic starts jobs in the order of their records, whatever priority they show. A release keeps a job's place, and an array's task can lose it.
    invariant: plan.order
    symptom: a lower job took its place
    with: [no backfill, "other job: release while pending"]
    shown_by: released-job-keeps-its-place
  - reason: *fifo
    invariant: plan.order
    symptom: passed without backfill
    with: [no backfill, "other job: release while pending"]
  - reason: *fifo
    invariant: plan.progress
    symptom: waits beside free nodes
    with: [no backfill, "other job: release while pending"]
  - reason: *fifo
    invariant: plan.order
    symptom: a lower job took its place
    with: [no backfill, array, "other job: array"]
  - reason: *fifo
    invariant: plan.order
    symptom: passed without backfill
    with: [no backfill, array, "other job: array"]
  - reason: The main scheduler passes over a job that needs reserved nodes, and gives away the nodes that backfill keeps for it.
    invariant: plan.no-slip
    symptom: expected start slipped
    with: [needs reserved nodes]
    shown_by: job-behind-reservation-keeps-start

  # Counters of nodes and licenses
  - reason: &stale-run A requeued job whose last completing node goes down keeps the GRES record of its earlier run.
    invariant: counter.matches-jobs
    symptom: gres too high
    with: [down while completing, requeued]
    shown_by: gpus-return-after-requeue-and-node-down
  - reason: *stale-run
    invariant: alloc.as-requested
    symptom: too few gres
    with: [down while completing, requeued, gres]
    shown_by: gpus-return-after-requeue-and-node-down
  - reason: After a restart without a node of a running job, the count of a GPU type on its other node is too low.
    invariant: counter.no-underflow
    symptom: type gres count underflow
    with: [remove_nodes while running, requeued]
    shown_by: typed-gpus-return-once-after-a-removed-node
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
  - reason: &license A restart or reconfigure does not count the licenses of a completing job, whose end then returns them.
    invariant: counter.matches-jobs
    symptom: licenses too low
    with: [rebuild while completing]
    shown_by: license-returns-once
  - reason: *license
    invariant: counter.matches-jobs
    symptom: licenses too low
    after: [remove_nodes, remove_partition]
  - reason: A job that ends with its node or partition returns licenses that have not been counted yet.
    invariant: counter.no-underflow
    symptom: license use count underflow
    after: [remove_nodes, remove_partition]
    shown_by: removed-partition-returns-licenses-once
  - reason: &resumed When a job is resumed onto a CPU that was taken, one of the two jobs is counted on none of its nodes.
    invariant: counter.matches-jobs
    symptom: cpus too low
    with: [resume while suspended]
    shown_by: resumed-job-is-counted
  - reason: *resumed
    invariant: counter.matches-jobs
    symptom: cpus too low
    with: [resumed beside another]
    shown_by: resumed-job-is-counted
  - reason: *resumed
    invariant: counter.no-underflow
    symptom: node_state mis-count
    with: ["other job: resume while suspended"]
  - reason: *resumed
    invariant: counter.no-underflow
    symptom: node_state mis-count
    with: [resume while suspended, resumed beside another]
  - reason: With preemption by suspension, jobs of two partitions of one tier get the same CPUs, and both run.
    invariant: counter.matches-jobs
    symptom: cpus too low
    with: [preemption by suspend, two partitions of one tier]
    shown_by: equal-tiers-share-no-cpu
  - reason: The end of an exclusive job takes the specialized cores off its CPU count too.
    invariant: counter.no-underflow
    symptom: cpu_cnt underflow
    with: [specialized cores]
    shown_by: specialized-cores-return
  - reason: A node stays allocated after a victim has ended that resumed because its preemptor's partition was removed.
    invariant: node.state
    symptom: idle shown as allocated
    with: [preemption by suspend, a partition removed]
    shown_by: node-idles-after-partition-goes

  # Counters of QOS and accounts
  - reason: &ended-twice Requeueing a job whose run is over ends that run a second time.
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: ["other job: requeue while ended"]
    shown_by: requeued-ended-job-counts-as-submitted
  - reason: *ended-twice
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: ["other job: requeue while completing"]
  - reason: *ended-twice
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    with: ["other job: requeue while ended"]
    shown_by: requeue-keeps-the-closed-record
  - reason: *ended-twice
    invariant: counter.no-underflow
    symptom: used_submit_jobs underflow
    with: ["other job: requeue while ended"]
    shown_by: requeue-keeps-the-closed-record
  - reason: *ended-twice
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    with: ["other job: requeue while completing"]
    shown_by: requeue-keeps-a-completing-jobs-record
  - reason: *ended-twice
    invariant: counter.no-underflow
    symptom: used_submit_jobs underflow
    with: ["other job: requeue while completing"]
    shown_by: requeue-keeps-a-completing-jobs-record
  - reason: &several A restart or reconfigure takes a job of several partitions that has nodes off the QOS of those that it does not run in.
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: [partition qos, "other job: several partitions", "other job: rebuild while running"]
    shown_by: reconfigure-keeps-other-partitions-qos
  - reason: *several
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    with: [partition qos, "other job: several partitions", "other job: rebuild while running"]
  - reason: *several
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: [partition qos, "other job: several partitions", "other job: rebuild while suspended"]
  - reason: *several
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    with: [partition qos, "other job: several partitions", "other job: rebuild while suspended"]
  - reason: *several
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: [partition qos, "other job: several partitions", "other job: rebuild while completing"]
  - reason: *several
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    with: [partition qos, "other job: several partitions", "other job: rebuild while completing"]
    shown_by: restart-keeps-completing-jobs-qos
  - reason: &requeue-several A requeue takes a job of several partitions off the QOS of those that it did not run in.
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    with: [partition qos, "other job: several partitions", "other job: requeued"]
    shown_by: requeue-keeps-other-partitions-qos
  - reason: *requeue-several
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: [partition qos, "other job: several partitions", "other job: requeued"]
  - reason: &shared-qos A job that starts is taken off a QOS once for each of its other partitions that has it.
    invariant: counter.matches-jobs
    symptom: submitted too low
    with: [partitions share a qos, "other job: several partitions"]
    shown_by: shared-partition-qos-counts-once
  - reason: *shared-qos
    invariant: counter.no-underflow
    symptom: grp_submit_jobs underflow
    with: [partitions share a qos, "other job: several partitions"]
  - reason: A job of several partitions that a node failure requeues is counted twice in the QOS of those that it did not run in.
    invariant: counter.matches-jobs
    symptom: submitted too high
    with: [partition qos, "other job: several partitions", "other job: down while running", "other job: requeued"]
    shown_by: node-failure-leaves-no-count-in-a-partitions-qos
  - reason: Under a limit on accruing jobs, a restart splits tasks off a waiting array as it counts the jobs, and counts them twice.
    invariant: counter.matches-jobs
    symptom: submitted too high
    after: [restart, crash, reconfigure, add_nodes, remove_nodes, remove_partition, upgrade]
    with: [array, a limit on accruing]
    shown_by: restart-counts-each-task-once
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
  - reason: *early
    invariant: counter.no-underflow
    symptom: accrue_cnt underflow
    after: [remove_nodes]
  - reason: &completing-accrues A restart counts a requeued job that is completing as accruing, and nothing takes it off again.
    invariant: counter.matches-jobs
    symptom: accruing too high
    with: ["other job: rebuild while completing", "other job: requeued"]
    shown_by: restart-counts-no-completing-job-as-accruing
  - reason: *completing-accrues
    invariant: counter.matches-jobs
    symptom: accruing too high
    after: [remove_nodes]
    with: ["other job: remove_nodes while running", "other job: requeued"]
  - reason: A requeued job whose last completing node goes down keeps its accrue time, and is not counted.
    invariant: counter.matches-jobs
    symptom: accruing too low
    after: [down]
    with: [requeued]
    shown_by: job-accrues-after-node-failure
  - reason: A new limit on accruing jobs splits tasks off a waiting array that is counted already, and counts them again.
    invariant: counter.matches-jobs
    symptom: accruing too high
    after: [set_limits]
    with: [array, a limit on accruing]
    shown_by: new-accrue-limit-counts-each-task-once
  - reason: A job that never accrued is counted as it is requeued, then loses its accrue time, and is never taken off.
    invariant: counter.matches-jobs
    symptom: accruing too high
    after: [end_epilog, requeue, time]
    with: [requeued and never seen accruing]
    shown_by: job-that-never-accrued-leaves-no-count
  - reason: A hold takes a requeued job that is completing off the count of accruing jobs, which it left as it started.
    invariant: counter.no-underflow
    symptom: accrue_cnt underflow
    after: [hold]
    with: [requeued, hold while completing]
    shown_by: hold-of-a-completing-job-counts-once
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
  - reason: &factor priority/basic gives run minutes back without the usage factor.
    invariant: counter.matches-jobs
    symptom: run-minutes too high
    with: [usage factor, no multifactor]
    shown_by: weighted-run-minutes-return
  - reason: *factor
    invariant: counter.no-underflow
    symptom: grp_used_tres_run_secs underflow
    with: [usage factor, no multifactor]
  - reason: &unweighted A change of a running job's limit changes its run minutes without the usage factor.
    invariant: counter.matches-jobs
    symptom: run-minutes too high
    with: [usage factor, "other job: update while running"]
    shown_by: weighted-run-minutes-follow-limit
  - reason: *unweighted
    invariant: counter.no-underflow
    symptom: grp_used_tres_run_secs underflow
    with: [usage factor, update while running]
  - reason: &suspended Run minutes do not follow a suspension, or a change of a suspended job's limit.
    invariant: counter.matches-jobs
    symptom: run-minutes too high
    with: ["other job: suspend while running"]
    shown_by: suspended-run-minutes-follow-limit
  - reason: *suspended
    invariant: counter.matches-jobs
    symptom: run-minutes too high
    with: [preemption by suspend]
  - reason: *suspended
    invariant: counter.no-underflow
    symptom: grp_used_tres_run_secs underflow
    with: [preemption by suspend]
  - reason: *suspended
    invariant: counter.no-underflow
    symptom: grp_used_tres_run_secs underflow
    with: [suspend while running]
  - reason: priority/multifactor takes off run minutes that a job does not have, once it is past its limit.
    invariant: counter.no-underflow
    symptom: grp_used_tres_run_secs underflow
    with: [past its limit]
    shown_by: cut-limit-leaves-others-run-minutes
  - reason: Cutting a job's limit to less than it has run takes the difference from the run minutes of other jobs.
    invariant: counter.no-underflow
    symptom: grp_used_tres_run_secs underflow
    with: ["other job: update while running"]
    shown_by: cut-limit-leaves-others-run-minutes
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

  # Commands
  - reason: &dropped A refused update of a partition's nodes drops the nodes that it had.
    invariant: order.node-set
    symptom: partition count disagrees with names
    after: [refused update_partition]
    shown_by: refused-update-keeps-partition
  - reason: *dropped
    invariant: order.node-set
    symptom: partition indices disagree with names
    after: [refused update_partition]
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
  - reason: &lost-node A completing job that loses a node from the configuration keeps its count of nodes, and the others forget it.
    invariant: order.node-set
    symptom: job count disagrees with names
    with: [remove_nodes while completing]
    shown_by: completing-job-loses-a-node
  - reason: *lost-node
    invariant: node.state
    symptom: completing not shown
    with: [remove_nodes while completing]
    shown_by: completing-job-loses-a-node
  - reason: *lost-node
    invariant: order.node-set
    symptom: job count disagrees with names
    with: [remove_nodes while running, rebuild while completing]
    shown_by: job-that-lost-a-node-survives-a-restart
  - reason: *lost-node
    invariant: node.state
    symptom: completing not shown
    with: [remove_nodes while running, rebuild while completing]
    shown_by: job-that-lost-a-node-survives-a-restart
  - reason: *lost-node
    invariant: order.node-set
    symptom: job count disagrees with names
    with: [remove_nodes while suspended, rebuild while completing]
  - reason: *lost-node
    invariant: node.state
    symptom: completing not shown
    with: [remove_nodes while suspended, rebuild while completing]
  - reason: &completing-again A requeue lists a completing job again on the nodes that it has left.
    invariant: order.node-set
    symptom: job count disagrees with names
    after: [requeue]
    with: [requeue while completing]
    shown_by: requeue-keeps-finished-epilogs
  - reason: *completing-again
    invariant: node.state
    symptom: completing not shown
    after: [requeue]
    with: [requeue while completing]
    shown_by: requeue-keeps-finished-epilogs
  - reason: &named Removing a partition ends jobs that named it and run in another.
    invariant: state.preserved
    symptom: running to node-fail without a cause
    after: [remove_partition]
    with: [several partitions]
    shown_by: job-outlives-its-other-partition
  - reason: *named
    invariant: state.preserved
    symptom: running to completing without a cause
    after: [remove_partition]
    with: [several partitions]
  - reason: *named
    invariant: state.preserved
    symptom: suspended to node-fail without a cause
    after: [remove_partition]
    with: [several partitions]
  - reason: *named
    invariant: state.preserved
    symptom: suspended to completing without a cause
    after: [remove_partition]
    with: [several partitions]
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
  - reason: slurmd's reconfigure signal sometimes kills the epilog of a job that ends with its partition, which drains the node.
    invariant: state.preserved
    symptom: drained without a cause
    after: [remove_partition]
    with: [remove_partition while running]
  - reason: A reservation by count is accepted with fewer nodes if no more are available.
    invariant: reservation.nodes
    symptom: wrong node count
    after: [reserve, update_reservation]
    with: [no spare node]
    shown_by: reservation-gets-its-count

  # Widths
  - reason: &long A time limit passes through 32 bits of seconds.
    invariant: width.round-trip
    symptom: time limit differs
    after: [submit, update]
    shown_by: long-limit-reads-back
  - reason: *long
    invariant: width.round-trip
    symptom: time limit wrapped at 32 bits
    after: [submit, update]
  - reason: scontrol prints a job's memory through a single-precision float.
    invariant: width.round-trip
    symptom: memory lost precision
    after: [submit, update]
    shown_by: large-memory-reads-back
  - reason: &licenses A count of licenses passes through 32 bits.
    invariant: width.round-trip
    symptom: license total wrapped at 32 bits
    shown_by: license-total-reads-back
  - reason: *licenses
    invariant: width.round-trip
    symptom: licenses wrapped at 32 bits

  # Burst buffers
  - reason: &granted A buffer keeps the size that Slurm ordered, whatever the back end granted, until a restart.
    invariant: buffer.matches-back-end
    symptom: job buffer keeps the size that was ordered
    shown_by: granted-size-is-counted
  - reason: *granted
    invariant: buffer.matches-back-end
    symptom: persistent buffer keeps the size that was ordered
  - reason: &unsaved A buffer's pool is only in a state file that is saved every 30 s.
    invariant: buffer.matches-back-end
    symptom: persistent buffer has no pool
    after: [crash]
    shown_by: buffer-keeps-pool-after-crash
  - reason: *unsaved
    invariant: buffer.matches-back-end
    symptom: job buffer has no pool
    after: [crash]
  - reason: *unsaved
    invariant: buffer.matches-back-end
    symptom: job buffer has no pool
    after: [time]
    with: [crash while pending]
  - reason: Slurm never learns the pool of a buffer that it did not make.
    invariant: buffer.matches-back-end
    symptom: outside buffer has no pool
    shown_by: outside-buffer-keeps-pool
  - reason: &one-byte A reconfigure, or the first contact with slurmdbd after a start without it, sets the default pool's granularity to one byte until the next poll.
    invariant: buffer.matches-back-end
    symptom: granularity that the pool never had
    after: [reconfigure, remove_partition]
    shown_by: granularity-survives-reconfigure
  - reason: *one-byte
    invariant: buffer.matches-back-end
    symptom: granularity that the pool never had
    after: [start_database]
    shown_by: granularity-survives-the-databases-return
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
  - reason: *refused
    invariant: counter.no-underflow
    symptom: used_space underflow
    with: [job buffer refused]
  - reason: A job that would create a buffer which is there takes that buffer's size off its own request.
    invariant: counter.no-underflow
    symptom: Persistent buffer size underflow
    shown_by: smaller-request-finds-its-buffer
  - reason: A job is held if the buffer that it destroys was made after its stage-in had begun, though the buffer is destroyed.
    invariant: job.transition
    symptom: held without a cause
    with: [destroys a buffer, persistent buffer removed]
    shown_by: late-buffer-is-destroyed-without-a-hold
  - reason: A restart stages out again a buffer whose stage-out failed and whose teardown has begun.
    invariant: buffer.stage-order
    symptom: stage-out after teardown
    with: [rebuild while stage-out]
    shown_by: restart-resumes-teardown-after-failure
  - reason: &stage-reset Backfill's estimate resets the stage of a requeued job that only uses or creates a persistent buffer.
    invariant: buffer.stage-order
    symptom: setup before teardown
    with: [requeued, uses a buffer]
    shown_by: requeued-job-finishes-stage-out
  - reason: *stage-reset
    invariant: buffer.stage-order
    symptom: setup before teardown
    with: [requeued, creates a buffer]
  - reason: &reason The failure of a stage stays the job's reason, and no job with that reason is eligible.
    invariant: buffer.progress
    symptom: waits beside free space after a failed stage-out
    shown_by: requeued-job-runs-after-failed-stage-out
  - reason: *reason
    invariant: buffer.progress
    symptom: waits beside free space after a failed teardown
    shown_by: requeued-job-runs-after-failed-teardown

  # Accounting
  - reason: &inflated-down A reservation inflates the down time of its nodes.
    invariant: accounting.rollup
    symptom: down too high
    with: [outage of a reserved node]
    shown_by: outage-before-a-reservation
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
  - reason: &lost-queue A crash loses the messages that wait for slurmdbd.
    invariant: accounting.events
    symptom: event of a node in service
    with: [crash while the database was stopped]
    shown_by: event-closes-after-crash-in-an-outage
  - reason: *lost-queue
    invariant: accounting.events
    symptom: outage has no event
    with: [crash while the database was stopped]
  - reason: *lost-queue
    invariant: accounting.jobs
    symptom: runaway job
    with: [crash while the database was stopped]
  - reason: *lost-queue
    invariant: accounting.jobs
    symptom: run has no record
    with: [crash while the database was stopped]
  - reason: *lost-queue
    invariant: accounting.rollup
    symptom: allocated too high
    with: [crash while the database was stopped]
  - reason: *lost-queue
    invariant: accounting.rollup
    symptom: allocated too low
    with: [crash while the database was stopped, reservation]
  - reason: *lost-queue
    invariant: accounting.rollup
    symptom: planned-down too high
    with: [crash while the database was stopped]
  - reason: *lost-queue
    invariant: accounting.rollup
    symptom: planned-down too low
    with: [crash while the database was stopped, maint reservation]
  - reason: &kept-after-crash The database keeps what a crash has undone.
    invariant: accounting.events
    symptom: event of a node in service
    with: [crash]
    shown_by: crash-leaves-no-runaway-job-and-no-open-event
  - reason: *kept-after-crash
    invariant: accounting.events
    symptom: outage has no event
    with: [crash]
  - reason: *kept-after-crash
    invariant: accounting.jobs
    symptom: runaway job
    with: [undone by a crash]
    shown_by: crash-leaves-no-runaway-job-and-no-open-event
  - reason: &misread-indices A change of the node list misleads queries by node.
    invariant: order.node-query
    symptom: job missing
    with: [node list changed]
    shown_by: query-finds-job-after-node-is-added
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
    invariant: accounting.rollup
    symptom: reported too high
    with: [node list changed while the database was stopped]
  - reason: *late-registration
    invariant: accounting.events
    symptom: event of a node in service
    with: [node list changed while the database was stopped]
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
  - reason: &draining-event A draining node gets an event.
    invariant: accounting.events
    symptom: event of a node in service
    with: [draining node, node list changed]
    shown_by: draining-node-has-no-event
  - reason: *draining-event
    invariant: accounting.events
    symptom: event of a node in service
    with: [draining node, maint reservation]
  - reason: &rewritten-record A requeue rewrites the record of a run that has ended.
    invariant: accounting.jobs
    symptom: end too late
    with: [requeue while ended]
    shown_by: requeue-keeps-the-closed-record
  - reason: *rewritten-record
    invariant: accounting.closed
    symptom: record changed
    with: [requeue while ended]
    shown_by: requeue-keeps-the-closed-record
  - reason: *rewritten-record
    invariant: accounting.jobs
    symptom: record of no run
    with: [requeue while ended]
  - reason: *rewritten-record
    invariant: accounting.closed
    symptom: record changed
    with: [requeue while completing]
    shown_by: requeue-keeps-a-completing-jobs-record
  - reason: &reused-record A job that loses its last node reuses its record.
    invariant: accounting.jobs
    symptom: run has no record
    with: [node lost while completing, requeued]
    shown_by: run-on-lost-nodes-keeps-its-record
  - reason: *reused-record
    invariant: accounting.jobs
    symptom: end too late
    with: [node lost while completing, requeued]
  - reason: *reused-record
    invariant: accounting.closed
    symptom: record gone
    with: [node lost while completing, requeued]
  - reason: *reused-record
    invariant: accounting.closed
    symptom: record changed
    with: [node lost while completing, requeued]
  - reason: A second rollup leaves stale charges.
    invariant: accounting.associations
    symptom: charges too high
    with: [hour ended while the database was stopped]
    shown_by: outage-leaves-no-stale-charge
  - reason: &untold-replacement The database is not told of a node that is replaced in a reservation.
    invariant: accounting.rollup
    symptom: allocated too low
    with: [reserved node replaced]
    shown_by: replaced-node-counts-in-its-reservation
  - reason: *untold-replacement
    invariant: accounting.rollup
    symptom: planned-down too low
    with: [reserved node replaced]
  - reason: *untold-replacement
    invariant: accounting.rollup
    symptom: down too low
    with: [reserved node replaced]
  - reason: &late-move A reservation that is put off in an outage counts from its old start.
    invariant: accounting.rollup
    symptom: allocated too high
    with: [reservation updated while the database was stopped]
    shown_by: reservation-moved-in-an-outage
  - reason: *late-move
    invariant: accounting.rollup
    symptom: planned-down too high
    with: [reservation updated while the database was stopped]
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
    invariant: accounting.rollup
    symptom: planned-down too high
    with: [reserved node with specialized cores]
  - reason: *reserved-special-cores
    invariant: accounting.associations
    symptom: charges too high
    with: [reserved node with specialized cores]
    shown_by: reservation-leaves-out-specialized-cores
  - reason: *reserved-special-cores
    invariant: accounting.possible
    symptom: more time than is possible
    with: [reserved node with specialized cores]
  - reason: The last waiting task of an array counts twice.
    invariant: accounting.rollup
    symptom: demand too high
    with: [waiting array]
    shown_by: last-waiting-task-counts-once
  - reason: With sched/builtin, the task with which an array reaches its throttle gets no eligible time, so no query by time finds it.
    invariant: accounting.jobs
    symptom: run has no record
    with: [throttled array, no backfill]
    shown_by: throttled-task-has-a-record
