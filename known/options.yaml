area: Options and events
about: Each was tried on 22.05, 24.11 and 26.05. A release between two that have it is taken to have it too.
faults:
  - name: heterogeneous-job-underflows
    title: A heterogeneous job gives back what it never had
    severity: policy
    releases: [26.05]
    examples:
      - steps: with accounts, submit a heterogeneous job, even one that the cluster is too small for
        right: no message
        slurm: "`grp_used_tres(cpu) underflow`, and the same of jobs and run minutes"
    symptoms:
      - invariant: counter.no-underflow
        symptom: grp_used_tres underflow
        also: [used_jobs underflow, grp_used_tres_run_secs underflow, tres_run_secs underflow, underflow]
        with: [option heterogeneous-job]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], qos: [{name: q}]}
          steps:
            - event: {slurm: [heterogeneous-job=--nodes=2]}
      - invariant: counter.no-underflow
        symptom: grp_used_tres underflow
        also: [used_jobs underflow, grp_used_tres_run_secs underflow, tres_run_secs underflow, underflow]
        with: [option own-step]
      - {invariant: counter.no-underflow, symptom: grp_submit_jobs underflow, also: [used_submit_jobs underflow, accrue_cnt underflow], with: [option heterogeneous-job]}
      - {invariant: counter.no-underflow, symptom: grp_submit_jobs underflow, also: [used_submit_jobs underflow], with: [option own-step]}

  - name: refused-allocation-underflows
    title: A refused `salloc --immediate` lowers the count of submitted jobs
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: with accounts, ask `salloc --immediate` for more than there is
        right: refused, and no message
        slurm: "`grp_submit_jobs underflow`"
    symptoms:
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        also: [used_submit_jobs underflow]
        after: [event]
        with: [option allocation]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], qos: [{name: q}]}
          steps:
            - event: {slurm: [allocation=--ntasks=3]}
      - {invariant: twin.restart, also_under: [twin.reconfigure, twin.failover], symptom: scope count submitted, with: [option allocation]}
      - {invariant: counter.no-underflow, symptom: grp_submit_jobs underflow, also: [used_submit_jobs underflow], after: [finish], with: [option allocation]}

  - name: bad-reconfigure-doubles-licenses
    title: A reconfigure that fails counts licenses twice
    severity: policy
    releases: [26.05]
    examples:
      - steps: run a job with a license, and reconfigure with a scheduler plugin that is not there
        right: "1 used"
        slurm: "2 used"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: licenses too high
        with: [option bad-reconfigure]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], licenses: {x: 1}, slurm: {ReconfigFlags: KeepPartState}}
          steps:
            - submit: {job: a, licenses: {x: 1}}
            - event: {slurm: [bad-reconfigure=SchedulerType=nosuch]}

  - name: nice-releases-hold
    title: A new nice value releases a held job
    severity: work
    releases: [22.05..26.05]
    examples:
      - steps: hold a job, and update it to `Nice=1`
        right: it stays held
        slurm: it is released
    symptoms:
      - invariant: job.transition
        symptom: released without a cause
        after: [update]
        with: [option nice]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}]}
          steps:
            - submit: {job: a, begin: 1h}
            - hold: a
            - update: {job: a, slurm: [Nice=1]}
      - {invariant: job.eligible, symptom: started while held, after: [update], with: [option nice]}
      - {invariant: twin.update, symptom: job fate state, with: [option nice, met update]}
      - {invariant: twin.update, symptom: job fate held, with: [option nice, met update]}

  - name: end-time-keeps-run-minutes
    title: A new end time leaves the run minutes of the old one
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: update a running job of an hour to `EndTime=now+20minutes`
        right: at most 21 run minutes
        slurm: "60"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: run-minutes too high
        also: [run-minutes too low]
        with: [option endtime elsewhere]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], qos: [{name: q}]}
          steps:
            - submit: {job: a}
            - update: {job: a, slurm: [EndTime=now+20minutes]}

  - name: late-exclusive-user-underflows
    title: "`ExclusiveUser` under a running job underflows its nodes' count of owners"
    severity: policy
    releases: [22.05..26.05]
    logs: [owner_job_cnt underflow]
    examples:
      - steps: run a job, set `ExclusiveUser=yes` on its partition, and end the job
        right: no message
        slurm: "`owner_job_cnt underflow`"
    symptoms:
      - invariant: counter.no-underflow
        symptom: underflow
        with: [option exclusiveuser elsewhere]
        releases: [22.05..25.11]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}]}
          steps:
            - submit: {job: a}
            - update_partition: {name: all, slurm: [ExclusiveUser=yes]}
            - finish: a
      - invariant: counter.no-underflow
        symptom: underflow
        with: [option exclusive elsewhere]
        releases: [26.05]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}]}
          steps:
            - submit: {job: a}
            - update_partition: {name: all, slurm: [Exclusive=user]}
            - finish: a

  - name: late-partition-qos-underflows
    title: A QOS that a partition gets under a running job gives back what it never counted
    severity: policy
    releases: [22.05..26.05]
    logs: [used_limits tres underflow, grp_node_bitmap is NULL]
    examples:
      - steps: run a job, give its partition a QOS, and end the job
        right: no message
        slurm: "`used_jobs underflow`"
    symptoms:
      - invariant: counter.no-underflow
        symptom: used_jobs underflow
        also: [grp_used_tres underflow, underflow, grp_submit_jobs underflow, used_submit_jobs underflow, grp_used_tres_run_secs underflow, tres_run_secs underflow]
        with: [option qos elsewhere]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], qos: [{name: q}]}
          steps:
            - submit: {job: a}
            - update_partition: {name: all, slurm: [QOS=q]}
            - finish: a

  - name: contiguous-drops-required-node
    title: A contiguous job runs without a node that it requires
    severity: policy
    releases: [24.11..26.05]
    examples:
      - steps: submit with `--contiguous --nodelist=n[1,3]`
        right: refused, as on 22.05
        slurm: it runs on `n[1-2]`
    symptoms:
      - invariant: alloc.as-requested
        symptom: required node missing
        with: [option --contiguous]
        scenario:
          schema: 1
          cluster: {nodes: [{names: 'n[1-3]'}]}
          steps:
            - submit: {job: a, nodelist: 'n[1,3]', slurm: [--contiguous]}

  - name: removed-qos-underflows-accrue-count
    title: A restart after a QOS was removed underflows the count of accruing jobs
    severity: policy
    releases: [22.05]
    examples:
      - steps: queue a job that cannot run, remove any QOS, and restart
        right: no message
        slurm: "`accrue_cnt underflow`"
    symptoms:
      - invariant: counter.no-underflow
        symptom: accrue_cnt underflow
        after: [restart, reconfigure]
        with: [option remove-qos]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], qos: [{name: q}]}
          steps:
            - submit: {job: a, nodes: 2}
            - event: {slurm: [remove-qos=q]}
            - restart

  - name: powered-down-node-underflows-typed-gres
    title: The count of a GPU type underflows after a restart beside nodes that were powered down
    severity: policy
    releases: [22.05]
    examples:
      - steps: power down nodes with typed GPUs by force, restart, and run a job with `--gpus-per-node` on them
        right: no message
        slurm: "`gres count underflow`; it repeats in a case of 10 steps"
    symptoms:
      - {invariant: counter.no-underflow, symptom: type gres count underflow, with: [option power, option --gpus-per-node]}

  - name: lowered-least-cpus-empty-a-node
    title: A job runs on a node where it has no CPU
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: update a job of two nodes and three CPUs a task to `MinCPUsNode=2`, and start it
        right: three CPUs on each node
        slurm: none on the second
    symptoms:
      - invariant: order.node-set
        symptom: job shares disagree with names
        with: [option mincpusnode]
        scenario:
          schema: 1
          cluster: {nodes: [{names: 'n[1-2]', cpus: 3}]}
          steps:
            - submit: {job: a, cpus: 3, nodelist: 'n[1-2]', hold: true}
            - update: {job: a, slurm: [MinCPUsNode=2]}
            - release: a
      - {invariant: counter.matches-jobs, symptom: cpus too low, with: [option mincpusnode elsewhere]}
      - {invariant: twin.update, symptom: job setting MinCPUsNode, with: [option mincpusnode]}

  - name: node-count-takes-reserved-cores
    title: A reservation of a count of nodes takes cores that another holds
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: reserve one core of the only node, and then one node for the same time
        right: refused
        slurm: both have that core
    symptoms:
      - invariant: reservation.nodes
        symptom: node reserved twice
        with: [option corecnt elsewhere]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1, cpus: 2}]}
          steps:
            - reserve: {name: r1, nodes: n1, duration: 1h, slurm: [CoreCnt=1]}
            - reserve: {name: r2, count: 1, duration: 1h}

  - name: updated-task-jumps-the-queue
    title: A task of an array that is updated goes before the tasks ahead of it
    severity: policy
    releases: [26.05]
    examples:
      - steps: run the first of three tasks, and update the last to a `DelayBoot`
        right: the second is still planned next
        slurm: it is planned after the last
    symptoms:
      - invariant: plan.no-slip
        symptom: expected start slipped
        with: [array, "other job: array", "other job: update while pending"]
        scenario:
          schema: 1
          cluster: {nodes: [{names: 'n[1-2]'}], backfill: conservative}
          steps:
            - submit: {job: a, nodes: 2, array: 0-2}
            - update: {job: a_2, slurm: [DelayBoot=1-0]}
