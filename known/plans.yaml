area: Plans and order
faults:
  - name: backfill-windows-double
    title: A backfilled job delays the first job in the queue
    severity: policy
    releases: [20.11..26.05]
    about: Without bf_window_linear, backfill groups the ends of jobs in windows that double.
    examples:
      - scenario: backfill-delays-first-job
        steps: >-
          without `bf_window_linear`, a short job is backfilled beside jobs that end at 3 h and 4 h. The manual describes this
          loss of precision
        right: first job at 3 h
        slurm: at 4 h
    symptoms:
      - invariant: plan.kept
        symptom: passed within a coarse plan
        with: [schedulerparameters=-bf_window_linear]
        shown_by: backfill-delays-first-job

  - name: backfill-gives-minimum-time
    title: A backfilled job gets only its minimum time
    severity: work
    releases: [20.11..24.11]
    about: Backfill gives a job with a minimum time just that, however much longer its nodes are free.
    note: Seen on 22.05. The other releases have the same code.
    fix: 25.05.3, commit dedc92b367
    examples:
      - scenario: backfilled-job-keeps-its-limit
        steps: a job of 30 minutes with a minimum of 5 is backfilled an hour before the first job is due
        right: a limit of 30 minutes
        slurm: 5 minutes
    symptoms:
      - invariant: plan.cut-limit
        symptom: limit cut to its minimum without need
        with: [minimum time]
        shown_by: backfilled-job-keeps-its-limit

  - name: array-keeps-minimum-time
    title: An array's waiting tasks are left with their minimum time
    severity: work
    releases: [20.11..23.11]
    about: Backfill tries an array with its minimum time, and does not give the limit back to the tasks that go on waiting.
    note: Seen on 22.05.
    fix: 24.05.5, commit 90ec0d356a
    examples:
      - scenario: waiting-task-keeps-its-limit
        steps: the first task of a throttled array of two hours, with a minimum of 5 minutes, is backfilled
        right: the others keep two hours
        slurm: they have 5 minutes
    symptoms:
      - invariant: plan.cut-limit
        symptom: limit cut while it waits
        with: [minimum time, array]
        shown_by: waiting-task-keeps-its-limit

  - name: builtin-ignores-shown-priority
    title: A job starts before one that shows a higher priority
    severity: policy
    releases: [20.11..24.05]
    about: >-
      sched/builtin with priority/basic starts jobs in the order of their records, whatever priority they show. A release keeps a
      job's place, and an array's task can lose it.
    examples:
      - scenario: released-job-keeps-its-place
        steps: >-
          with `sched/builtin` and `priority/basic`, release a job that was submitted before another. It now shows the lower
          priority
        right: the higher starts first
        slurm: the lower does
        real_clock: [22.05]
    symptoms:
      - invariant: plan.order
        symptom: a lower job took its place
        with: [no backfill, "other job: release while pending"]
        shown_by: released-job-keeps-its-place
      - invariant: plan.order
        symptom: passed without backfill
        with: [no backfill, "other job: release while pending"]
        releases: [22.05..24.05]
      - invariant: plan.progress
        symptom: waits beside free nodes
        with: [no backfill, "other job: release while pending"]
        releases: [22.05..24.05]
      - invariant: plan.order
        symptom: a lower job took its place
        with: [no backfill, array, "other job: array"]
        releases: [22.05..24.05]
      - invariant: plan.order
        symptom: passed without backfill
        with: [no backfill, array, "other job: array"]
        releases: [22.05..24.05]

  - name: main-scheduler-takes-planned-nodes
    title: A job that waits for a reservation to end loses its planned nodes
    severity: policy
    releases: [20.11..26.05]
    about: The main scheduler passes over a job that needs reserved nodes, and gives away the nodes that backfill keeps for it.
    examples:
      - scenario: job-behind-reservation-keeps-start
        steps: the first job needs all nodes and waits for a reservation to end; submit a lower job of ten hours
        right: first job at 50 min
        slurm: "at 10 h: the main scheduler starts the lower job on a planned node"
        real_clock: [22.05]
    symptoms:
      - invariant: plan.no-slip
        symptom: expected start slipped
        with: [needs reserved nodes]
        shown_by: job-behind-reservation-keeps-start

  - name: suspended-job-seems-due
    title: A job behind a suspended one is always about to start
    severity: display
    releases: [24.11..26.05]
    about: A suspended job whose first end has passed is taken to end at once.
    examples:
      - scenario: suspended-job-is-not-about-to-end
        steps: >-
          suspend a job of ten minutes that holds the only GPU, queue another for it, and wait until the first's old end has
          passed
        right: a start ten minutes ahead or more, or none
        slurm: the present time, again and again. 22.05 says a second later, which passes
    symptoms:
      - invariant: plan.feasible
        symptom: due but does not start
        with: ["other job: suspend while running"]
        shown_by: suspended-job-is-not-about-to-end

  - name: preemptor-without-memory-has-no-plan
    title: A job that needs the memory of one that it may suspend has no expected start
    severity: display
    releases: [22.05..26.05]
    about: The plan takes each job that may be preempted as suspended for good, and so its memory as never free.
    note: Seen on 22.05, 24.11 and 26.05.
    examples:
      - scenario: preemptor-that-lacks-memory-is-planned
        steps: under preemption by suspension, queue a higher job for all the memory of a node on which a lower one runs
        right: an expected start at the lower job's end
        slurm: none
    symptoms:
      - invariant: plan.earliest
        symptom: no expected start
        with: [preemption by suspend]
        shown_by: preemptor-that-lacks-memory-is-planned

  - name: completing-slips-the-plan
    title: The first job's start slips while a node of its plan is completing
    severity: policy
    releases: [15.08.6]
    about: Backfill leaves completing nodes out of its plan, so a lower job may take the gap for good.
    fix: 15.08.7, commit 1a4b5983b1
    examples:
      - scenario: completing-node-keeps-start
        steps: a job waits for three nodes, and the epilog of one of them is slow
        right: it stays at 3 h
        slurm: at 4 h
    symptoms:
      - invariant: plan.no-slip
        symptom: expected start slipped
        with: [beside a completing job]
        shown_by: completing-node-keeps-start
