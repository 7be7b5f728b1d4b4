area: Accounting
about: >-
  Usage is in CPU-seconds. Each cause was traced in the functions of Slurm's source that it names, or follows from the records
  that `sacct` and `sacctmgr` show. [Accounting](accounting.md) has the rules.
faults:
  - name: reservation-inflates-down-time
    title: A reservation inflates the down time of its nodes
    severity: books
    releases: [20.11..26.05]
    cause: >-
      `_setup_cluster_usage` takes only the last reservation's overlap off an outage, and that is negative where the two do not
      meet.
    examples:
      - scenario: outage-before-a-reservation
        right: "200"
        slurm: down 5,800
      - scenario: busy-hour-has-no-more-time-than-possible
        right: "200"
        slurm: down 5,200, and "more time than is possible"
    symptoms:
      - invariant: accounting.rollup
        symptom: down too high
        with: [outage of a reserved node]
        shown_by: outage-before-a-reservation
      - invariant: accounting.possible
        symptom: more time than is possible
        with: [outage of a reserved node]
        shown_by: busy-hour-has-no-more-time-than-possible
        releases: [22.05..26.05]

  - name: reservation-idle-time-overflows
    title: The idle time of a reservation overflows 32 bits
    severity: books
    releases: [20.11..26.05]
    cause: "`as_mysql_hourly_rollup` keeps it in an `int`."
    examples:
      - scenario: idle-reservation-past-31-bits
        right: 2,160,000,000
        slurm: a charge of 18,446,744,071,574,584,320
    symptoms:
      - invariant: width.round-trip
        symptom: charges wrapped
        with: [reservation past 2^31]
        shown_by: idle-reservation-past-31-bits

  - name: job-fills-its-reservation
    title: A job is taken to fill its reservation
    severity: books
    releases: [20.11..26.05]
    cause: "`as_mysql_hourly_rollup` multiplies the job's seconds by the reservation's CPUs."
    examples:
      - scenario: accounts-share-a-whole-reservation
        right: 4,800
        slurm: the charges sum to 3,897
    symptoms:
      - invariant: accounting.associations
        symptom: charges too low
        with: [job in a reservation]
        shown_by: accounts-share-a-whole-reservation

  - name: crash-loses-queued-records
    title: A crash loses the messages that wait for slurmdbd
    severity: books
    releases: [20.11..26.05]
    cause: The queue is saved only at a clean stop. Ends of jobs, suspensions and reservations are lost in the same way.
    note: Slurm's manual says that the queue is written at shutdown, and nothing of a crash.
    examples:
      - scenario: event-closes-after-crash-in-an-outage
        right: closed; 0
        slurm: the event stays open; an idle hour has 7,200 down
    symptoms:
      - invariant: accounting.events
        symptom: event of a node in service
        with: [crash while the database was stopped]
        shown_by: event-closes-after-crash-in-an-outage
      - invariant: accounting.events
        symptom: outage has no event
        with: [crash while the database was stopped]
        shown_by: event-opens-after-crash-in-an-outage
      - {invariant: accounting.jobs, symptom: runaway job, with: [crash while the database was stopped], releases: [22.05..26.05]}
      - invariant: accounting.jobs
        symptom: run has no record
        with: [crash while the database was stopped]
        releases: [22.05..26.05]
      - invariant: accounting.rollup
        symptom: allocated too high
        with: [crash while the database was stopped]
        releases: [22.05..26.05]
      - invariant: accounting.rollup
        symptom: allocated too low
        with: [crash while the database was stopped, reservation]
        releases: [22.05..26.05]
      - invariant: accounting.rollup
        symptom: planned-down too high
        with: [crash while the database was stopped]
        releases: [22.05..26.05]
      - invariant: accounting.rollup
        symptom: planned-down too low
        with: [crash while the database was stopped, maint reservation]
        releases: [22.05..26.05]
      - {invariant: accounting.rollup, symptom: demand too low, with: [crash while the database was stopped], releases: [26.05]}

  - name: database-keeps-undone-work
    title: The database keeps what a crash has undone
    severity: books
    releases: [20.11..26.05]
    cause: Messages leave before the state is saved, and a restart does not compare the two.
    examples:
      - scenario: crash-leaves-no-runaway-job-and-no-open-event
        right: both closed
        slurm: a lost job runs for ever, and a node in service has an open event
    symptoms:
      - invariant: accounting.events
        symptom: event of a node in service
        with: [crash]
        shown_by: crash-leaves-no-runaway-job-and-no-open-event
      - {invariant: accounting.events, symptom: outage has no event, with: [crash], releases: [22.05..26.05]}
      - invariant: accounting.jobs
        symptom: runaway job
        with: [undone by a crash]
        shown_by: crash-leaves-no-runaway-job-and-no-open-event
      - {invariant: accounting.jobs, symptom: runaway job that has not run, with: [undone by a crash], releases: [26.05]}

  - name: node-list-registered-late
    title: A change of the node list in an outage is registered late
    severity: books
    releases: [20.11..26.05]
    cause: The registration is not queued, and is next sent at the first step five minutes later.
    examples:
      - scenario: node-added-in-an-outage
        right: about 28,075; n2
        slurm: reported 27,340; the job is under n3
    symptoms:
      - invariant: accounting.rollup
        symptom: reported too low
        with: [node list changed while the database was stopped]
        shown_by: node-added-in-an-outage
      - invariant: accounting.rollup
        symptom: reported too high
        with: [node list changed while the database was stopped]
        releases: [22.05..26.05]
      - invariant: accounting.events
        symptom: event of a node in service
        with: [node list changed while the database was stopped]
        releases: [22.05..26.05]
      - invariant: order.node-query
        symptom: job missing
        with: [node list changed while the database was stopped]
        shown_by: node-added-in-an-outage
      - invariant: order.node-query
        symptom: job of another node
        with: [node list changed while the database was stopped]
        shown_by: node-added-in-an-outage

  - name: node-list-change-misleads-queries
    title: A change of the node list misleads queries by node
    severity: books
    releases: [20.11..22.05]
    cause: >-
      `setup_cluster_list_with_inx` loads only the lists of the query's own time. A record that is sent again gets new indices,
      which are read against the list at its start.
    note: From 23.02 on the manual warns of this, and it is the quirk `node-list-changed-under-job`.
    examples:
      - scenario: query-finds-job-after-node-is-added
        right: it is found
        slurm: "`sacct -N n2` misses the job"
      - scenario: updated-job-stays-under-its-node
        right: n2
        slurm: the job is under n3
    symptoms:
      - invariant: order.node-query
        symptom: job missing
        with: [node list changed]
        shown_by: query-finds-job-after-node-is-added
      - invariant: order.node-query
        symptom: job of another node
        with: [node list changed]
        shown_by: updated-job-stays-under-its-node

  - name: draining-node-gets-event
    title: A draining node gets an event
    severity: books
    releases: [20.11..26.05]
    cause: "`send_nodes_to_accounting` and, for maintenance, `_set_nodes_flags` look only at the drain flag."
    examples:
      - scenario: draining-node-has-no-event
        right: at the job's end
        slurm: the event opens under the running job
    symptoms:
      - invariant: accounting.events
        symptom: event of a node in service
        with: [draining node, node list changed]
        shown_by: draining-node-has-no-event
      - invariant: accounting.events
        symptom: event of a node in service
        with: [draining node, maint reservation]
        releases: [22.05..26.05]

  - name: requeue-rewrites-ended-record
    title: A requeue rewrites the record of a run that has ended
    severity: books
    releases: [20.11..25.05]
    cause: The requeue logs the job's end a second time.
    note: On the real clock it was repeated with shorter waits.
    fix: 25.11.3, commit 9d2eddf16a
    examples:
      - scenario: requeue-keeps-the-closed-record
        right: completed, after 20
        slurm: requeued, after 61 minutes
      - scenario: requeue-keeps-a-completing-jobs-record
        right: completed
        slurm: requeued, if the epilog still runs
        real_clock: [22.05]
    symptoms:
      - invariant: accounting.jobs
        symptom: end too late
        with: [requeue while ended]
        shown_by: requeue-keeps-the-closed-record
      - invariant: accounting.closed
        symptom: record changed
        with: [requeue while ended]
        shown_by: requeue-keeps-the-closed-record
      - {invariant: accounting.jobs, symptom: record of no run, with: [requeue while ended], releases: [22.05..25.05]}
      - invariant: accounting.closed
        symptom: record changed
        with: [requeue while completing]
        shown_by: requeue-keeps-a-completing-jobs-record

  - name: lost-node-reuses-record
    title: A job that loses its last node reuses its record
    severity: books
    releases: [20.11..23.02]
    cause: "`kill_running_job_by_node_name` ends the completing job without `batch_requeue_fini`."
    examples:
      - scenario: run-on-lost-nodes-keeps-its-record
        right: one for each run
        slurm: one record, of no length
    symptoms:
      - invariant: accounting.jobs
        symptom: run has no record
        with: [node lost while completing, requeued]
        shown_by: run-on-lost-nodes-keeps-its-record
      - invariant: accounting.jobs
        symptom: end too late
        with: [node lost while completing, requeued]
        releases: [22.05, 23.02]
      - invariant: accounting.closed
        symptom: record gone
        with: [node lost while completing, requeued]
        releases: [22.05, 23.02]
      - invariant: accounting.closed
        symptom: record changed
        with: [node lost while completing, requeued]
        releases: [22.05, 23.02]

  - name: second-rollup-keeps-charges
    title: A second rollup leaves stale charges
    severity: books
    releases: [20.11..26.05]
    cause: slurmdbd rolls up as it starts, before it has the job's end; the next rollup replaces rows and deletes none.
    examples:
      - scenario: outage-leaves-no-stale-charge
        right: "0"
        slurm: a charge of 3,600 in an idle hour
    symptoms:
      - invariant: accounting.associations
        symptom: charges too high
        with: [hour ended while the database was stopped]
        shown_by: outage-leaves-no-stale-charge

  - name: replaced-node-not-recorded
    title: The database is not told of a node that is replaced in a reservation
    severity: books
    releases: [20.11..25.05]
    cause: "`_validate_node_choice` and `_resv_node_replace` change the nodes and send no update."
    examples:
      - scenario: replaced-node-counts-in-its-reservation
        right: 3,600
        slurm: allocated 1,198
    symptoms:
      - invariant: accounting.rollup
        symptom: allocated too low
        with: [reserved node replaced]
        shown_by: replaced-node-counts-in-its-reservation
      - {invariant: accounting.rollup, symptom: planned-down too low, with: [reserved node replaced], releases: [22.05..25.05]}
      - {invariant: accounting.rollup, symptom: down too low, with: [reserved node replaced], releases: [22.05..25.05]}

  - name: moved-reservation-counts-early
    title: A reservation that is put off in an outage counts from its old start
    severity: books
    releases: [20.11..26.05]
    cause: "`as_mysql_modify_resv` asks whether it has started as the message arrives, not as it was sent."
    examples:
      - scenario: reservation-moved-in-an-outage
        right: "0"
        slurm: allocated 2,400
    symptoms:
      - invariant: accounting.rollup
        symptom: allocated too high
        with: [reservation updated while the database was stopped]
        shown_by: reservation-moved-in-an-outage
      - invariant: accounting.rollup
        symptom: planned-down too high
        with: [reservation updated while the database was stopped]
        releases: [22.05..26.05]

  - name: suspended-time-counts-in-reservation
    title: Suspended time counts in a reservation that ignores jobs
    severity: books
    releases: [20.11..26.05]
    cause: "`as_mysql_hourly_rollup` passes no suspended time for such a job."
    examples:
      - scenario: suspended-time-in-a-reservation-is-not-allocated
        right: 2,400
        slurm: allocated 3,120
    symptoms:
      - invariant: accounting.rollup
        symptom: allocated too high
        with: [suspension in an ignore-jobs reservation]
        shown_by: suspended-time-in-a-reservation-is-not-allocated
      - {invariant: accounting.possible, symptom: more time than is possible, with: [suspension in an ignore-jobs reservation], releases: [24.11]}

  - name: reservation-counts-specialized-cores
    title: A reservation counts specialized cores
    severity: books
    releases: [22.05..26.05]
    cause: "`_set_tres_cnt` counts all of a node's CPUs, and the cluster's size only the effective ones."
    examples:
      - scenario: reservation-leaves-out-specialized-cores
        right: 1,200
        slurm: allocated 2,400
    symptoms:
      - invariant: accounting.rollup
        symptom: allocated too high
        with: [reserved node with specialized cores]
        shown_by: reservation-leaves-out-specialized-cores
      - {invariant: accounting.rollup, symptom: planned-down too high, with: [reserved node with specialized cores]}
      - invariant: accounting.associations
        symptom: charges too high
        with: [reserved node with specialized cores]
        shown_by: reservation-leaves-out-specialized-cores
      - {invariant: accounting.possible, symptom: more time than is possible, with: [reserved node with specialized cores]}

  - name: last-task-counts-twice
    title: The last waiting task of an array counts twice
    severity: books
    releases: [22.05..24.05]
    cause: "`build_array_str` does not resend the waiting record once a single task is left."
    examples:
      - scenario: last-waiting-task-counts-once
        right: at most 57,601
        slurm: demand 86,360
    symptoms:
      - {invariant: accounting.rollup, symptom: demand too high, with: [waiting array], shown_by: last-waiting-task-counts-once}

  - name: throttled-task-never-eligible
    title: Without backfill, a task that ran is in no query by time
    severity: books
    releases: [20.11..24.05]
    about: >-
      With sched/builtin, the task with which an array reaches its throttle gets no eligible time, so no query by time finds it.
    cause: >-
      The task with which the array reaches its throttle runs with the reason `JobArrayTaskLimit`, for which `as_mysql_job_start`
      records no eligible time.
    examples:
      - scenario: throttled-task-has-a-record
        right: all three
        slurm: "`sacct` lists two of three tasks"
    symptoms:
      - invariant: accounting.jobs
        symptom: run has no record
        with: [throttled array, no backfill]
        shown_by: throttled-task-has-a-record

  - name: waiting-job-makes-no-demand
    title: The rollup counts no demand for a job that has not started yet
    severity: books
    releases: [20.11]
    examples:
      - scenario: day-and-month-are-their-hours
        right: a waiting job counts as demand
        slurm: no demand
    symptoms:
      - {invariant: accounting.rollup, symptom: demand too low, shown_by: day-and-month-are-their-hours}

  - name: hold-hides-running-job
    title: A running job that is held drops out of sacct
    severity: books
    releases: [22.05..26.05]
    note: Seen on 22.05, 24.11 and 26.05.
    examples:
      - scenario: held-running-job-is-on-record
        steps: hold a running job, and ask sacct for the jobs of that time
        right: its record
        slurm: none
    symptoms:
      - invariant: accounting.jobs
        symptom: run has no record
        with: [hold while running]
        shown_by: held-running-job-is-on-record

  - name: backup-keeps-records-back
    title: A backup that has taken over sends nothing to the database
    severity: books
    releases: [26.05]
    about: The thread that sends records waits to hear that the state has been read, which only a primary tells it.
    examples:
      - steps: with accounting, fail over, and end a running job
        right: its record ends
        slurm: it runs on in the books
    symptoms:
      - invariant: accounting.jobs
        symptom: runaway job
        also: [runaway job that has not run, run has no record]
        with: [failover]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], accounting: true}
          steps:
            - submit: {job: a}
            - failover
            - finish: a
