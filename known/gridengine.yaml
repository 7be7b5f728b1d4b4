area: Grid Engine
about: These are faults of Debian's [Grid Engine](gridengine.md) 8.1.9, and not of Slurm.
faults:
  - name: refused-reservation-is-never-tried-again
    title: A job that once could not be reserved for never is again
    severity: policy
    releases: [gridengine-8.1]
    about: >-
      One pass that finds no reservation, as while a host is down, marks all jobs with that request. Nothing clears the mark
      while one of them is left, so narrower jobs can pass them without end.
    cause: "`sge_reset_job_category` in `sge_sched_job_category.c` clears only one of two marks"
    examples:
      - steps: run a job on n1, take n2 down, submit a job for both nodes, and bring n2 back
        right: it is reserved from the limit of the first
        gridengine: it has no reservation
    symptoms:
      - invariant: plan.earliest
        symptom: no expected start
        with: [waiting, a node was out]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "n[1-2]"}]}
          steps:
            - submit: {job: a, nodelist: n1}
            - down: n2
            - submit: {job: both, nodes: 2}
            - resume_node: n2
            - advance: 5m

  - name: exclusive-job-voids-a-reservation
    title: A parallel job loses its reservation when a short exclusive job is backfilled
    severity: policy
    releases: [gridengine-8.1]
    about: The exclusive job ends long before the reserved start. One that is not exclusive has no such effect.
    examples:
      - steps: fill one of two nodes for 10h, submit a job for both, and then an exclusive job of a minute
        right: the wide job stays reserved for 10h
        gridengine: it has no reservation
    symptoms:
      - invariant: plan.no-slip
        symptom: expected start vanished
        with: [waiting, an exclusive job]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "n[1-2]", cpus: 4}]}
          steps:
            - submit: {job: long, cpus: 4, limit: 10h}
            - submit: {job: wide, nodes: 2}
            - submit: {job: short, exclusive: true, limit: 1m}
      - invariant: plan.earliest
        symptom: no expected start
        with: [waiting, an exclusive job]

  - name: parallel-job-passes-a-quota
    title: A parallel job starts beyond a quota on jobs
    severity: policy
    releases: [gridengine-8.1]
    about: >-
      A quota on a consumable that is counted by job does not hold back a parallel job while another job is reserved under it.
      `qquota` then shows more than the limit.
    examples:
      - steps: under a quota of one job, submit two jobs for one node and then one for two
        right: only the first runs
        gridengine: the third runs too
        real_clock: [gridengine-8.1]
    symptoms:
      - invariant: limit.usage
        symptom: too many jobs
        with: [a limit on jobs, a job of several nodes]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "n[1-3]", cpus: 4}], accounts: [{name: lab, group: {jobs: 1}}]}
          steps:
            - submit: {job: a}
            - submit: {job: b}
            - submit: {job: wide, nodes: 2}

  - name: restart-opens-reserved-hosts
    title: After a restart, other jobs get the hosts of an advance reservation
    severity: policy
    releases: [gridengine-8.1]
    about: The reservation is still listed, but no longer holds the consumable that it took.
    examples:
      - steps: reserve the only node, restart, and submit a job outside the reservation
        right: it waits
        gridengine: it starts
        real_clock: [gridengine-8.1]
    symptoms:
      - invariant: reservation.owners
        symptom: reserved node given away
        with: [reservations, was restarted]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}]}
          steps:
            - reserve: {name: r, nodes: n1, duration: 1h}
            - restart
            - submit: {job: a}
      - invariant: reservation.nodes
        symptom: node reserved twice
        with: [reservations, was restarted]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}]}
          steps:
            - reserve: {name: r, nodes: n1, duration: 1h}
            - restart
            - reserve: {name: second, nodes: n1, duration: 1h}

  - name: quota-strands-a-parallel-job
    title: Under a quota, a parallel job that does not want the first host never starts
    severity: policy
    releases: [gridengine-8.1]
    about: The quota is far from its limit. The same job starts without it, and so does one that names the first host.
    examples:
      - steps: on three nodes with an account, submit a job that requires the last two, or excludes the first
        right: it starts
        gridengine: it waits beside free nodes
    symptoms:
      - invariant: plan.progress
        symptom: waits beside free nodes
        with: [required nodes, never seen accruing, a job of several nodes]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "n[1-3]"}], accounts: [{name: lab}]}
          steps:
            - submit: {job: a, nodelist: "n[2-3]"}
            - advance: 5m
      - invariant: plan.progress
        symptom: waits beside free nodes
        with: [excluded nodes, never seen accruing, a job of several nodes]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "n[1-3]"}], accounts: [{name: lab}]}
          steps:
            - submit: {job: a, nodes: 2, exclude: n1}
            - advance: 5m

  - name: held-task-uses-up-the-throttle
    title: A requeued and held task keeps the rest of its array from starting
    severity: policy
    releases: [gridengine-8.1]
    about: The manual has `-tc` limit the tasks that run, but a task that was requeued counts while it is held.
    examples:
      - steps: submit two tasks of which one may run, and requeue and hold the first
        right: the second starts
        gridengine: it waits beside free nodes
    symptoms:
      - invariant: plan.progress
        symptom: waits beside free nodes
        with: [throttled array, "other job: requeued"]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "n[1-2]"}]}
          steps:
            - submit: {job: a, array: "0-1%1"}
            - requeue: {job: a_0, hold: true}
            - advance: 5m

  - name: restart-voids-license-reservation
    title: After a restart, a job that waits for a license is reserved in 1970
    severity: display
    releases: [gridengine-8.1]
    about: >-
      When a global consumable decides the start, the search stops at the first queue instance and leaves the tags of the others as
      they were. After a restart those are set, so one of them is chosen with the time zero, even in a queue that the job did not ask for.
    cause: "`sequential_tag_queues_suitable4job` in `sge_select_queue.c`"
    examples:
      - scenario: controller-crash
        right: b is reserved from the limit of a
        gridengine: b is reserved from time zero
    symptoms:
      - invariant: plan.feasible
        symptom: planned node is not free by then
        also: [due but does not start]
        with: [licenses, rebuild while pending]
        shown_by: controller-crash
      - invariant: plan.feasible
        symptom: due but does not start
        also: [planned node is not free by then]
        with: [licenses, "other job: rebuild while running"]
        shown_by: license-returns-once

  - name: shared-job-is-reserved-on-an-exclusive-host
    title: A job's reservation ignores an exclusive job on its host
    severity: display
    releases: [gridengine-8.1]
    about: >-
      A job that is not exclusive takes none of the exclusive consumable, so the search for its start finds the host free at once.
      It is reserved for a time at which it cannot start.
    cause: "`ri_time_by_slots` in `sge_select_queue.c`"
    examples:
      - scenario: exclusive-partition
        right: b is reserved from the limit of a
        gridengine: b is reserved from now, in every pass
    symptoms:
      - invariant: plan.feasible
        symptom: planned node is not free by then
        also: [planned node is kept for another]
        with: [waiting, an exclusive job]
        shown_by: exclusive-partition
