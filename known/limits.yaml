area: Counters and limits of QOS and accounts
faults:
  - name: requeue-ends-a-run-twice
    title: Requeueing an ended job lowers the count of submitted jobs
    severity: policy
    releases: [20.11..25.05]
    about: Requeueing a job whose run is over ends that run a second time.
    fix: 25.11.3, commit 9d2eddf16a
    logs: [build_cg_bitmap node_bitmap is NULL]
    examples:
      - scenario: requeued-ended-job-counts-as-submitted
        steps: requeue a job that has ended, beside a held one
        right: 2 submitted
        slurm: "1"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: submitted too low
        with: ["other job: requeue while ended"]
        shown_by: requeued-ended-job-counts-as-submitted
      - invariant: counter.matches-jobs
        symptom: submitted too low
        with: ["other job: requeue while completing"]
        releases: [22.05..25.05]
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        with: ["other job: requeue while ended"]
        shown_by: requeue-keeps-the-closed-record
        releases: [22.05]
      - invariant: counter.no-underflow
        symptom: used_submit_jobs underflow
        with: ["other job: requeue while ended"]
        shown_by: requeue-keeps-the-closed-record
        releases: [22.05]
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        with: ["other job: requeue while completing"]
        shown_by: requeue-keeps-a-completing-jobs-record
        releases: [22.05]
      - invariant: counter.no-underflow
        symptom: used_submit_jobs underflow
        with: ["other job: requeue while completing"]
        shown_by: requeue-keeps-a-completing-jobs-record
        releases: [22.05]
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        after: [requeue]
        with: ["other job: requeue while ended"]
        shown_by: requeue-keeps-the-closed-record
        releases: [20.11, 23.02..25.05]
      - invariant: counter.no-underflow
        symptom: used_submit_jobs underflow
        after: [requeue]
        with: ["other job: requeue while ended"]
        shown_by: requeue-keeps-the-closed-record
        releases: [20.11, 23.02..25.05]
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        after: [requeue]
        with: ["other job: requeue while completing"]
        shown_by: requeue-keeps-a-completing-jobs-record
        releases: [20.11, 23.02..25.05]
      - invariant: counter.no-underflow
        symptom: used_submit_jobs underflow
        after: [requeue]
        with: ["other job: requeue while completing"]
        shown_by: requeue-keeps-a-completing-jobs-record
        releases: [20.11, 23.02..25.05]
      - {invariant: twin.restart, symptom: scope count submitted, also_under: [twin.reconfigure, twin.failover], with: [option heterogeneous-job], releases: [22.05..24.11]}

  - name: restored-job-requeues-uncounted
    title: A job that is requeued after a restart is not counted as submitted
    severity: policy
    releases: [20.11..26.05]
    about: A job that ended before a restart is not counted as submitted when it is requeued.
    examples:
      - scenario: requeue-after-restart-counts-as-submitted
        steps: end a job, restart, and requeue it
        right: 1 submitted in its QOS
        slurm: "0"
        not_on: [24.05..25.11]
        real_clock: [26.05]
      - scenario: requeue-of-a-restored-completing-job-counts
        steps: end a job, restart while its epilog runs, and requeue it
        right: 1 submitted in its QOS
        slurm: "0"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: submitted too low
        after: [requeue]
        with: ["other job: requeue while ended"]
        shown_by: requeue-after-restart-counts-as-submitted
        releases: [22.05..23.11, 26.05]
      - invariant: counter.matches-jobs
        symptom: submitted too low
        with: ["other job: rebuild while completing", "other job: requeue while completing"]
        shown_by: requeue-of-a-restored-completing-job-counts
      - {invariant: twin.restart, also_under: [twin.reconfigure, twin.failover], symptom: scope count submitted, after: [requeue], releases: [22.05..26.05]}

  - name: exit-code-requeues-uncounted
    title: A job that its exit code requeues is not counted as submitted
    severity: policy
    releases: [20.11..26.05]
    about: A job that `RequeueExit` brings back waits without counting toward the limits on submitted jobs.
    cause: The job's end takes it off the count, and `job_hold_requeue` does not put it back.
    examples:
      - scenario: job-requeued-by-its-exit-code-counts
        steps: end a job with an exit code of `RequeueExit`, beside a held one
        right: 2 submitted
        slurm: "1"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: submitted too low
        with: [requeue on exit, "other job: finish while running", "other job: requeued"]
        shown_by: job-requeued-by-its-exit-code-counts

  - name: restart-drops-other-partitions-qos
    title: A restart takes a job off the QOS of its other partitions
    severity: policy
    releases: [20.11..26.05]
    about: A restart or reconfigure takes a job of several partitions that has nodes off the QOS of those that it does not run in.
    examples:
      - scenario: reconfigure-keeps-other-partitions-qos
        steps: reconfigure while a job runs in one of its two partitions, and another job has the other partition's QOS
        right: 1 submitted in that QOS
        slurm: "0"
        real_clock: [22.05]
      - scenario: restart-keeps-completing-jobs-qos
        steps: restart while a job is completing in one of its two partitions, of which the other has a QOS
        right: no message
        slurm: "`grp_submit_jobs underflow`"
        real_clock: [22.05, 26.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: submitted too low
        with: [partition qos, "other job: several partitions", "other job: rebuild while running"]
        shown_by: reconfigure-keeps-other-partitions-qos
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        also: [used_submit_jobs underflow]
        with: [partition qos, "other job: several partitions", "other job: rebuild while running"]
        releases: [22.05..26.05]
      - invariant: counter.matches-jobs
        symptom: submitted too low
        with: [partition qos, "other job: several partitions", "other job: rebuild while suspended"]
        releases: [22.05..26.05]
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        also: [used_submit_jobs underflow]
        with: [partition qos, "other job: several partitions", "other job: rebuild while suspended"]
        releases: [22.05..26.05]
      - invariant: counter.matches-jobs
        symptom: submitted too low
        with: [partition qos, "other job: several partitions", "other job: rebuild while completing"]
        releases: [22.05..26.05]
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        also: [used_submit_jobs underflow]
        with: [partition qos, "other job: several partitions", "other job: rebuild while completing"]
        shown_by: restart-keeps-completing-jobs-qos

  - name: requeue-drops-other-partitions-qos
    title: A requeue takes a job off the QOS of its other partitions
    severity: policy
    releases: [20.11..26.05]
    about: A requeue takes a job of several partitions off the QOS of those that it did not run in.
    examples:
      - scenario: requeue-keeps-other-partitions-qos
        steps: requeue a job that runs in one of its two partitions, of which the other has a QOS
        right: no message
        slurm: "`grp_submit_jobs underflow`"
        real_clock: [22.05, 26.05]
    symptoms:
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        also: [used_submit_jobs underflow]
        with: [partition qos, "other job: several partitions", "other job: requeued"]
        shown_by: requeue-keeps-other-partitions-qos
      - invariant: counter.matches-jobs
        symptom: submitted too low
        with: [partition qos, "other job: several partitions", "other job: requeued"]
        releases: [22.05..26.05]

  - name: shared-qos-released-twice
    title: A job that starts leaves a QOS that its partitions share more than once
    severity: policy
    releases: [20.11..24.11]
    about: A job that starts is taken off a QOS once for each of its other partitions that has it.
    examples:
      - scenario: shared-partition-qos-counts-once
        steps: start a job in one of three partitions, whose other two share a QOS that a held job has too
        right: 1 submitted in that QOS
        slurm: "0"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: submitted too low
        with: [partitions share a qos, "other job: several partitions"]
        shown_by: shared-partition-qos-counts-once
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        also: [used_submit_jobs underflow]
        with: [partitions share a qos, "other job: several partitions"]
        releases: [22.05..24.11]

  - name: node-failure-counts-job-twice
    title: A job stays counted in a partition's QOS after a node failure
    severity: policy
    releases: [20.11..26.05]
    about: A job of several partitions that a node failure requeues is counted twice in the QOS of those that it did not run in.
    examples:
      - scenario: node-failure-leaves-no-count-in-a-partitions-qos
        steps: set down the node of a job of two partitions, of which the other has a QOS, and cancel the job
        right: 0 submitted in that QOS
        slurm: "1"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: submitted too high
        with: [partition qos, "other job: several partitions", "other job: down while running", "other job: requeued"]
        shown_by: node-failure-leaves-no-count-in-a-partitions-qos

  - name: restart-counts-tasks-twice
    title: A restart counts tasks of a waiting array twice
    severity: policy
    releases: [22.05..26.05]
    about: >-
      Under a limit on accruing jobs, a restart splits tasks off a waiting array as it counts the jobs, and counts them twice.
    examples:
      - scenario: restart-counts-each-task-once
        steps: restart while an array of two tasks waits, under a limit on accruing jobs that came after it
        right: 3 submitted, with one that runs
        slurm: "4"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: submitted too high
        after: [restart, crash, reconfigure, add_nodes, remove_nodes, remove_partition, upgrade]
        with: [array, a limit on accruing]
        shown_by: restart-counts-each-task-once

  - name: removed-node-underflows-limits
    title: The counts of jobs underflow when a job's node is removed
    severity: policy
    releases: [20.11..26.05]
    about: A job that a restart requeues or ends, because its node is gone, is taken off counters that do not have it yet.
    examples:
      - scenario: removed-node-keeps-job-counted
        steps: restart without the node of a running job
        right: no message
        slurm: "`grp_submit_jobs underflow`"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        after: [remove_nodes]
        shown_by: removed-node-keeps-job-counted
      - invariant: counter.no-underflow
        symptom: used_submit_jobs underflow
        after: [remove_nodes]
        shown_by: removed-node-keeps-job-counted
      - {invariant: counter.no-underflow, symptom: accrue_cnt underflow, after: [remove_nodes], releases: [22.05..26.05]}
      - invariant: counter.no-underflow
        symptom: grp_used_tres underflow
        also: [underflow]
        after: [remove_nodes]
        with: [remove_nodes while running]
        releases: [20.11..24.11]

  - name: removed-partition-underflows-limits
    title: The counts of jobs underflow when a job's partition is removed
    severity: policy
    releases: [23.11..26.05]
    about: A job that ends with its partition is taken off counters that do not have it yet.
    examples:
      - scenario: removed-partition-keeps-job-counted
        steps: reconfigure without the partition of a waiting job
        right: no message
        slurm: "`accrue_cnt underflow` and `grp_submit_jobs underflow`"
        real_clock: [26.05]
    symptoms:
      - invariant: counter.no-underflow
        symptom: accrue_cnt underflow
        after: [remove_partition]
        shown_by: removed-partition-keeps-job-counted
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        after: [remove_partition]
        shown_by: removed-partition-keeps-job-counted
      - invariant: counter.no-underflow
        symptom: used_submit_jobs underflow
        after: [remove_partition]
        shown_by: removed-partition-keeps-job-counted

  - name: completing-job-accrues-for-good
    title: A restart leaves a completing job counted as accruing for good
    severity: policy
    releases: [20.11..26.05]
    about: A restart counts a requeued job that is completing as accruing, and nothing takes it off again.
    examples:
      - scenario: restart-counts-no-completing-job-as-accruing
        steps: restart while a requeued job is completing
        right: 0 accruing
        slurm: 1, even after the job has ended
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: accruing too high
        with: ["other job: rebuild while completing", "other job: requeued"]
        shown_by: restart-counts-no-completing-job-as-accruing
      - invariant: counter.matches-jobs
        symptom: accruing too high
        after: [remove_nodes]
        with: ["other job: remove_nodes while running", "other job: requeued"]
        releases: [22.05..26.05]

  - name: job-accrues-uncounted
    title: A job accrues priority without being counted after a node failure
    severity: policy
    releases: [20.11..23.02]
    about: A requeued job whose last completing node goes down keeps its accrue time, and is not counted.
    examples:
      - scenario: job-accrues-after-node-failure
        steps: requeue a job, and set down the nodes on which it is completing
        right: it accrues and is counted, or neither
        slurm: it has an accrue time and is not counted
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: accruing too low
        after: [down]
        with: [requeued]
        shown_by: job-accrues-after-node-failure

  - name: accrue-limit-counts-tasks-twice
    title: A new limit on accruing jobs counts tasks twice
    severity: policy
    releases: [20.11..26.05]
    about: A new limit on accruing jobs splits tasks off a waiting array that is counted already, and counts them again.
    examples:
      - scenario: new-accrue-limit-counts-each-task-once
        steps: set a limit on accruing jobs while an array of two tasks waits
        right: 2 accruing
        slurm: "3"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: accruing too high
        after: [set_limits]
        with: [array, a limit on accruing]
        shown_by: new-accrue-limit-counts-each-task-once

  - name: requeue-leaks-accrue-count
    title: A requeued job that never accrued stays counted as accruing
    severity: policy
    releases: [20.11..26.05]
    about: A job that never accrued is counted as it is requeued, then loses its accrue time, and is never taken off.
    examples:
      - scenario: job-that-never-accrued-leaves-no-count
        steps: requeue a job that started while the limit on accruing jobs was reached, and end its epilog
        right: 0 accruing
        slurm: 1, which stays
        real_clock: [22.05]
      - scenario: cancelled-job-that-never-accrued-leaves-no-count
        steps: cancel a job before its begin time, and requeue it after that
        right: 0 accruing
        slurm: "1"
        not_on: [25.11, 26.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: accruing too high
        after: [end_epilog, requeue, time]
        with: [requeued, never seen accruing]
        shown_by: job-that-never-accrued-leaves-no-count

  - name: hold-underflows-accrue-count
    title: Holding a completing job underflows the count of accruing jobs
    severity: policy
    releases: [20.11..26.05]
    about: A hold takes a requeued job that is completing off the count of accruing jobs, which it left as it started.
    examples:
      - scenario: hold-of-a-completing-job-counts-once
        steps: requeue a job, and hold it while its epilog runs
        right: no message
        slurm: "`accrue_cnt underflow`"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.no-underflow
        symptom: accrue_cnt underflow
        after: [hold]
        with: [requeued, hold while completing]
        shown_by: hold-of-a-completing-job-counts-once

  - name: held-job-leaks-accrue-count
    title: A job that Slurm has held stays counted as accruing
    severity: policy
    releases: [20.11..26.05]
    about: A job that Slurm itself has held stays counted as accruing when it ends.
    examples:
      - scenario: cancelled-job-stops-accruing
        steps: cancel a job that Slurm holds because no node can run it
        right: 0 accruing
        slurm: "1"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: accruing too high
        with: ["other job: scheduler's hold while pending"]
        shown_by: cancelled-job-stops-accruing
      - {invariant: twin.restart, also_under: [twin.reconfigure, twin.failover], symptom: job note AccrueTime, with: [held, met update], releases: [26.05]}

  - name: only-first-accrue-limit-binds
    title: More jobs accrue priority than an account allows
    severity: policy
    releases: [20.11..26.05]
    about: Of the limits on accruing jobs, only the first that is found is enforced.
    examples:
      - scenario: account-accrue-limit-binds-its-users
        steps: limit an account to one accruing job, and each of its users to two
        right: 1 accrues
        slurm: 2 do
        real_clock: [22.05]
    symptoms:
      - invariant: limit.usage
        symptom: too many accruing
        with: [several limits on accruing]
        shown_by: account-accrue-limit-binds-its-users

  - name: updated-completing-task-accrues-uncounted
    title: A requeued task that is updated while it completes leaves its array uncounted as accruing
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: requeue a task while another waits, and give it a begin time and a QOS during its epilog
        right: 1 accruing
        slurm: "0"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: accruing too low
        with: ["other job: requeued", "other job: update while completing"]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], qos: [{name: q}]}
          steps:
            - submit: {job: a, array: 0-1, epilog: held}
            - requeue: a_0
            - update: {job: a_0, begin: 1m, qos: normal}

  - name: cancelled-requeue-stays-submitted
    title: A job that is requeued and cancelled during its epilog stays counted as submitted
    severity: policy
    releases: [26.05]
    about: A job that has timed out, and is requeued and then cancelled while its epilog runs, counts as submitted after that has ended.
    note: On 24.11 the same steps first meet `requeue-ends-a-run-twice`, and beside another job the count then comes out right.
    examples:
      - steps: let a job with a held epilog time out, requeue it, cancel it, and end the epilog
        right: 0 submitted
        slurm: "1"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: submitted too high
        after: [end_epilog]
        with: [requeue while completing, cancel while completing]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], accounts: [{name: a1}]}
          steps:
            - submit: {job: a, limit: 5m, epilog: held}
            - advance: 15m
            - requeue: a
            - cancel: a
            - end_epilog: a
