area: Jobs
faults:
  - name: requeue-takes-sibling-tasks
    title: Requeueing one task of an array requeues others
    severity: work
    releases: [20.11..26.05]
    about: Requeueing one task of an array requeues the others that ended with it before they had started.
    examples:
      - scenario: requeue-takes-one-task
        steps: requeue one of the tasks of an array that missed their deadline together
        right: one task waits again
        slurm: all do
        real_clock: [22.05]
    symptoms:
      - invariant: job.transition
        symptom: deadline to pending without a cause
        after: [requeue]
        with: [array]
        shown_by: requeue-takes-one-task

  - name: cancelled-task-meets-afterok
    title: A job starts though the task that it needs was cancelled
    severity: work
    releases: [20.11, 25.11, 26.05]
    about: The last waiting task of an array loses its number when it is cancelled, and a dependency on it counts as met.
    examples:
      - scenario: cancelled-task-meets-no-afterok
        steps: submit a job with `afterok` on the last waiting task of an array, and cancel that task
        right: the job never starts
        slurm: it starts at once
        real_clock: [26.05]
    symptoms:
      - invariant: job.eligible
        symptom: started before afterok was met
        with: ["awaited job: array", "awaited job: cancel while pending"]
        shown_by: cancelled-task-meets-no-afterok

  - name: forgotten-job-meets-afterok
    title: A job starts though the job that it needs failed and was forgotten
    severity: work
    releases: [20.11, 22.05]
    about: A dependency on a job that has left the controller's table counts as met, however that job ended.
    note: From 23.02 on, the submission is refused.
    examples:
      - scenario: forgotten-job-meets-no-afterok
        steps: let a job time out and `MinJobAge` pass, and submit a job with `afterok` on it
        right: the job is refused, or never starts
        slurm: it starts at once
    symptoms:
      - invariant: job.eligible
        symptom: started before afterok was met
        with: ["awaited job: forgotten"]
        shown_by: forgotten-job-meets-no-afterok

  - name: removed-partition-ends-other-jobs
    title: Removing a partition kills jobs that run in another
    severity: work
    releases: [20.11..25.05]
    about: Removing a partition ends jobs that named it and run in another.
    note: Slurm's FAQ warns that this cancels the jobs which name the partition.
    fix: 25.11.0, commits 9db846c7c4 to 76422d6973
    examples:
      - scenario: job-outlives-its-other-partition
        steps: remove a partition that a running job named and does not run in
        right: it runs on
        slurm: it ends as `NODE_FAIL`
        real_clock: [22.05]
      - scenario: held-job-outlives-its-other-partition
        steps: remove one of a held job's two partitions
        right: it waits in the other
        slurm: it ends as `NODE_FAIL`
    symptoms:
      - invariant: state.preserved
        symptom: pending to node-fail without a cause
        after: [remove_partition]
        with: [several partitions]
        shown_by: held-job-outlives-its-other-partition
      - invariant: state.preserved
        symptom: running to node-fail without a cause
        after: [remove_partition]
        with: [several partitions]
        shown_by: job-outlives-its-other-partition
        releases: [20.11..23.02, 24.11, 25.05]
      - invariant: state.preserved
        symptom: running to node-fail without a cause
        after: [remove_partition]
        with: [several partitions]
        releases: [23.11, 24.05]
      - invariant: state.preserved
        symptom: running to completing without a cause
        after: [remove_partition]
        with: [several partitions]
        releases: [22.05..25.05]
      - invariant: state.preserved
        symptom: suspended to node-fail without a cause
        after: [remove_partition]
        with: [several partitions]
        releases: [22.05..25.05]
      - invariant: state.preserved
        symptom: suspended to completing without a cause
        after: [remove_partition]
        with: [several partitions]
        releases: [22.05..25.05]

  - name: preemption-time-ends-next-run
    title: A preempted job's next run has an end in the past
    severity: work
    releases: [20.11..23.02]
    about: >-
      A preempted job that loses its last node while it is completing keeps the time of its preemption as the end of its next run.
    examples:
      - scenario: preempted-job-gets-its-time-after-a-node-failure
        steps: preempt a job by requeue, set down the node on which it is completing, and let it run again
        right: it ends an hour after its new start
        slurm: its end is the time of the preemption, in the past
    symptoms:
      - invariant: job.time-limit
        symptom: end too early
        with: [preemption by requeue, down while completing, requeued]
        shown_by: preempted-job-gets-its-time-after-a-node-failure

  - name: raised-limit-ends-late
    title: A job whose limit is cut and raised runs too long
    severity: policy
    releases: [15.08-bgq, 20.11..26.05]
    about: A limit that is cut to less than a job has run and raised again ends too late, by the part that was cut in vain.
    examples:
      - scenario: raised-limit-counts-from-the-start
        steps: after an hour, cut a job's limit to a minute and at once raise it to two hours
        right: it ends at 2 h
        slurm: at 2 h 59 min
        real_clock: [22.05]
    symptoms:
      - invariant: job.time-limit
        symptom: end too late
        after: [update]
        with: [past its limit, update while running]
        shown_by: raised-limit-counts-from-the-start

  - name: completing-job-miscounts-lost-node
    title: The nodes of a completing job forget it when one of them is removed
    severity: policy
    releases: [20.11..26.05]
    about: A completing job that loses a node from the configuration keeps its count of nodes, and the others forget it.
    note: In 20.11 the job leaves its other nodes before their epilogs end.
    logs: [Node count mismatch]
    examples:
      - scenario: completing-job-loses-a-node
        steps: restart without one of the two nodes on which a requeued job is completing
        right: one node, which is completing
        slurm: "`NumNodes=2`, and the node is not completing"
        real_clock: [22.05]
      - scenario: job-that-lost-a-node-survives-a-restart
        steps: restart without one of the two nodes on which a job runs, and then once more
        right: one node, which is completing
        slurm: "`NumNodes=2`, and the node is not completing"
        real_clock: [22.05]
    symptoms:
      - invariant: order.node-set
        symptom: job count disagrees with names
        with: [remove_nodes while completing]
        shown_by: completing-job-loses-a-node
        releases: [22.05..26.05]
      - invariant: node.state
        symptom: completing not shown
        with: [remove_nodes while completing]
        shown_by: completing-job-loses-a-node
        releases: [22.05..26.05]
      - invariant: order.node-set
        symptom: job count disagrees with names
        with: [remove_nodes while running, rebuild while completing]
        shown_by: job-that-lost-a-node-survives-a-restart
        releases: [22.05..26.05]
      - invariant: node.state
        symptom: completing not shown
        with: [remove_nodes while running, rebuild while completing]
        shown_by: job-that-lost-a-node-survives-a-restart
        releases: [22.05..26.05]
      - invariant: order.node-set
        symptom: job count disagrees with names
        with: [remove_nodes while suspended, rebuild while completing]
        releases: [22.05, 26.05]
      - invariant: node.state
        symptom: completing not shown
        with: [remove_nodes while suspended, rebuild while completing]
        releases: [22.05, 26.05]
      - invariant: state.preserved
        symptom: left before its epilog ended
        after: [remove_nodes]
        with: [remove_nodes while completing]
        shown_by: completing-job-loses-a-node
        releases: [20.11]

  - name: requeue-relists-finished-nodes
    title: A requeued job is shown on nodes that it has left
    severity: display
    releases: [20.11..25.11]
    about: A requeue lists a completing job again on the nodes that it has left.
    examples:
      - scenario: requeue-keeps-finished-epilogs
        steps: requeue a cancelled job whose epilog has ended on one of its two nodes
        right: it is completing on one node
        slurm: "`NodeList` has both, and `NumNodes=1`"
        real_clock: [22.05]
    symptoms:
      - invariant: order.node-set
        symptom: job count disagrees with names
        after: [requeue]
        with: [requeue while completing]
        shown_by: requeue-keeps-finished-epilogs
      - invariant: node.state
        symptom: completing not shown
        after: [requeue]
        with: [requeue while completing]
        shown_by: requeue-keeps-finished-epilogs
      - {invariant: node.state, symptom: completing without a job, with: [down while completing, requeue while completing], releases: [22.05]}

  - name: restored-job-completes-again
    title: A job that ended before a restart is completing again when it is requeued
    severity: display
    releases: [24.05..25.11]
    about: A job that ended before a restart is completing again when it is requeued, though its node is not.
    examples:
      - scenario: requeue-after-restart-counts-as-submitted
        steps: end a job, restart, and requeue it
        right: it waits
        slurm: it is completing, and its node is not
    symptoms:
      - invariant: node.state
        symptom: completing not shown
        after: [requeue]
        with: [requeue while ended]
        shown_by: requeue-after-restart-counts-as-submitted
      - invariant: node.state
        symptom: completing not shown
        after: [resume_node]
        with: [requeue while ended, resume_node while completing]
        releases: [24.11]
      - {invariant: order.node-set, symptom: job count disagrees with names, after: [requeue], with: [requeue while ended], releases: [24.11]}

  - name: deadline-skips-epilog
    title: A job that misses its deadline ends before its epilog
    severity: policy
    releases: [23.11..26.05]
    about: A requeued job that misses its deadline while it is completing ends at once, and its nodes go on completing.
    examples:
      - scenario: deadline-waits-for-the-epilog
        steps: requeue a job, and let it miss its deadline while its epilog runs
        right: it is completing until the epilog ends
        slurm: it ends at once, and its node is completing with no job
        real_clock: [26.05]
    symptoms:
      - invariant: job.transition
        symptom: left before its epilog ended
        with: [deadline, requeued]
        shown_by: deadline-waits-for-the-epilog
      - invariant: node.state
        symptom: completing without a job
        with: [deadline, requeued]
        shown_by: deadline-waits-for-the-epilog
      - {invariant: counter.matches-jobs, symptom: licenses too high, with: [deadline, requeued]}
      - {invariant: node.state, symptom: completing without a job, with: [deadline, array]}

  - name: ended-job-held-for-reservation
    title: A restart shows an ended job as held for its reservation
    severity: display
    releases: [23.02..26.05]
    about: A restart or reconfigure shows a job that has ended as held, if its reservation is gone or its user has lost it.
    examples:
      - scenario: ended-job-is-not-held-for-its-reservation
        steps: end a job in a reservation, give that to another user, and restart
        right: "`COMPLETED`"
        slurm: "`RESV_DEL_HOLD`. So is the record of a submission that was refused"
        real_clock: [26.05]
    symptoms:
      - invariant: state.preserved
        symptom: completed to pending without a cause
        after: [restart, crash, reconfigure, add_nodes, remove_nodes, remove_partition, upgrade]
        with: [in a reservation, held]
        shown_by: ended-job-is-not-held-for-its-reservation
        releases: [26.05]
      - invariant: state.preserved
        symptom: failed to pending without a cause
        after: [restart, crash, reconfigure, add_nodes, remove_nodes, remove_partition, upgrade]
        with: [in a reservation, held]
        releases: [26.05]
      - invariant: state.preserved
        symptom: cancelled to pending without a cause
        after: [restart, crash, reconfigure, add_nodes, remove_nodes, remove_partition, upgrade]
        with: [in a reservation, held]
        releases: [26.05]
      - invariant: state.preserved
        symptom: timeout to pending without a cause
        after: [restart, crash, reconfigure, add_nodes, remove_nodes, remove_partition, upgrade]
        with: [in a reservation, held]
        releases: [26.05]
      - invariant: job.not-lost
        symptom: job from nowhere
        after: [restart, crash, reconfigure, add_nodes, remove_nodes, remove_partition, upgrade]
        with: [held, scheduler's hold while pending]
        releases: [26.05]
      - invariant: state.preserved
        symptom: completed to pending without a cause
        after: [restart, crash, reconfigure, add_nodes, remove_nodes, remove_partition, upgrade]
        with: [in a reservation]
        shown_by: ended-job-is-not-held-for-its-reservation
        releases: [23.02..25.11]

  - name: untried-job-outlasts-deadline
    title: A job that the scheduler does not try is kept past its deadline
    severity: policy
    releases: [22.05..23.11]
    about: >-
      A deadline is tested only when a pass tries the job, and so not while the job is held, cannot run, or waits for another job,
      a begin time or a reservation.
    note: Seen on 22.05.
    fix: 23.11.4 for dependencies, and 24.05.0
    examples:
      - scenario: held-job-ends-at-its-deadline
        steps: hold a job with a deadline of 30 minutes
        right: it ends as `DEADLINE`
        slurm: it still waits after an hour
      - scenario: dependent-job-ends-at-its-deadline
        steps: a job with a deadline of 30 minutes depends on one of two hours
        right: it ends as `DEADLINE`
        slurm: it still waits after an hour
        not_on: [23.11]
      - scenario: postponed-job-ends-at-its-deadline
        steps: move a job's begin time beyond its deadline
        right: it ends as `DEADLINE`
        slurm: it still waits after its deadline
    symptoms:
      - {invariant: job.due, symptom: waits past its deadline, with: [held], shown_by: held-job-ends-at-its-deadline}
      - invariant: job.due
        symptom: waits past its deadline
        with: [dependency]
        shown_by: dependent-job-ends-at-its-deadline
        releases: [22.05, 23.02]
      - {invariant: job.due, symptom: waits past its deadline, with: [begins later], shown_by: postponed-job-ends-at-its-deadline}
      - {invariant: job.due, symptom: waits past its deadline, with: [in a reservation]}
      - {invariant: job.due, symptom: waits past its deadline, with: [cannot run]}
      - {invariant: job.due, symptom: waits past its deadline, with: [partition closed]}

  - name: unlimited-job-ignores-deadline
    title: A job without a limit waits and starts after its deadline
    severity: policy
    releases: [22.05..26.05]
    cause: "`deadline_ok` tests only a finite limit or a minimum time."
    note: Seen on 22.05, 24.11 and 26.05.
    examples:
      - scenario: unlimited-job-ends-at-its-deadline
        steps: take the limit off a waiting job that has a deadline of 30 minutes
        right: it ends as `DEADLINE`
        slurm: it still waits after an hour
    symptoms:
      - {invariant: job.due, symptom: waits past its deadline, with: [no limit], shown_by: unlimited-job-ends-at-its-deadline}
      - {invariant: job.eligible, symptom: started too late for its deadline, with: [no limit]}

  - name: other-partition-gives-whole-nodes
    title: A job gets whole nodes in a shared partition
    severity: policy
    releases: [22.05, 23.02]
    about: A job that was tried in an exclusive partition keeps that setting in the one where it runs.
    note: Seen on 22.05.
    fix: 23.11.6, commit f25e28ba60
    examples:
      - scenario: shared-partition-gives-no-whole-node
        steps: submit a job of one CPU a node to a shared partition and to an exclusive one that is too small
        right: 1 CPU a node
        slurm: 4 CPUs a node
    symptoms:
      - invariant: alloc.as-requested
        symptom: too many cpus
        with: [update while pending, an exclusive partition]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0, cpus: 4}], partitions: [{name: p, exclusive: true}, {name: q}]}
          steps:
            - submit: {job: x}
            - submit: {job: a}
            - update: {job: a, partition: q}
            - finish: x
            - advance: 1m
      - invariant: alloc.as-requested
        symptom: too many cpus
        with: [several partitions]
        shown_by: shared-partition-gives-no-whole-node
