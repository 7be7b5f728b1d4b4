//! The words that fill the gaps in a symptom's spelling.

use schedcheck_models::{Measure, Severity};

macro_rules! parts {
    ($(#[$meta:meta])* $kind:ident { $($variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $kind {
            $($variant),+
        }

        impl $kind {
            pub(super) const ALL: &[$kind] = &[$($kind::$variant),+];
        }

        impl std::fmt::Display for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(match self {
                    $($kind::$variant => $word),+
                })
            }
        }
    };
}

parts! {
    /// How a figure is off.
    Way {
        TooHigh = "too high",
        TooLow = "too low",
    }
}

parts! {
    /// What a counter counts.
    Counter {
        Cpus = "cpus",
        Memory = "memory",
        Gres = "gres",
        Licenses = "licenses",
        Jobs = "jobs",
        Submitted = "submitted",
        Accruing = "accruing",
        RunMinutes = "run-minutes",
        Nodes = "nodes",
        Billing = "billing",
    }
}

parts! {
    /// What a subject is.
    Thing {
        Job = "job",
        Node = "node",
        Partition = "partition",
        Reservation = "reservation",
    }
}

parts! {
    /// What is read back.
    Field {
        Cpus = "cpus",
        Memory = "memory",
        Gres = "gres",
        Licenses = "licenses",
        NodeCount = "node count",
        Tasks = "tasks",
        Gpus = "gpus",
        Binding = "binding",
        Constraint = "constraint",
        Switches = "switches",
        Exclusive = "exclusive",
        RequiredNodes = "required nodes",
        ExcludedNodes = "excluded nodes",
        TimeLimit = "time limit",
        MinimumTime = "minimum time",
        Deadline = "deadline",
        BeginTime = "begin time",
        Partitions = "partitions",
        User = "user",
        Account = "account",
        Qos = "qos",
        Reservation = "reservation",
        Nodes = "nodes",
        Start = "start",
        RestartCount = "restart count",
        BlockRequest = "block request",
        ComputeNodes = "compute nodes",
        Node = "node",
        Partition = "partition",
        PartitionNodes = "partition nodes",
        Tier = "tier",
        MaximumTime = "maximum time",
        PartitionState = "partition state",
        LicenseTotal = "license total",
        Limit = "limit",
        Owners = "owners",
        Flags = "flags",
        ReservationStart = "reservation start",
        ReservationEnd = "reservation end",
        Size = "size",
        Owner = "owner",
        Granularity = "granularity",
        TotalSpace = "total space",
        FreeSpace = "free space",
    }
}

parts! {
    /// What forbids a command.
    Flaw {
        UnknownJob = "an unknown job",
        UnknownNode = "an unknown node",
        UnknownPartition = "an unknown partition",
        UnknownReservation = "an unknown reservation",
        UnknownUser = "an unknown user",
        UnknownAccount = "an unknown account",
        UnknownQos = "an unknown qos",
        UnknownLicense = "an unknown license",
        ForeignAccount = "another user's account",
        ForeignReservation = "another user's reservation",
        DrainedPartition = "a drained partition",
        NameInUse = "a name in use",
    }
}

parts! {
    /// How a number lost its width.
    Loss {
        WrappedAt32Bits = "wrapped at 32 bits",
        WrappedAt16Bits = "wrapped at 16 bits",
        LostPrecision = "lost precision",
    }
}

parts! {
    /// Whose a buffer is. No job made an outside one.
    BufferKind {
        Job = "job buffer",
        Persistent = "persistent buffer",
        Outside = "outside buffer",
    }
}

parts! {
    /// Whose buffers are summed.
    SpaceOf {
        Pool = "pool",
        User = "user",
    }
}

parts! {
    /// When a stage began that must not have.
    Untimely {
        AfterTeardown = "after teardown",
        AfterTheRun = "after the run",
        BeforeStageIn = "before stage-in",
        WithoutStageOut = "without stage-out",
        DuringStageOut = "during stage-out",
    }
}

parts! {
    /// What a job does with a persistent buffer.
    Wish {
        Create = "create",
        Use = "use",
        Destroy = "destroy",
    }
}

parts! {
    /// What two blocks are at once.
    BlockUse {
        InUse = "in use",
        Booted = "booted",
    }
}

parts! {
    /// What a scenario expected.
    Expectation {
        StepSkipped = "step skipped",
        Reply = "reply",
        State = "state",
        Start = "start",
        LatestStart = "latest start",
        Reason = "reason",
        Books = "books",
        Nodes = "nodes",
        Limit = "limit",
        Partition = "partition",
        Buffer = "buffer",
        BufferSize = "buffer size",
        BufferStage = "buffer stage",
        Pool = "pool",
        Granularity = "granularity",
        TotalSpace = "total space",
        UsedSpace = "used space",
        FreeSpace = "free space",
        Blocks = "blocks",
        BlockCount = "block count",
        BlockSizes = "block sizes",
        BlockState = "block state",
        BlockError = "block error",
        ComputeNodes = "compute nodes",
        Configuring = "configuring",
    }
}

impl Way {
    pub(crate) fn of(is_too_high: bool) -> Way {
        if is_too_high { Way::TooHigh } else { Way::TooLow }
    }
}

impl From<Measure> for Counter {
    fn from(measure: Measure) -> Counter {
        match measure {
            Measure::Jobs => Counter::Jobs,
            Measure::Submitted => Counter::Submitted,
            Measure::Accruing => Counter::Accruing,
            Measure::Cpus => Counter::Cpus,
            Measure::RunMinutes => Counter::RunMinutes,
            Measure::Nodes => Counter::Nodes,
            Measure::Memory => Counter::Memory,
            Measure::Billing => Counter::Billing,
            Measure::Gres(_) => Counter::Gres,
            Measure::License(_) => Counter::Licenses,
        }
    }
}

impl Field {
    pub(super) fn severity(self) -> Severity {
        match self {
            Field::Start | Field::RestartCount => Severity::Display,
            Field::User | Field::Nodes | Field::Owner | Field::ComputeNodes => Severity::Work,
            _ => Severity::Policy,
        }
    }
}

impl Expectation {
    pub(super) fn severity(self) -> Severity {
        match self {
            Expectation::State | Expectation::Buffer | Expectation::Reply => Severity::Work,
            Expectation::Books => Severity::Books,
            Expectation::Reason => Severity::Display,
            _ => Severity::Policy,
        }
    }
}
