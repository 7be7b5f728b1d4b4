//! The scopes and excuses of `counter.*`, `alloc.*`.

excuses! {
    scopes {
        MatchesJobs: "This sees an underflow that was clamped to zero. The target declares what suspended and completing jobs hold. A \
            health check holds what the job shows for it. A job that stages out may or may not accrue age. A completing job \
            may or may not count as submitted or accruing, as it may be on its way back to the queue, and a partition's QOS \
            need not count accruing jobs. Run minutes lie between zero and the whole limits of the jobs, as a scheduler \
            counts them down when it likes. Where an administrator resumed a job beside another, the two may share CPUs: for \
            the rest of that run, a node that it shares may count as few as one. The CPUs of a job that preemption has \
            suspended may stay counted. A QOS or account that is not shown counts zero of each measure that any other has shown."
        NoUnderflow: "It applies each time that a job gives its resources back."
        Capacity: "Specialized cores are not there for jobs. CPUs are not judged where an administrator resumed a job beside another. \
            Licenses are judged when a job starts, as an administrator may give a running job more than there are."
        AsRequested: "That is the number of nodes, the required and none of the excluded ones, nodes of its partition, and at least \
            its CPUs, memory and GRES on each. An exclusive job gets every CPU."
        UsableNodes: "A start in the very moment in which the node is drained or resumed is not judged, as it may have come first."
        Exclusive: "A job is exclusive by its request, its partition or the way that nodes are selected. An administrator may \
            resume a job beside it."
    }

    ResourceExcuse {
    }
}
