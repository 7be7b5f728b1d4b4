//! The scopes and excuses of `job.transition`, `job.not-lost`, `job.time-limit`, `job.eligible`,
//! `job.preemption`, `target.*`.

excuses! {
    scopes {
        Transition: "The causes are commands, the time limit, the deadline, preemption, and the loss of a node, block, partition or \
            reservation. The state in which a job ends, and its exit code, match the cause. A job is completing on a node \
            for as long as its epilog is held there, and no longer. A job may be held within a resolution of when the back \
            end refuses its buffer \
            or fails its stage-in, when another user has had the persistent buffer that it creates or destroys, or when the \
            one that it uses has been destroyed. A \
            scheduler may hold a job that no nodes of one of its partitions could run, or that names a reservation, and may lift such a hold again."
        NotLost: "A job may vanish in the moment in which it is finished or cancelled, as a scheduler need not show ended jobs. \
            A crash may lose what happened in the time that the target declares."
        TimeLimit: "A job that is seen past its limit is ended within the resolution. Any end a year or more away counts as none. \
            A job in a reservation may be shown to end as early as that does. \
            Where preemption suspends or resumes a job during a jump of the clock, its end may be off by that jump."
        Eligible: "A dependency that was met once stays met, even if the other job is requeued."
        Preemption: "Which victims are picked is the scheduler's choice. No preemptor is sought in a moment that updates a partition, \
            as the tiers may have changed since. A victim resumes within two resolutions of having its nodes to itself."
        Alive: "It applies at every step. An adapter that fails or goes silent makes the run inconclusive instead."
    }

    JobExcuse {
    }
}
