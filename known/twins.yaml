area: Seen only by twins
about: Each was tried on 22.05, 24.11 and 26.05. A release between two that have it is taken to have it too.
faults:
  - name: restart-loses-tasks-per-gpu
    title: A restart loses `--ntasks-per-gpu`
    severity: policy
    releases: [22.05]
    examples:
      - steps: submit a held job with `--ntasks-per-gpu=2`, and restart
        right: "`NtasksPerTRES=2`"
        slurm: "0"
    symptoms:
      - invariant: twin.restart
        symptom: job setting NtasksPerTRES
        also_under: [twin.failover]
        with: [option --ntasks-per-gpu]
        scenario:
          schema: 1
          twin: restart
          cluster: {nodes: [{names: n1, cpus: 2, gres: {gpu: 1}}]}
          steps:
            - submit: {job: a, hold: true, gres: {gpu: 1}, slurm: [--ntasks-per-gpu=2]}
            - restart

  - name: restart-narrows-node-range
    title: A restart changes a waiting job's range of nodes
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: submit with `--nodes=1-3` and a begin time, and restart
        right: "`NumNodes=1-3`"
        slurm: "`NumNodes=1`"
    symptoms:
      - invariant: twin.restart
        symptom: job setting NumNodes
        also_under: [twin.reconfigure, twin.failover]
        with: [option --nodes]
        releases: [24.11..26.05]
        scenario:
          schema: 1
          twin: restart
          cluster: {nodes: [{names: n1}]}
          steps:
            - submit: {job: a, begin: 1h, slurm: [--nodes=1-3]}
            - restart
      - {invariant: twin.restart, also_under: [twin.reconfigure, twin.failover], symptom: job setting NumNodes, with: [requeued, met update]}
      - {invariant: twin.restart, also_under: [twin.reconfigure, twin.failover], symptom: job setting NumNodes, with: [option heterogeneous-job]}

  - name: updated-switches-never-wait
    title: "`Switches` by an update waits for no switches"
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: update a held job to `Switches=1`
        right: it waits up to `max_switch_wait`, as with `sbatch --switches=1`
        slurm: it waits 0 s
    symptoms:
      - invariant: twin.update
        symptom: job setting Switches
        with: [option switches]
        scenario:
          schema: 1
          twin: update
          cluster: {nodes: [{names: n1}]}
          steps:
            - submit: {job: a, hold: true}
            - update: {job: a, slurm: [Switches=1]}

  - name: restart-allocates-to-unrun-job
    title: A job that never ran shows an allocation after a restart
    severity: display
    releases: [22.05..26.05]
    examples:
      - steps: let a job that a limit holds back pass its deadline, and restart
        right: no `AllocTRES`
        slurm: the CPUs that it asked for
    symptoms:
      - invariant: twin.restart
        symptom: job note AllocTRES
        also: [job note TRES]
        also_under: [twin.reconfigure, twin.failover]
        with: [ended]
        scenario:
          schema: 1
          twin: restart
          cluster: {nodes: [{names: n1, cpus: 2}], qos: [{name: normal, per_account: {cpus: 1}}]}
          steps:
            - submit: {job: a, cpus: 2, limit: 10m, deadline: 1h}
            - advance: 4h
            - restart

  - name: restart-judges-job-anew
    title: A restart takes the begin time and the count from a job that its QOS would now refuse
    severity: policy
    releases: [22.05..26.05]
    logs: [can only be used in a reservation]
    examples:
      - steps: submit a job with a begin time, give its QOS `Flags=RequiresReservation`, and restart
        right: it keeps its begin time, and is counted
        slurm: it has none, and may not be counted
    symptoms:
      - invariant: twin.restart
        symptom: job fate begin
        also: [scope count submitted, scope count jobs, scope count cpus]
        also_under: [twin.reconfigure, twin.failover]
        with: [option flags=requiresreservation elsewhere]
        scenario:
          schema: 1
          twin: restart
          cluster: {nodes: [{names: n1}], qos: [{name: q}]}
          steps:
            - submit: {job: a, begin: 1h}
            - set_limits: {qos: normal, slurm: [Flags=RequiresReservation]}
            - restart
      - invariant: twin.restart
        symptom: scope count submitted
        also: [scope count jobs, scope count cpus]
        also_under: [twin.reconfigure, twin.failover]
        with: [option flags=requiresreservation]
      - invariant: twin.restart
        symptom: scope count submitted
        also_under: [twin.reconfigure, twin.failover]
        with: [option flags=denyonlimit]

  - name: updated-begin-keeps-accrue-time
    title: A held job accrues age from its old begin time
    severity: display
    releases: [22.05..26.05]
    examples:
      - steps: submit a held job that begins in a minute, and update that to 30 minutes
        right: it accrues age from the new time, as if submitted with it
        slurm: "`AccrueTime` keeps the old one"
    symptoms:
      - invariant: twin.update
        symptom: job note AccrueTime
        with: [held, met update]
        scenario:
          schema: 1
          twin: update
          cluster: {nodes: [{names: n1}]}
          steps:
            - submit: {job: a, begin: 1m, hold: true}
            - update: {job: a, begin: 30m}

  - name: updated-tasks-forget-cpus
    title: "`TasksPerNode` by an update forgets the CPUs of a task"
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: update a held job of two CPUs a task to `TasksPerNode=1`
        right: "`NumCPUs=2`"
        slurm: "`NumCPUs=1`"
    symptoms:
      - invariant: twin.update
        symptom: job setting NumCPUs
        with: [option taskspernode]
        releases: [24.11..26.05]
        scenario:
          schema: 1
          twin: update
          cluster: {nodes: [{names: n1, cpus: 2}]}
          steps:
            - submit: {job: a, cpus: 2, hold: true}
            - update: {job: a, slurm: [TasksPerNode=1]}
      - {invariant: twin.update, symptom: job setting MinCPUsNode, with: [option taskspernode]}
      - {invariant: twin.update, symptom: job setting NumTasks, also: [job setting NumCPUs], with: [option taskspernode], releases: [22.05]}

  - name: restart-puts-nice-job-first
    title: After a restart, new jobs wait behind a nice one
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: with `priority/basic`, queue a job with `--nice`, restart, and queue another
        right: the second starts first
        slurm: the nice one does
    symptoms:
      - invariant: twin.restart
        symptom: job fate state
        also_under: [twin.reconfigure, twin.failover]
        with: [option --nice]
        scenario:
          schema: 1
          twin: restart
          cluster: {nodes: [{names: n1}]}
          steps:
            - submit: {job: a}
            - submit: {job: b, slurm: [--nice]}
            - restart
            - submit: {job: c}
            - finish: a

  - name: updated-sockets-keep-size
    title: "`ReqSockets`, `ReqCores` or `ReqThreads` by an update leaves the size of a job as it was"
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: update a held job to `ReqSockets=2`
        right: two tasks and CPUs, as with `sbatch --sockets-per-node=2`
        slurm: one of each
    symptoms:
      - invariant: twin.update
        symptom: job setting NumCPUs
        also: [job setting NumTasks, job setting NumNodes]
        with: [option reqsockets]
        scenario:
          schema: 1
          twin: update
          cluster: {nodes: [{names: n1}]}
          steps:
            - submit: {job: a, hold: true}
            - update: {job: a, slurm: [ReqSockets=2]}
      - {invariant: twin.update, symptom: job setting NumCPUs, also: [job setting NumTasks, job setting NumNodes], with: [option reqcores]}
      - {invariant: twin.update, symptom: job setting NumCPUs, also: [job setting NumTasks, job setting NumNodes], with: [option reqthreads]}

  - name: restart-forgets-node-owner
    title: A restart forgets who owns the node of a completing job
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: end a job with `--exclusive=user`, and restart during its epilog
        right: the node keeps its `Owner`
        slurm: it has none
    symptoms:
      - invariant: twin.restart
        symptom: node count Owner
        also_under: [twin.reconfigure, twin.failover]
        with: [option --exclusive elsewhere]
        scenario:
          schema: 1
          twin: restart
          cluster: {nodes: [{names: n1}]}
          steps:
            - submit: {job: a, epilog: held, slurm: [--exclusive=user]}
            - finish: a
            - restart

  - name: removed-qos-moves-running-job
    title: A reconfigure counts a job whose QOS was removed in another QOS
    severity: policy
    releases: [22.05..24.11]
    examples:
      - steps: remove the QOS of a running job, and reconfigure
        right: the counts stay as they were
        slurm: the default QOS counts one more submitted job
    symptoms:
      - invariant: twin.reconfigure
        symptom: scope count submitted
        also_under: [twin.restart, twin.failover]
        with: [option remove-qos]
        scenario:
          schema: 1
          twin: reconfigure
          cluster: {nodes: [{names: n1}], qos: [{name: q}]}
          steps:
            - submit: {job: a, qos: q}
            - event: {slurm: [remove-qos=q]}
            - reconfigure

  - name: restart-shows-job-as-exclusive
    title: A restart shows a job of several partitions as exclusive
    severity: display
    releases: [26.05]
    examples:
      - steps: queue a job in an exclusive partition and a shared one, and restart
        right: "`Exclusive=NO`"
        slurm: "`Exclusive=NODE`"
    symptoms:
      - invariant: twin.restart
        symptom: job setting Exclusive
        also_under: [twin.reconfigure, twin.failover]
        with: [several partitions]
        scenario:
          schema: 1
          twin: restart
          cluster: {nodes: [{names: n1}], partitions: [{name: p, exclusive: true}, {name: q}]}
          steps:
            - submit: {job: a, begin: 1m, partition: [p, q]}
            - restart

  - name: updated-task-count-keeps-cpus
    title: "`NumTasks` by an update counts one CPU for each task"
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: update a held job of two CPUs a task to `NumTasks=2`
        right: "`NumCPUs=4`"
        slurm: "`NumCPUs=2`"
    symptoms:
      - invariant: twin.update
        symptom: job setting NumCPUs
        with: [option numtasks]
        scenario:
          schema: 1
          twin: update
          cluster: {nodes: [{names: n1, cpus: 2}]}
          steps:
            - submit: {job: a, cpus: 2, hold: true}
            - update: {job: a, slurm: [NumTasks=2]}

  - name: fewer-nodes-keep-cpus
    title: A job that is updated to fewer nodes still asks for the CPUs of all
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: update a held job of two nodes to `NumNodes=1`
        right: "`NumCPUs=1`"
        slurm: "`NumCPUs=2`"
    symptoms:
      - invariant: twin.update
        symptom: job setting NumCPUs
        also: [job setting NumNodes]
        with: [option numnodes]
        scenario:
          schema: 1
          twin: update
          cluster: {nodes: [{names: n1, cpus: 2}]}
          steps:
            - submit: {job: a, nodes: 2, hold: true}
            - update: {job: a, slurm: [NumNodes=1]}

  - name: least-cpus-go-uncounted
    title: A waiting job with `--mincpus` shows fewer CPUs than it needs
    severity: display
    releases: [22.05..26.05]
    examples:
      - steps: submit a held job with `--mincpus=2`
        right: "`NumCPUs=2`, as after an update to `MinCPUsNode=2`"
        slurm: "`NumCPUs=1`"
    symptoms:
      - invariant: twin.update
        symptom: job setting NumCPUs
        with: [option mincpusnode]
        scenario:
          schema: 1
          twin: update
          cluster: {nodes: [{names: n1, cpus: 2}]}
          steps:
            - submit: {job: a, hold: true}
            - update: {job: a, slurm: [MinCPUsNode=2]}

  - name: renamed-user-keeps-lineage
    title: A renamed user keeps the old name in `Lineage` until a restart
    severity: display
    releases: [24.11..26.05]
    examples:
      - steps: rename the user `u1` to `other`
        right: "`Lineage=/main/0-other/`"
        slurm: "`Lineage=/main/0-u1/`"
    symptoms:
      - invariant: twin.restart
        symptom: scope setting Lineage
        also_under: [twin.reconfigure, twin.failover]
        with: [option change-user]
        scenario:
          schema: 1
          twin: restart
          cluster: {nodes: [{names: n1}], users: [u1], qos: [{name: q}]}
          steps:
            - event: {slurm: [change-user=NewName=other]}
            - restart

  - name: removed-partition-moves-ended-job
    title: An ended job shows a partition that it did not run in, once a third is removed
    severity: display
    releases: [26.05]
    examples:
      - steps: end a job of three partitions that ran in the first, remove the third, and restart
        right: it shows the first
        slurm: the second
    symptoms:
      - invariant: twin.restart
        symptom: job setting Partition
        also_under: [twin.reconfigure, twin.failover]
        with: [ended]
        scenario:
          schema: 1
          twin: restart
          cluster: {nodes: [{names: 'n[1-2]'}], partitions: [{name: p}, {name: q, nodes: n1, tier: 1}, {name: r}]}
          steps:
            - submit: {job: b, nodelist: n1}
            - submit: {job: a, partition: [p, q, r]}
            - finish: a
            - remove_partition: r
            - restart

  - name: refused-heterogeneous-job-stays-counted
    title: A heterogeneous job that a limit refuses stays counted as submitted
    severity: policy
    releases: [26.05]
    examples:
      - steps: submit a heterogeneous job in an account that has no run minutes
        right: refused, and 0 submitted
        slurm: refused, and 1 submitted
    symptoms:
      - invariant: twin.refusal
        symptom: scope count changed
        with: [option heterogeneous-job]
        scenario:
          schema: 1
          twin: refusal
          cluster: {nodes: [{names: n1}], accounts: [{name: x, per_user: {run-minutes: 0}}]}
          steps:
            - event: {slurm: [heterogeneous-job=--time=200]}
