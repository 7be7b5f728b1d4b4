//! The keys of slurm.conf, gres.conf and topology.conf, from release 15.08 to 26.05.
//!
//! A note names a key only from this list: any other word before a `=` could be part of a password.

use std::collections::HashMap;
use std::sync::LazyLock;

const KEYS: &str = "
    AccountingStorageBackupHost AccountingStorageEnforce AccountingStorageExternalHost AccountingStorageHost
    AccountingStorageLoc AccountingStorageParameters AccountingStoragePass AccountingStoragePort
    AccountingStorageTRES AccountingStorageType AccountingStorageUser AccountingStoreFlags
    AccountingStoreJobComment AcctGatherEnergyType AcctGatherFilesystemType AcctGatherInfinibandType
    AcctGatherInterconnectType AcctGatherNodeFreq AcctGatherProfileType AllocNodes AllowAccounts AllowGroups
    AllowQos AllowSpecResourcesUsage AllowUsers Alternate AuthAltParameters AuthAltTypes AuthInfo AuthType
    AutoDetect BackupAddr BackupController BatchStartTimeout BcastAddr BcastExclude BcastParameters Boards
    BurstBufferParameters BurstBufferType CacheGroups CertgenParameters CertgenType CertmgrParameters
    CertmgrType CheckpointType ChosLoc CliFilterParameters CliFilterPlugins ClusterName
    CommunicationParameters CompleteWait ControlAddr ControlMachine Cores CoreSpecCount CoreSpecPlugin
    CoresPerSocket Count CpuBind CpuFreqDef CpuFreqGovernors CPUs CPUSpecList CredType CryptoType
    DataParserParameters DebugFlags Default DefaultStorageHost DefaultStorageLoc DefaultStoragePass
    DefaultStoragePort DefaultStorageType DefaultStorageUser DefaultTime DefCpuPerGPU DefMemPerCPU
    DefMemPerGPU DefMemPerNode DenyAccounts DenyGroups DenyQos DenyUsers DependencyParameters
    DisableRootJobs DownNodes EioTimeout EnforcePartLimits Epilog EpilogMsgTime EpilogSlurmctld
    EpilogTimeout Exclusive ExclusiveTopo ExclusiveUser ExtSensorsFreq ExtSensorsType
    FairShareDampeningFactor FastSchedule Feature Features FederationParameters File Files FirstJobId Flags
    FrontendAddr FrontendName GetEnvTimeout GpuFreqDef GraceTime Gres GresConf GresTypes GroupUpdateForce
    GroupUpdateTime HashPlugin HealthCheckInterval HealthCheckNodeState HealthCheckProgram
    HealthCheckTimeout Hidden HttpParserType InactiveLimit InteractiveStepOptions JobAcctGatherFrequency
    JobAcctGatherParams JobAcctGatherType JobCheckpointDir JobCompHost JobCompLoc JobCompParams JobCompPass
    JobCompPassScript JobCompPort JobCompType JobCompUser JobContainerType JobCredentialPrivateKey
    JobCredentialPublicCertificate JobDefaults JobFileAppend JobRequeue JobSubmitPlugins KeepAliveTime
    KillOnBadExit KillWait LaunchParameters LaunchType Layouts LicenseParameters Licenses Link Links
    LinkSpeed LLN Location LogTimeFormat MailDomain MailProg MaxArraySize MaxBatchRequeue MaxCPUsPerNode
    MaxCPUsPerSocket MaxDBDMsgs MaxJobCount MaxJobId MaxMemPerCPU MaxMemPerNode MaxNodeCount MaxNodes
    MaxStepCount MaxTasksPerNode MaxTime MCSParameters MCSPlugin MemLimitEnforce MemSpecLimit MessageTimeout
    MetricsAuthUsers MetricsParameters MetricsType MinJobAge MinNodes MpiDefault MpiParams
    MsgAggregationParams MultipleFiles Name NamespaceType NodeAddr NodeFeaturesPlugins NodeHostname NodeName
    Nodes NodeSet OverSubscribe OverTimeLimit Parameters PartitionName PluginDir PlugStackConfig Port
    PowerAction PowerDownOnIdle PowerParameters PowerPlugin PreemptExemptTime PreemptMode PreemptParameters
    PreemptType PrEpParameters PrEpPlugins Priority PriorityCalcPeriod PriorityDecayHalfLife
    PriorityFavorSmall PriorityFlags PriorityJobFactor PriorityMaxAge PriorityParameters
    PrioritySiteFactorParameters PrioritySiteFactorPlugin PriorityTier PriorityType PriorityUsageResetPeriod
    PriorityWeightAge PriorityWeightAssoc PriorityWeightFairshare PriorityWeightJobSize
    PriorityWeightPartition PriorityWeightQOS PriorityWeightTRES PrivateData Procs ProctrackType Program
    Prolog PrologEpilogTimeout PrologFlags PrologSlurmctld PrologTimeout PropagatePrioProcess
    PropagateResourceLimits PropagateResourceLimitsExcept QOS RealMemory Reason RebootProgram ReconfigFlags
    ReqResv RequeueExit RequeueExitHold RestrictedCoresPerGPU ResumeFailProgram ResumeProgram ResumeRate
    ResumeTimeout ResvEpilog ResvOverRun ResvProlog ReturnToService RootOnly RoutePlugin
    SallocDefaultCommand SbcastParameters SchedulerAuth SchedulerParameters SchedulerPort
    SchedulerRootFilter SchedulerTimeSlice SchedulerType ScronParameters SelectType SelectTypeParameters
    Shared SlurmctldAddr SlurmctldDebug SlurmctldHost SlurmctldHttpAuthParameters SlurmctldLogFile
    SlurmctldParameters SlurmctldPidFile SlurmctldPlugstack SlurmctldPort SlurmctldPrimaryOffProg
    SlurmctldPrimaryOnProg SlurmctldSyslogDebug SlurmctldTimeout SlurmdDebug SlurmdHttpAuthParameters
    SlurmdLogFile SlurmdParameters SlurmdPidFile SlurmdPlugstack SlurmdPort SlurmdSpoolDir SlurmdSyslogDebug
    SlurmdTimeout SlurmdUser SlurmSchedLogFile SlurmSchedLogLevel SlurmUser Sockets SocketsPerBoard
    SrunEpilog SrunPortRange SrunProlog State StateSaveLocation SuspendExcNodes SuspendExcParts
    SuspendExcStates SuspendProgram SuspendRate SuspendTime SuspendTimeout Switches SwitchName
    SwitchParameters SwitchType TaskEpilog TaskPlugin TaskPluginParam TaskProlog TCPTimeout ThreadsPerCore
    TLSParameters TLSType TmpDisk TmpFS Topology TopologyParam TopologyPlugin TrackWCKey TreeWidth
    TRESBillingWeights TRESWeights Type UnkillableStepProgram UnkillableStepTimeout UrlParserType UsePAM
    VSizeFactor WaitTime Weight X11Parameters";

