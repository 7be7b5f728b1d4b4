//! The scopes and excuses of `counter.*` and `alloc.*`.

excuses! {
    scopes {
        MatchesJobs: "This sees an underflow that was clamped to zero. The target declares what suspended \
            and completing jobs hold. A health check holds what the job shows for it. Run minutes lie \
            between what the jobs have left and their whole limits, as a scheduler counts them down when it likes. \
            A QOS or account that is not shown counts zero of each measure that any other has shown."
        NoUnderflow: "It applies each time that a job gives its resources back. Each complaint of the \
            target counts."
        Capacity: "Specialized cores are not there for jobs. Licenses are judged when a job starts on \
            them. Where CPUs and GPUs are named, no two running jobs have the same, unless one was suspended."
        AsRequested: "That is the number of nodes, the required and none of the excluded ones, nodes of \
            its partition, and just its CPUs, memory and GRES on each. A job that asks for whole nodes, \
            or runs where they are given, gets every CPU, and may get all the memory and GRES. Tasks and a \
            job's GPUs may be divided in any way, and CPUs are rounded up to whole cores, for which the job is \
            charged unless the cluster goes by CPU. The nodes meet its \
            constraint and its wish for few switches. That they are the lightest is judged where its start is all \
            that happened, no other job waits, nothing is reserved, no limit is near, and it asks for no switches, \
            counts or one feature on all."
        Exclusive: "A job is exclusive by its request, its partition or the way that nodes are selected."
    }

    ResourceExcuse {
        LeavingJobCounted = "leaving-job-counted" [MatchesJobs]
        "A job that is completing or staging out counts as submitted or accruing, as it may be on its way \
         back to the queue."

        VictimKeepsCpus = "victim-keeps-cpus" [MatchesJobs, NodeState] quirk
        "A job that preemption may have suspended still counts on its CPUs."

        ResumeSharesCpus = "resume-shares-cpus" [MatchesJobs, Capacity, Exclusive, NodeState, Feasible] quirk
        "An administrator resumed a job, perhaps onto CPUs that were taken. For the rest of that run, a \
         node that it shares may count as few as one."

        PartitionQosSkipsAccrual = "partition-qos-skips-accrual" [MatchesJobs, UsageLimit] quirk
        "A partition's QOS need not count or limit the jobs that accrue age."

        LongCpuListCut = "long-cpu-list-cut" [AsRequested] quirk
        "A share of 32 CPUs or more, but not of all, names none, as the target cuts a long list short. Nothing then \
         shows that they are the job's own, or near its GPUs."

        LicensesGivenAtOnce = "licenses-given-at-once" [Capacity]
        "In the moment of the start, an administrator gave a job licenses, which need not be there."

        NodeDrainedAtOnce = "node-drained-at-once" [UsableNodes]
        "The node was drained or resumed in the moment of the start, which may have come while it was in \
         service."
    }
}
