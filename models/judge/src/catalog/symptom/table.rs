//! Every symptom: the invariants that report it, its spelling in stored files, and its severity.
//!
//! A symptom is ranked by the worst that it usually means. One of no invariant is that of a failed `expect`.

use schedcheck_models::Severity::{Books, Display, Policy, Work};
use schedcheck_models::{After, Column, JobState, NodeState, Severity, Stage, StageEnd, ToolFailure, Verb};

use super::parts::{
    BlockUse, BufferKind, Counter, Expectation, Field, Flaw, Loss, SpaceOf, Thing, Untimely, Way, Wish,
};
use crate::catalog::invariant::Id;

symptoms! {
    [NoSlip] {
        ExpectedStartVanished = "expected start vanished", Policy;
        ExpectedStartSlipped = "expected start slipped", Policy;
    }
    [Kept] {
        StillWaiting = "still waiting", Policy;
        PassedWithinACoarsePlan = "passed within a coarse plan", Policy;
    }
    [Feasible] {
        DueButDoesNotStart = "due but does not start", Display;
        TooFewNodesPlanned = "too few nodes planned", Display;
        PlannedNodeIsOutOfService = "planned node is out of service", Display;
        PlannedNodeIsNotFreeByThen = "planned node is not free by then", Display;
        PlannedNodeIsKeptForAnother = "planned node is kept for another", Display;
        PlannedBlockIsIllegal = "planned block is illegal", Display;
        PlannedBlockAndNodesDisagree = "planned block and nodes disagree", Display;
        PlannedBlockIsInError = "planned block is in error", Display;
    }
    [Feasible, SubBlock, BlockWiring] {
        PlannedBlockIsNotFreeByThen = "planned block is not free by then", Display;
    }
    [Progress] {
        WaitsBesideFreeNodes = "waits beside free nodes", Work;
        EmptiedClusterRefuses = "emptied cluster refuses", Work;
    }
    [Order] {
        LowerJobTookItsPlace = "a lower job took its place", Policy;
        PassedWithoutBackfill = "passed without backfill", Policy;
    }
    [Priority] {
        PrioritiesOutOfOrder = "priorities out of order", Policy;
    }
    [Earliest] {
        NoExpectedStart = "no expected start", Policy;
        ExpectedLaterThanNeeded = "expected later than needed", Policy;
    }
    [Backfill] {
        NotBackfilled = "not backfilled", Policy;
    }
    [CutLimit] {
        CutWithoutACause = "limit cut without a cause", Work;
        CutTooFar = "limit cut too far", Work;
        CutToItsMinimum = "limit cut to its minimum without need", Work;
        CutWhileWaiting = "limit cut while it waits", Work;
    }
    [Victims] {
        PreemptedForNothing = "preempted for no job that can start", Work;
        VictimNotNeeded = "victim not needed", Work;
        PreemptorDidNotStart = "preemptor did not start", Work;
        WaitsBesideItsVictims = "waits beside jobs that it may preempt", Policy;
    }
    [MatchesJobs] {
        CounterOff(counter: Counter, way: Way) = "{counter} {way}", Policy;
    }
    [NoUnderflow] {
        CounterWrapped(counter: Counter) = "{counter} wrapped", Policy;
    }
    [Capacity] {
        CpusOvercommitted = "cpus", Policy;
        MemoryOvercommitted = "memory", Policy;
        GresOvercommitted = "gres", Policy;
        LicensesOvercommitted = "licenses", Policy;
        CpuGivenTwice = "cpu given twice", Policy;
        GpuGivenTwice = "gpu given twice", Policy;
    }
    [AsRequested] {
        OtherNodeCount = "node count", Policy;
        RequiredNodeMissing = "required node missing", Policy;
        ExcludedNodeGiven = "excluded node given", Policy;
        SeveralPartitions = "several partitions", Policy;
        NodeOutsideThePartition = "node outside the partition", Policy;
        TooFewCpus = "too few cpus", Policy;
        TooLittleMemory = "too little memory", Policy;
        TooFewGres = "too few gres", Policy;
        TooManyCpus = "too many cpus", Policy;
        TooMuchMemory = "too much memory", Policy;
        TooManyGres = "too many gres", Policy;
        NotTheWholeNode = "not the whole node", Policy;
        PartOfACore = "part of a core", Policy;
        OtherCpusNamed = "other cpus named", Policy;
        OtherGpusNamed = "other gpus named", Policy;
        CpuFarFromItsGpus = "cpu far from its gpus", Policy;
        ConstraintNotMet = "constraint not met", Policy;
        TooManySwitches = "too many switches", Policy;
        HeavierNodeThanNeeded = "heavier node than needed", Policy;
    }
    [UsableNodes] {
        JobOnADownNode = "job on a down node", Work;
        StartOnADrainedNode = "start on a drained node", Work;
    }
    [Exclusive] {
        NodeShared = "node shared", Policy;
    }
    [Transition, Preserved] {
        Uncaused(was: JobState, state: JobState) = "{was} to {state} without a cause", Work;
        RequeuedWithoutACause = "requeued without a cause", Work;
        HeldWithoutACause = "held without a cause", Work;
        ReleasedWithoutACause = "released without a cause", Work;
        LeftBeforeItsEpilogEnded = "left before its epilog ended", Policy;
    }
    [Transition] {
        StuckCompleting = "stuck completing", Work;
        OutlivesItsPartition = "outlives its partition", Work;
        ExitCodeDiffers = "exit code differs", Books;
    }
    [Transition, BlockState] {
        NoEffect(verb: Verb) = "{verb} had no effect", Work;
    }
    [NotLost] {
        JobFromNowhere = "job from nowhere", Display;
        JobLost(state: JobState) = "{state} job lost", Work;
    }
    [TimeLimit] {
        RunsPastItsLimit = "runs past its limit", Policy;
        StartTimeIsWrong = "start time is wrong", Display;
        EndTooEarly = "end too early", Work;
        EndTooLate = "end too late", Policy;
    }
    [Eligible] {
        StartedWhileHeld = "started while held", Work;
        StartedBeforeItsBeginTime = "started before its begin time", Work;
        StartedTooLateForItsDeadline = "started too late for its deadline", Work;
        StartedBeforeDependency(after: After) = "started before {after} was met", Work;
    }
    [Due] {
        WaitsPastItsDeadline = "waits past its deadline", Policy;
        RunsPastItsReservation = "runs past its reservation", Policy;
        WaitsWithoutItsReservation = "waits without its reservation", Policy;
        DoesNotAccrue = "does not accrue age", Policy;
        AccruesWhileIneligible = "accrues age while not eligible", Policy;
    }
    [Record] {
        BeginTimeWithoutACause = "begin time without a cause", Policy;
        RequeueCountOff(way: Way) = "requeue count {way}", Display;
        LastStartDiffers = "start of its last run differs", Display;
        LastEndDiffers = "end of its last run differs", Display;
    }
    [Answer] {
        RefusedWithoutACause(verb: Verb) = "{verb} refused without a cause", if verb == Verb::Submit { Work } else { Policy };
        AcceptedWith(verb: Verb, flaw: Flaw) = "{verb} accepted with {flaw}", Policy;
    }
    [Preemption] {
        PreemptedWithoutAPreemptor = "preempted without a preemptor", Work;
        VictimNotResumed = "victim not resumed", Work;
        GraceTimeCutShort = "grace time cut short", Work;
    }
    [NodeState] {
        ShownAs(right: NodeState, shown: NodeState) = "{right} shown as {shown}", Display;
        CompletingNotShown = "completing not shown", Policy;
        CompletingWithoutAJob = "completing without a job", Policy;
    }
    [Service, Preserved] {
        NotDown = "not down", Policy;
        NotDrained = "not drained", Policy;
        DownWithoutACause = "down without a cause", Policy;
        DrainedWithoutACause = "drained without a cause", Policy;
    }
    [Service] {
        SilentWithoutACause = "silent without a cause", Policy;
    }
    [Refusal] {
        Changed(thing: Thing) = "{thing} changed", Policy;
    }
    [ReadsBack, Preserved, Refusal, Width, Lifetime, BufferTruth] {
        Differs(field: Field) = "{field} differs", field.severity();
    }
    [Width, Refusal] {
        Narrowed(field: Field, loss: Loss) = "{field} {loss}", field.severity();
    }
    [Width] {
        FigureWrapped(column: Column) = "{column} wrapped", Books;
    }
    [NodeSet] {
        UnknownNode(thing: Thing) = "{thing} names an unknown node", Policy;
        CountDisagrees(thing: Thing) = "{thing} count disagrees with names", Policy;
        IndexTwice(thing: Thing) = "{thing} has an index twice", Policy;
        IndicesDisagree(thing: Thing) = "{thing} indices disagree with names", Policy;
        SharesDisagree = "job shares disagree with names", Policy;
    }
    [UsageLimit] {
        TooMany(measure: Counter) = "too many {measure}", Policy;
        TooManyForAJob(measure: Counter) = "too many {measure} for a job", Policy;
    }
    [PartitionLimit] {
        AcceptedByADrainedPartition = "accepted by a drained partition", Policy;
        StartedInADownPartition = "started in a down partition", Work;
        StartedPastTheMaximumTime = "started past the maximum time", Policy;
        StartedPastTheMaximumMemory = "started past the maximum memory", Policy;
        StartedWithABarredAccount = "started with a barred account", Policy;
        StartedWithABarredQos = "started with a barred qos", Policy;
    }
    [Throttle] {
        TooManyTasks = "too many tasks", Policy;
    }
    [Owners] {
        UsedByAnotherUser = "used by another user", Policy;
        UsedOutsideItsTime = "used outside its time", Policy;
        JobOutsideItsReservation = "job outside its reservation", Policy;
        StartedWithoutItsReservation = "started without its reservation", Work;
        ReservedNodeGivenAway = "reserved node given away", Policy;
    }
    [ReservedNodes] {
        WrongNodeCount = "wrong node count", Policy;
        WrongNodes = "wrong nodes", Policy;
        DownNodeNotReplaced = "down node not replaced", Policy;
    }
    [ReservedNodes, Preserved] {
        MadeOverARunningJob = "made over a running job", Policy;
        NodeReservedTwice = "node reserved twice", Policy;
        NodeCountChanged = "node count changed", Policy;
        NodesChanged = "nodes changed", Policy;
    }
    [Lifetime, Preserved] {
        StillThere = "still there", Policy;
        EndedEarly = "ended early", Policy;
    }
    [Lifetime] {
        OutlivedItsEnd = "outlived its end", Policy;
        NotPurged = "not purged", Policy;
    }
    [Records] {
        RunawayJob = "runaway job", Books;
        RunawayJobThatHasNotRun = "runaway job that has not run", Books;
        NoStartTime = "no start time", Books;
        RunHasNoRecord = "run has no record", Books;
        RecordOfNoRun = "record of no run", Books;
        ClosedTooSoon = "closed too soon", Books;
        RecordEndsLate = "end too late", Books;
        RecordEndsEarly = "end too early", Books;
        NodesDiffer = "nodes differ", Books;
        CpusDiffer = "cpus differ", Books;
        BillingDiffers = "billing differs", Books;
        AssociationDiffers = "association differs", Books;
        StateDiffers = "state differs", Books;
    }
    [Events] {
        EventOfANodeInService = "event of a node in service", Books;
        OutageHasNoEvent = "outage has no event", Books;
        EventsOverlap = "events overlap", Books;
    }
    [Closed] {
        RecordChanged = "record changed", Books;
        RecordGone = "record gone", Books;
        EventChanged = "event changed", Books;
    }
    [Rollup, Associations] {
        FigureOff(column: Column, way: Way) = "{column} {way}", Books;
    }
    [Possible] {
        ColumnsExceedThePeriod = "columns exceed the period", Books;
        ColumnsLeaveTimeOut = "columns leave time out", Books;
        OvercommittedBesideIdle = "overcommitted beside idle", Books;
        MoreTimeThanIsPossible = "more time than is possible", Books;
    }
    [NodeQuery] {
        JobMissing = "job missing", Books;
        JobOfAnotherNode = "job of another node", Books;
        JobOfAnotherTime = "job of another time", Books;
    }
    [HealthCheck] {
        StuckCleaning = "stuck cleaning", Work;
        LeftBeforeItsCheckEnded = "left before its check ended", Policy;
        HoldsOtherResources = "holds other resources", Policy;
    }
    [BufferRounding] {
        OrderedForNoJob = "ordered for no job", Policy;
        OrderedForAnotherUser = "ordered for another user", Work;
        OrderedInAnotherPool = "ordered in another pool", Policy;
        OrderedTooSmall = "ordered too small", Work;
        OrderedTooLarge = "ordered too large", Policy;
    }
    [BufferTruth] {
        BufferNotShown(kind: BufferKind) = "{kind} not shown", Policy;
        BufferShownButGone(kind: BufferKind) = "{kind} shown but gone", Policy;
        KeepsOrderedSize(kind: BufferKind) = "{kind} keeps the size that was ordered", Policy;
        HasNoPool(kind: BufferKind) = "{kind} has no pool", Policy;
        InAnotherPool(kind: BufferKind) = "{kind} is in another pool", Policy;
        GranularityNeverHad = "granularity that the pool never had", Policy;
    }
    [BufferSums] {
        UseOff(sum: SpaceOf, way: Way) = "{sum} use {way}", Policy;
    }
    [BufferStages] {
        RunsWithoutBuffer = "job runs with its buffer missing", Work;
        RunsOnEmptyBuffer = "job runs with its buffer empty", Work;
        RunsDuringStage(stage: Stage) = "job runs with its buffer in {stage}", Work;
        RunsAfterStage(stage: Stage, end: StageEnd) = "job runs with its buffer after {stage} {end}", Work;
        RunsOnOldBuffer = "job runs on the buffer of its last run", Work;
        StageOutOfOrder(stage: Stage, when: Untimely) = "{stage} {when}", Work;
        SetupBeforeTeardown = "setup before teardown", Work;
    }
    [BufferLeak] {
        BufferLeftAfterSetup = "buffer left after setup", Work;
        BufferLeftAfter(stage: Stage, end: StageEnd) = "buffer left after {stage} {end}", Work;
    }
    [BufferPersistent] {
        DestroyedWithoutItsOwnersJob = "destroyed without its owner's job", Work;
        NotDestroyed = "not destroyed", Policy;
        NotCreated = "not created", Work;
        StartedWithoutIt = "started without it", Work;
    }
    [BufferProgress] {
        WaitsBesideFreeSpace = "waits beside free space", Work;
        WaitsForPersistent(wish: Wish) = "waits to {wish} a buffer beside free space", Work;
        WaitsAfterFailure(stage: Stage) = "waits beside free space after a failed {stage}", Work;
    }
    [BufferKept] {
        LowerJobTookItsSpace = "a lower job took its space", Policy;
    }
    [ToolAnswers] {
        ToolGivesNoAnswer(how: ToolFailure) = "{how}", Work;
        ToolCallFails = "a call fails", Work;
    }
    [ToolSizes] {
        ToolSizeTooSmall = "a buffer is smaller than ordered", Work;
        ToolSizeChanges = "a buffer's size changes", Policy;
        ToolLosesBuffer = "a buffer is not listed", Work;
        ToolChangesOwner = "a buffer has another owner", Work;
    }
    [ToolCapacity] {
        ToolFreeSpaceOff(way: Way) = "free space {way}", Policy;
        ToolPoolChanges = "a pool changes", Policy;
        ToolRefusesRoom = "a buffer is refused beside free space", Work;
    }
    [ToolTeardown] {
        ToolKeepsBuffer = "a buffer is left", Work;
        ToolKeepsSpace = "space is not given back", Work;
        ToolTeardownFails = "a teardown fails", Work;
        ToolTeardownNotRepeatable = "a teardown cannot be repeated", Work;
    }
    [BlockGeometry] {
        UnknownMidplanes = "unknown midplanes", Policy;
        Connections = "connections", Policy;
        NotABox = "not a box", Policy;
        CornerOutside = "corner outside", Policy;
        SmallBlockOnSeveralMidplanes = "small block on several midplanes", Policy;
        SmallBlockOutsideItsMidplane = "small block outside its midplane", Policy;
        SmallBlockOfNoLegalSize = "small block of no legal size", Policy;
        SmallBlockMisaligned = "small block misaligned", Policy;
    }
    [BlockExclusive] {
        BlocksShareNodes(both: BlockUse) = "blocks {both} share nodes", Work;
        JobsShareABlock = "jobs share a block", Work;
    }
    [BlockWiring] {
        DeniedPassThrough = "denied pass-through", Policy;
        BlocksShareACable = "blocks share a cable", Work;
    }
    [SubBlock] {
        SubBlocksAreOff = "sub-blocks are off", Policy;
        SharedBlockIsTooLarge = "shared block is too large", Policy;
        BoxOutsideItsBlock = "box outside its block", Policy;
        BoxHasASideOfThree = "box has a side of three", Policy;
        BoxesOverlap = "boxes overlap", Work;
    }
    [BlockAsRequested] {
        JobHasNoBlock = "job has no block", Policy;
        JobOnAnIllegalBlock = "job on an illegal block", Policy;
        JobAndBlockDisagree = "job and block disagree", Policy;
        OtherCpus = "cpus", Policy;
        TooFewComputeNodes = "too few compute nodes", Policy;
        TooManyComputeNodes = "too many compute nodes", Policy;
        OtherGeometry = "geometry", Policy;
        Rotated = "rotation", Policy;
        OtherConnection = "connection", Policy;
    }
    [BlockLayout] {
        DynamicBlocksOverlap = "dynamic blocks overlap", Policy;
        BlockIsNotListed = "block is not listed", Policy;
        ListedBlockIsMissing = "listed block is missing", Policy;
        BlockRefused = "block refused", Work;
        SmallBlockRefused = "small block refused", Work;
        GeometryThatMayRotateRefused = "geometry that may rotate refused", Work;
    }
    [BlockState, Preserved, Refusal] {
        BlockInErrorDestroyed = "block in error destroyed", Policy;
        BlockInUseDestroyed = "block in use destroyed", Work;
        ErrorNotShown = "error not shown", Policy;
        ErrorWithoutACause = "error without a cause", Policy;
        JobChangedItsBlock = "job changed its block", Work;
        BlockRebootedUnderItsJob = "block rebooted under its job", Work;
    }
    [BlockState] {
        FailedBootsDrainNothing = "failed boots drain nothing", Policy;
        BlockNeverBoots = "block never boots", Work;
        ReadyWithoutBooting = "ready without booting", Policy;
        JobOnABlockInError = "job on a block in error", Work;
        JobRunsBeforeItsBlockIsReady = "job runs before its block is ready", Work;
        ConfiguringOnAReadyBlock = "configuring on a ready block", Work;
    }
    [] {
        Unexpected(what: Expectation) = "{what}", what.severity();
    }
}