/// What Slurm demands of a value, even where a later one overrides it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    YesOrNo,
    Number { bits: u32 },
}

/// Every key whose value the reader takes.
const TAKEN: [(Kind, &str); 5] = [
    (
        Kind::Text,
        "AccountingStorageType CPUSpecList EnforcePartLimits Exclusive Feature Features Gres GresTypes Licenses
        MaxTime NodeName Nodes NodeSet OverSubscribe PartitionName PreemptMode PreemptParameters PreemptType
        PriorityCalcPeriod PriorityDecayHalfLife PriorityFlags PriorityMaxAge PriorityType SchedulerParameters
        SchedulerType SelectType SelectTypeParameters Shared State TopologyPlugin TRESBillingWeights
        CompleteWait DependencyParameters JobRequeue KillWait MaxJobCount MinJobAge
        OverTimeLimit PreemptExemptTime RequeueExit RequeueExitHold ResvOverRun ReturnToService
        Cores Count File Files MultipleFiles Name Type
        Switches SwitchName
        AllowAccounts AllowQos DenyAccounts DenyQos QOS",
    ),
    (Kind::YesOrNo, "Default ExclusiveTopo PriorityFavorSmall"),
    (
        Kind::Number { bits: 16 },
        "Boards CoreSpecCount CoresPerSocket CPUs FairShareDampeningFactor FastSchedule Priority PriorityTier
        Procs Sockets SocketsPerBoard ThreadsPerCore",
    ),
    (
        Kind::Number { bits: 32 },
        "GraceTime MaxArraySize MaxNodeCount MaxNodes PriorityWeightAge PriorityWeightFairshare
        PriorityWeightJobSize PriorityWeightPartition PriorityWeightQOS Weight",
    ),
    (Kind::Number { bits: 64 }, "DefMemPerCPU DefMemPerNode MaxMemPerCPU MaxMemPerNode MemSpecLimit RealMemory"),
];

fn taken() -> impl Iterator<Item = (&'static str, Kind)> {
    TAKEN.into_iter().flat_map(|(kind, keys)| keys.split_whitespace().map(move |key| (key, kind)))
}

/// For the test that has Slurm read each of them.
pub fn taken_keys() -> impl Iterator<Item = &'static str> {
    taken().map(|(key, _)| key)
}

/// None: the key is never taken.
pub fn kind(key: &str) -> Option<Kind> {
    static KINDS: LazyLock<HashMap<&str, Kind>> = LazyLock::new(|| taken().collect());
    KINDS.get(key).copied()
}

pub fn all() -> impl Iterator<Item = &'static str> {
    KEYS.split_whitespace()
}

/// The key's usual spelling, from one in any letter case.
pub fn known(key: &str) -> Option<&'static str> {
    static BY_LOWER_CASE: LazyLock<HashMap<String, &str>> =
        LazyLock::new(|| all().map(|key| (key.to_ascii_lowercase(), key)).collect());
    BY_LOWER_CASE.get(&key.to_ascii_lowercase()).copied()
}
