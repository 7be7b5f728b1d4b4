//! The scopes and excuses of `limit.*`.

excuses! {
    scopes {
        UsageLimit: "Only the limits that nothing overrides are judged: those of the partition's QOS, else the job's QOS, else the \
            account. Usage may stand above a limit that was lowered, and an administrator's update of a job overrides limits."
        Throttle: "Suspended tasks are not counted."
    }

    LimitExcuse {
        UpdatedPastMaxTime = "updated-past-max-time" [PartitionLimit]
        "An administrator has updated the job, which overrides the partition's maximum time."

        PartitionChangedAtOnce = "partition-changed-at-once" [PartitionLimit]
        "The partition changed in the same moment, and the job may have come first."

        ResumedBeyondThrottle = "resumed-beyond-throttle" [Throttle]
        "An administrator resumed a job in the same moment, which may have taken the array past its throttle."
    }
}
