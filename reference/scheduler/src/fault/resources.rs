//! The faults in what `docs/resources.md` describes.

/// Adds them to a table of the other faults.
macro_rules! with_resource_faults {
    ($($others:tt)*) => {
        faults! {
            $($others)*

            Resources: {
            CoresSplit = "cores-split", "alloc.as-requested",
                "A job gets single threads, and not whole cores.";
            WholeSocketsGiven = "whole-sockets-given", "alloc.as-requested",
                "A job's CPUs are rounded up to whole sockets.";
            SpareThreadsCharged = "spare-threads-charged", "alloc.as-requested",
                "In a cluster that goes by CPU, a job is charged for all threads of its cores.";
            SpareThreadsTakeMemory = "spare-threads-take-memory", "alloc.as-requested",
                "In a cluster that goes by CPU, memory for each CPU is given for all threads of a job's cores.";
            CpuIdsReused = "cpu-ids-reused", "alloc.capacity",
                "Each job gets the first CPUs of its node, whoever has them.";
            GpuIdsReused = "gpu-ids-reused", "alloc.capacity",
                "Each job gets the first GPUs of its type, whoever has them.";
            GpuIdsIgnoreType = "gpu-ids-ignore-type", "alloc.as-requested",
                "A job gets the first free GPUs of its node, whatever type it is counted for.";
            TasksPerNodeIgnored = "tasks-per-node-ignored", "alloc.as-requested",
                "With a number of tasks, the most on a node is overlooked.";
            OddTasksDropped = "odd-tasks-dropped", "alloc.as-requested",
                "The tasks that are left over from an even division get no CPUs.";
            TasksKeepToOneNode = "tasks-keep-to-one-node", "command.answer",
                "A job that leaves the number of nodes open is refused unless the fewest hold it.";
            TasksNeedIdleNodes = "tasks-need-idle-nodes", "plan.",
                "A job with a number of tasks overlooks the free CPUs of nodes that are in use.";
            MemoryPerCpuOnce = "memory-per-cpu-once", "alloc.as-requested",
                "Memory for each CPU is given once on a node.";
            MemoryPerGpuOnce = "memory-per-gpu-once", "alloc.as-requested",
                "Memory for each GPU is given once on a node.";
            JobGpusOnEachNode = "job-gpus-on-each-node", "alloc.as-requested",
                "Each node gives all that it can of a job's GPUs, whatever the others give.";
            GpusPerTaskOnce = "gpus-per-task-once", "alloc.as-requested",
                "GPUs for each task are given once on a node.";
            GpuTypeIgnored = "gpu-type-ignored", "alloc.as-requested",
                "GPUs for a job, a node or a task are of any type.";
            BindingIgnored = "binding-ignored", "alloc.as-requested",
                "A job that enforces binding gets CPUs on any socket.";
            AndReadAsOr = "and-read-as-or", "alloc.as-requested",
                "A node needs only one of the features that `&` joins.";
            OrTakesFirst = "or-takes-first", "command.answer",
                "Only the first alternative of `(a&b)|c` is tried.";
            SameFeatureMixed = "same-feature-mixed", "alloc.as-requested",
                "The nodes of a job that asks for `[a|b]` have some the one and some the other.";
            FeatureCountOneShort = "feature-count-one-short", "alloc.as-requested",
                "A counted feature is on one node too few.";
            HeaviestNodesFirst = "heaviest-nodes-first", "alloc.as-requested",
                "Nodes are taken in falling order of weight.";
            OneSwitchTooMany = "one-switch-too-many", "alloc.as-requested",
                "A job starts on one leaf switch more than it allows.";
            SwitchWaitNeverEnds = "switch-wait-never-ends", "plan.progress",
                "A job goes on waiting for fewer switches when its time for that is over.";
            ArrayAwaitsFirstTask = "array-awaits-first-task", "job.",
                "A dependency on an array looks only at its first task.";
            AfternotokNeedsAllFailed = "afternotok-needs-all-failed", "job.due",
                "An afternotok dependency on an array is met only if every task has failed.";
            OnlyFirstQosTried = "only-first-qos-tried", "plan.",
                "A job with several QOS waits although a later one would let it start.";
            RestartKeepsOneQos = "restart-keeps-one-qos", "state.",
                "A restart leaves a job with one of its several QOS.";
            DefaultMemoryIgnored = "default-memory-ignored", "alloc.as-requested",
                "A job that asks for no memory does not get its partition's default.";
            DefaultMemoryOverrides = "default-memory-overrides", "alloc.as-requested",
                "A partition's default memory replaces what a job asks for on a node.";
            MaxMemoryIgnored = "max-memory-ignored", "limit.partition",
                "A job starts with more memory than its partition allows on a node.";
            MaxMemoryPerCpuIgnored = "max-memory-per-cpu-ignored", "limit.partition",
                "A job starts with more memory for each CPU than its partition allows.";
            CpusNotRaisedForMemory = "cpus-not-raised-for-memory", "plan.progress",
                "A job with more memory for each CPU than its partition allows is accepted, and waits for ever.";
            AllowedAccountsIgnored = "allowed-accounts-ignored", "limit.partition",
                "A job starts in a partition that does not allow its account.";
            AllowedAccountExcludesChildren = "allowed-account-excludes-children", "plan.progress",
                "A partition that allows an account starts no job of those below it.";
            AllowedQosIgnored = "allowed-qos-ignored", "limit.partition",
                "A job starts in a partition that does not allow its QOS.";
            GraceTimeIgnored = "grace-time-ignored", "job.preemption",
                "A victim is stopped at once, although it has a grace time.";
            GraceTimeServedTwice = "grace-time-served-twice", "job.time-limit",
                "A victim runs on for twice its grace time.";
            ResourceLimitOmitsNewJob = "resource-limit-omits-new-job", "limit.usage",
                "A limit on nodes, memory, billing, GRES or licenses is checked without the job that starts.";
            TypedGpusUncounted = "typed-gpus-uncounted", "counter.matches-jobs",
                "GPUs that have a type do not count as GPUs.";
            SharedNodeCountedTwice = "shared-node-counted-twice", "counter.matches-jobs",
                "A node counts towards a limit once for each job on it.";
            PerJobLimitIgnored = "per-job-limit-ignored", "limit.usage",
                "The limits for one job are not enforced.";
            PerJobLimitExclusive = "per-job-limit-exclusive", "plan.progress",
                "A job that is exactly at a limit for one job waits.";
            ParentLimitIgnored = "parent-limit-ignored", "limit.usage",
                "A job is held only to the group limits of its own account.";
            LimitsNotInherited = "limits-not-inherited", "limit.usage",
                "An account does not inherit the limits for a user and a job.";
            ParentOmitsChildren = "parent-omits-children", "counter.matches-jobs",
                "An account's counters leave out the accounts below it.";
            }

            Accounting: {
            BillingByMebibyte = "billing-by-mebibyte", "accounting.jobs",
                "The billing weight of memory is applied to each mebibyte.";
            ChargeBillsCpus = "charge-bills-cpus", "accounting.associations",
                "An association is billed for CPUs, whatever the weights.";
            }
        }
    };
}
