//! What the judge cannot know of a subject that was given an opaque option. Each excuse is an aspect that the target
//! declares for that option.

excuses! {
    scopes {}

    OptionExcuse {
        Start = "option-on-start" [NoSlip, Kept, Feasible, Progress, Order, Priority, Earliest, Backfill, CutLimit, Victims, Preemption, BufferProgress, BufferKept]
        "An opaque option bears on when or where this job may start, or a job that competes with it."

        Stranded = "option-on-hold" [Transition]
        "An opaque option may leave this job no nodes to run on, so that it is held or fails while it waits."

        Size = "option-on-size" [ReadsBack, Width, Preserved, Refusal, AsRequested, Exclusive, UsageLimit, Due]
        "An opaque option bears on what this job asks for or gets."

        Sharing = "option-on-sharing" [Capacity, Exclusive, NodeState, MatchesJobs]
        "An opaque option bears on how a job shares this node."

        Life = "option-on-life" [Transition, TimeLimit, Eligible, ReadsBack, Width, Preserved, Refusal, PartitionLimit, Throttle, Due, Record]
        "An opaque option bears on this job's hold, time limit, requeue or end."

        Limits = "option-on-limits" [ReadsBack, Preserved, Refusal, UsageLimit, MatchesJobs, Due]
        "An opaque option bears on the limits or counters of this QOS or account."

        Reserved = "option-on-reservation" [Lifetime, ReservedNodes, Owners, ReadsBack, Preserved, Refusal, Transition, Due]
        "An opaque option bears on the times, nodes or owners of this reservation, of this job's, or of one that may \
         hold only a part of this job's node."

        Service = "option-on-service" [Service, UsableNodes, Preserved, Refusal]
        "An opaque option bears on whether this node is in service."

        Answer = "option-on-answer" [Answer]
        "An opaque option bears on this job, or on a place or limit that may decide whether a command is taken."

        Books = "option-on-books" [Records, Events, Closed, NodeQuery, Rollup, Associations]
        "An opaque option bears on this record, or on what is summed."
    }
}
