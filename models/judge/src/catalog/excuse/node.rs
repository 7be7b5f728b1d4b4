//! The scopes and excuses of `node.*` and `order.node-set`.

excuses! {
    scopes {
        NodeState: "Suspended jobs, health checks and specialized cores leave a node idle."
        Service: "A node that is not down is silent for at most two resolutions."
        NodeSet: "It applies to the nodes and shares of jobs, and to the nodes of partitions and \
            reservations."
    }

    NodeExcuse {
        SilentNode = "silent-node" [NodeState]
        "The node does not answer, so the scheduler cannot know its state."

        MixedBySuspendedJob = "mixed-by-suspended-job" [NodeState] quirk
        "A node is mixed while a suspended job holds its memory or GRES."

        CheckHoldsCpus = "check-holds-cpus" [NodeState] quirk
        "The CPUs that a health check holds count as in use."

        BlockLargerThanRequest = "block-larger-than-request" [NodeState]
        "The target shows no shares, and a job's Blue Gene block may be larger than its request."

        DrainOfDownNode = "drain-of-down-node" [Service]
        "Whether a down node is drained as well matters to no job."

        FailureInDoubt = "failure-in-doubt" [Service]
        "An epilog or a last boot may have failed there. News of a held epilog's end may come in any \
         moment until the job has left the node, and a command of the same moment may have come before or \
         after it."

        FailureUnseen = "failure-unseen" [Service]
        "A run with a failing epilog may have begun and ended within one moment, on any node."

        DeclaredDownNodesReturn = "declared-down-nodes-return" [Service]
        "The target declares that a down node may return to service unasked, at any time."
    }
}
