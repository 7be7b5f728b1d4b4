//! The scopes and excuses of `limit.*`.

excuses! {
    scopes {
        UsageLimit: "For each measure, a limit for the group, one for a user and one for an account all bind at once. \
            Each is that of the partition's QOS, else the job's QOS, else the account and each above it. A limit for \
            a job is the first in that order. Usage may stand above a limit \
            that was lowered, and a requeue is no submission."
        PartitionLimit: "Its rules are on time, memory, accounts and QOS."
        Throttle: "Suspended tasks are not counted."
    }

    LimitExcuse {
        UpdatedPastLimit = "updated-past-limit" [UsageLimit]
        "An administrator has set the job's size, which overrides limits on CPUs and run minutes, or its time \
         limit, which overrides those on run minutes."

        UserLimitLifted = "user-limit-lifted" [UsageLimit] quirk
        "An account's limit for each user gives way to a QOS's limit for each account if it counts jobs, and to \
         one for the group if it counts CPUs or run minutes."

        LimitsChangedAtOnce = "limits-changed-at-once" [UsageLimit]
        "Limits were set or a job was updated in the same moment, and the job may have come first."

        AdmittedByOtherPartition = "admitted-by-other-partition" [UsageLimit]
        "The job has several partitions, and one that admits it is enough."

        OneOfSeveralQos = "one-of-several-qos" [UsageLimit, MatchesJobs]
        "A job of several QOS has not started. One that admits it is enough, and it need not count in the others."

        TypeNotAskedFor = "type-not-asked-for" [UsageLimit] quirk
        "The job asks for a GRES without a type, and the limit is on one type of it, or on billing that weighs one."

        UnboundJobCameLast = "unbound-job-came-last" [UsageLimit]
        "A job that the limit does not bind was added in the same moment, and may have come last."

        LimitIgnoresUsageFactor = "limit-ignores-usage-factor" [UsageLimit] quirk
        "A job is checked against a limit on run minutes without its own usage factor."

        UpdatedPastMaxTime = "updated-past-max-time" [PartitionLimit]
        "An administrator has set the job's limit, which overrides the partition's maximum time."

        MovedAtOnce = "moved-at-once" [PartitionLimit]
        "The job was given another partition, account or QOS in the moment of its start, which may have come first."

        PartitionChangedAtOnce = "partition-changed-at-once" [PartitionLimit, AsRequested]
        "The partition changed in the same moment, and the job may have come first."

        ResumedBeyondThrottle = "resumed-beyond-throttle" [Throttle]
        "An administrator resumed a job in the same moment, which may have taken the array past its \
         throttle."
    }
}
