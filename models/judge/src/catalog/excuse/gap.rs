//! What a cluster's own records do not tell. Only a history with gaps has these excuses.

excuses! {
    scopes {}

    Gap {
        NoLog = "gap-no-log" [NoSlip, Kept, Order, TimeLimit]
        "No log covers that time, and only the log shows a reservation, an outage, a restart or an update."

        NoSnapshots = "gap-no-snapshots" [Kept, Order, Capacity]
        "No snapshot of the queue covers that time, and only one shows why a job waited, at which priority, and \
         whether a job with an open record still ran."

        NoSite = "gap-no-site" [NoSlip, Kept, TimeLimit]
        "There is no slurm.conf, and only that has the partitions' tiers, backfill's settings and the overtime of a job."

        NoJobs = "gap-no-jobs" [Events]
        "Nothing shows that the events were collected after the node's return."

        BetweenSnapshots = "gap-between-snapshots" [NoSlip, Kept, Order]
        "The job was changed or held back between two snapshots, or one of them was taken within a pass."

        Request = "gap-in-request" [NoSlip, Kept, Order]
        "Licenses, an array's throttle or preemption may bear on the job, and the records do not say how."

        Change = "gap-in-change" [NoSlip, Kept]
        "The log tells of a change to a job, a partition or a reservation, and not of all that it changed."

        HoldUp = "gap-in-hold-up" [Kept]
        "No lower job kept the job's nodes, and an epilog, a prolog or a slow pass leaves no record."

        Suspension = "gap-in-suspension" [TimeLimit]
        "The job was or may have been suspended, and the records do not say for how long."

        Edge = "gap-at-the-edge" [Kept, Order, TimeLimit]
        "The records of jobs begin later or end earlier."

        Dates = "gap-in-dates" [NoSlip, Kept, Order, Capacity, TimeLimit, Records, Events]
        "The times differ by no more than the files' clocks may, or summer time began or ended."

        Return = "gap-in-return" [Events]
        "The log took the node out of service, and need not tell of its return."

        Sharing = "gap-in-sharing" [Possible]
        "Jobs or reservations may share CPUs, which the database counts for each."
    }
}
