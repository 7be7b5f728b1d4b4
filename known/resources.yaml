area: Tasks, GPUs, constraints and limits on resources
faults:
  - name: tasks-rounded-up
    title: A job with fewer tasks than its nodes could take gets CPUs for more
    severity: policy
    releases: [22.05..26.05]
    about: "The manual of sbatch makes `--ntasks-per-node` a maximum where `--ntasks` is given. Slurm fills each node up to it."
    examples:
      - steps: submit 3 tasks, at most 2 a node
        right: "3 CPUs"
        slurm: "4"
    symptoms:
      - invariant: alloc.as-requested
        symptom: too many cpus
        also: [too many gres]
        with: [fewer tasks than its nodes take]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "n[0-1]", cpus: 2}]}
          steps:
            - submit: {job: a, tasks: 3, tasks_per_node: 2}
      - invariant: state.reads-back
        symptom: tasks differs
        with: [fewer tasks than its nodes take]
      - invariant: command.answer
        symptom: submit refused without a cause
        with: [fewer tasks than its nodes take]
      - invariant: plan.progress
        symptom: waits beside free nodes
        with: [fewer tasks than its nodes take]

  - name: binding-takes-the-socket
    title: A job that insists on CPUs near its GPUs gets more CPUs than it asks for
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: "submit one CPU and one GPU with `enforce-binding`"
        right: "1 CPU"
        slurm: every CPU near the GPU
    symptoms:
      - invariant: alloc.as-requested
        symptom: too many cpus
        with: [enforced binding]
        scenario:
          schema: 1
          cluster: {nodes: [{names: g0, cpus: 3, sockets: 3, gres: {gpu: 1}}]}
          steps:
            - submit: {job: a, tasks_per_node: 1, gpus_per_task: 1, enforce_binding: true}

  - name: counted-features-get-no-plan
    title: A job whose constraint has counts gets no expected start
    severity: policy
    releases: [22.05..26.05]
    about: Backfill seems to test all the job's CPUs against the nodes of each feature alone.
    examples:
      - steps: "submit two nodes with `big*1`, while the big node is busy"
        right: expected when that is free
        slurm: no expected start
    symptoms:
      - invariant: plan.earliest
        symptom: no expected start
        with: [counted features]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0}, {names: n1, features: [big]}]}
          steps:
            - submit: {job: a, nodelist: n1}
            - submit: {job: b, nodes: 2, constraint: "big*1"}
            - advance: 10m

  - name: counted-in-the-first-qos
    title: A job of several QOS counts as submitted in the first, whichever it runs in
    severity: policy
    releases: [24.11..26.05]
    examples:
      - steps: "submit with `gold,silver` while gold is at its limit on jobs"
        right: silver counts the job
        slurm: gold does
    symptoms:
      - invariant: counter.matches-jobs
        symptom: submitted too high
        also: [submitted too low, accruing too high, accruing too low]
        with: ["other job: several qos"]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0, cpus: 2}], qos: [{name: gold, group: {jobs: 1}}, {name: silver}]}
          steps:
            - submit: {job: a, qos: gold}
            - submit: {job: b, qos: [gold, silver]}
      - invariant: counter.no-underflow
        symptom: grp_submit_jobs underflow
        also: [used_submit_jobs underflow]
        with: ["other job: several qos"]

  - name: inherited-limit-goes-stale
    title: A new limit of an account does not reach the users of the accounts below it
    severity: policy
    releases: [23.11..24.11]
    examples:
      - steps: raise the parent's limit on each user's jobs from 1 to 2
        right: "2 in the child"
        slurm: "1"
    symptoms:
      - invariant: state.reads-back
        symptom: limit differs
        after: [set_limits]
        with: [a tree of accounts]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0}], accounts: [{name: top, per_user: {jobs: 1}}, {name: sub, parent: top}]}
          steps:
            - set_limits: {account: top, per_user: {jobs: 2}}

  - name: mixed-gpus-counted-short
    title: A job with GPUs both with and without a type counts only some of them
    severity: policy
    releases: [26.05]
    examples:
      - steps: run a job on one GPU of no type and one of a type
        right: its account counts 2 GPUs
        slurm: "1"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: gres too low
        also: [billing too low]
        with: [gpus with and without a type]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0, gres: {gpu: 1}}, {names: n1, gres: {"gpu:a": 1}}], accounts: [{name: a, group: {gpus: 9}}]}
          steps:
            - submit: {job: a, nodes: 2, gpus: 2}

  - name: cancelled-array-becomes-a-job
    title: A dependency on an array whose tasks were cancelled turns the array into a plain job
    severity: display
    releases: [26.05]
    examples:
      - steps: cancel both waiting tasks of an array, and submit a job that depends on it
        right: two cancelled tasks
        slurm: a job that is no array
    symptoms:
      - invariant: job.not-lost
        symptom: job from nowhere
        after: [submit]
        with: [dependency]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0}]}
          steps:
            - submit: {job: a, array: 0-1, hold: true}
            - cancel: a_1
            - cancel: a_0
            - submit: {job: b, dependency: "afterany:a"}

  - name: gpu-job-passes-largest-memory
    title: A job with bound GPUs gets more memory for each CPU than its partition allows
    severity: policy
    releases: [22.05]
    about: Slurm raises the job's CPUs to make up for its memory, and then gives it only those of its GPUs' socket.
    examples:
      - steps: submit 8 GiB and two GPUs of one socket of 4 CPUs, where a CPU may have 1 GiB
        right: "8 CPUs, or no start"
        slurm: "4 CPUs"
    symptoms:
      - invariant: limit.partition
        symptom: started past the maximum memory
        with: [bound gpus, largest memory a cpu]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0, cpus: 16, memory: 16G, gres: {gpu: 2}, sockets: 4, gpu_sockets: [0, 0]}], partitions: [{name: p, max_memory_per_cpu: 1G}]}
          steps:
            - submit: {job: a, memory: 8G, gres: {gpu: 2}}

  - name: requeued-job-keeps-its-billing
    title: A requeued job is billed by the weights of its first run
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: requeue a job, and move it to a partition with half the weight
        right: billing 1
        slurm: "2"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: billing too high
        also: [billing too low]
        with: [billing weights, requeued]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0}], partitions: [{name: p, billing: {cpus: 2}}, {name: q, billing: {cpus: 1}}], accounts: [{name: x, group: {billing: 99}}]}
          steps:
            - submit: {job: a}
            - requeue: a
            - update: {job: a, partition: q}
            - advance: 5m

  - name: new-qos-keeps-the-list
    title: A job of several QOS keeps them all when it is updated to the first
    severity: policy
    releases: [26.05]
    examples:
      - steps: "submit with `q,normal`, and update to `q`"
        right: "`q`"
        slurm: "`q,normal`"
    symptoms:
      - invariant: state.reads-back
        symptom: qos differs
        after: [update]
        with: [several qos]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0}], qos: [{name: q}]}
          steps:
            - submit: {job: a, qos: [q, normal], hold: true}
            - update: {job: a, qos: q}

  - name: memory-for-gpus-passes-the-largest
    title: Memory for each GPU is not held to the largest that a partition allows
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: submit one CPU and one GPU with 1 GiB for it, where a CPU may have 42 MiB
        right: more CPUs, or no start
        slurm: it runs on one CPU
    symptoms:
      - invariant: limit.partition
        symptom: started past the maximum memory
        with: [memory a gpu]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0, gres: {gpu: 1}}], partitions: [{name: p, max_memory_per_cpu: 42M}]}
          steps:
            - submit: {job: a, gpus: 1, memory_per_gpu: 1G}

  - name: large-weight-comes-first
    title: A node with a weight from 2^31 up is taken before light ones
    severity: policy
    releases: [22.05..26.05]
    examples:
      - steps: submit to idle nodes of weights 100 and 2,147,483,648
        right: the lighter
        slurm: the heavier
    symptoms:
      - invariant: alloc.as-requested
        symptom: heavier node than needed
        with: [a weight of billions]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0, cpus: 8, weight: 100}, {names: n1, cpus: 2, weight: 2147483648}]}
          steps:
            - submit: {job: a}

  - name: two-counts-bar-other-nodes
    title: A job with counts of two features gets no node that has neither
    severity: work
    releases: [22.05..26.05]
    about: With one count, the other nodes may be any. The manual of sbatch does not say otherwise of two.
    examples:
      - steps: "submit three nodes with `[a*1&b*1]`, where the third has no feature"
        right: it runs
        slurm: refused
    symptoms:
      - invariant: command.answer
        symptom: submit refused without a cause
        with: [counted features]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n0, features: [a]}, {names: n1, features: [b]}, {names: n2}]}
          steps:
            - submit: {job: j, nodes: 3, constraint: "[a*1&b*1]"}

  - name: light-node-gives-too-few-gpus
    title: Under a tree of switches, a job starts on a light node with fewer GPUs than it asks for
    severity: policy
    releases: [26.05]
    examples:
      - steps: submit one node and 4 GPUs, where light nodes have 2 and heavy ones 4
        right: "4 GPUs"
        slurm: "2"
    symptoms:
      - invariant: alloc.as-requested
        symptom: too few gres
        with: [gpus a job, weights, a tree of switches]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "n[0-3]", cpus: 4, gres: {gpu: 2}}, {names: "n[4-5]", cpus: 4, gres: {gpu: 4}, weight: 3}], switches: [{name: s, nodes: "n[0-5]"}]}
          steps:
            - submit: {job: a, gpus: 4, nodes: 1}
