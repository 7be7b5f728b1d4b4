//! The scopes and excuses of `node.*`, `order.node-set`.

excuses! {
    scopes {
        NodeState: "Suspended jobs, health checks and specialized cores leave a node idle, though a job that preemption has \
            suspended may count as running, and so may one whose CPUs a health check holds. A node may be mixed \
            while a suspended job holds its memory or GRES."
        Service: "Whether a down node is drained as well is not judged. A scheduler may hear late of the end of a held epilog, so \
            a failure need not drain a node while the job is still there. Once any epilog of a job has been ended, a node \
            may drain in a later moment if the job is completing there, or leaves it without another `end_epilog`."
        NodeSet: "It applies to the nodes and shares of jobs, and to the nodes of partitions and reservations."
    }

    NodeExcuse {
    }
}
