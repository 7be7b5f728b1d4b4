//! Generates a slurm.conf and a topology.conf from tables of regular expressions.

use proptest::prelude::*;
use proptest::string::string_regex;

/// How many files or lines in a hundred have these settings, and how they are spelled.
type Row = (u32, &'static str);

const WORDS: [(&str, &str); 8] = [
    ("SMALL", "([1-4]|[1-4]|[1-4]|0|0x[1-4]|0[1-4]|[+]2)"),
    ("COUNT", "([1-9]|8|16|24|32|48|0|0[12][0-7]|0[xX][1a-fA-F])"),
    ("LARGE", "([1-9][0-9]{0,4}|[1-9][kK]|0[1-7]{3}|0x[1-9a-f]{3}|0)"),
    (
        "TIME",
        "([1-9][0-9]{0,3}|0[1-9]|[1-9]:[0-9]{2}|[0-9]{1,2}:[0-9]{2}:[1-9]|[1-9]-[0-9]{1,2}(:[0-9]{2}){0,2})",
    ),
    ("ENDLESS", "(UNLIMITED|infinite|-1|0)"),
    ("FLAG", "(YES|no|True|false|1|0|up|DOWN)"),
    ("COST", r"([0-4]|0\.5|\.25|1\.0)"),
    ("AMOUNT", "([1-9]|010|0|[1-9][kMG](i?B)?)"),
];

const CLUSTER: &[Row] = &[
    (
        60,
        "SelectType=select/cons_tres(\nSelectTypeParameters=(CR_CPU|cr_core|CR_Socket)(_Memory)?(,CR_LLN)?(,CR_Pack_Nodes)?(,CR_CORE_DEFAULT_DIST_BLOCK)?)?|SelectType=select/linear(\nSelectTypeParameters=CR_Memory)?|SelectType=select/cons_tres\nSelectTypeParameters=CR_ONE_TASK_PER_CORE,CR_Core\nMaxNodeCount=(64|0x40)",
    ),
    (4, "SelectType=select/cons_res"),
    (50, "PriorityType=priority/(basic|multifactor|multifactor)"),
    (30, "PriorityWeightAge={LARGE}"),
    (30, "PriorityWeightFairshare={LARGE}"),
    (30, "PriorityWeightJobSize={LARGE}"),
    (30, "PriorityWeightQOS={LARGE}"),
    (30, "PriorityMaxAge=({TIME}|{TIME}|{ENDLESS})"),
    (30, "PriorityDecayHalfLife=({TIME}|{ENDLESS}\nPriorityUsageResetPeriod=DAILY)"),
    (20, "PriorityCalcPeriod={TIME}"),
    (30, "PriorityFavorSmall={FLAG}"),
    (
        30,
        "PriorityFlags=((CALCULATE_RUNNING|depth_oblivious|FAIR_TREE|NO_FAIR_TREE|MAX_TRES|MAX_TRES_GRES|SMALL_RELATIVE_TO_TIME|INCR_ONLY)[,;]){1,3}",
    ),
    (30, "FairShareDampeningFactor={COUNT}"),
    (
        40,
        "PreemptType=preempt/(partition_prio|qos)\nPreemptMode=(CANCEL|requeue|SUSPEND,GANG|gang,ON|REQUEUE,GANG|CANCEL,WITHIN)|PreemptType=preempt/none|PreemptMode=(OFF|GANG)",
    ),
    (4, "PreemptParameters=(youngest_first|strict_order|reorder_count=2)"),
    (40, "SchedulerType=sched/(backfill|builtin)"),
    (
        50,
        "SchedulerParameters=((bf_window|BF_resolution|bf_max_job_test|bf_max_job_start|bf_max_job_user|bf_max_job_array_resv)=({LARGE}|{TIME}|-2)[,,;]){1,3}",
    ),
    (3, "SchedulerParameters=max_job_bf=9(,bf_max_job_test=7)?"),
    (40, "EnforcePartLimits=({FLAG}|ALL|any)"),
    (40, "MaxArraySize=({LARGE}|5000000)"),
    (10, "MaxArraySize={LARGE}"),
    (50, "Licenses=((cad|cfd|CAD)([:=*:](0|[1-9]|010|40))?[,;]){1,3}"),
    (80, "GresTypes=(gpu,disk,link|gpu,disk|gpu|disk,GPU)"),
    (20, "AccountingStorageType=accounting_storage/none"),
    (25, "DefMemPerCPU={LARGE}"),
    (15, "DefMemPerNode={LARGE}"),
    (15, "MaxMemPerCPU={LARGE}"),
    (15, "MaxMemPerNode={LARGE}"),
    (40, "TopologyPlugin=topology/(tree|tree|tree|none)"),
    (20, "KillWait={COUNT}\nCompleteWait={SMALL}\nMinJobAge=(0|300|0x200)\nMaxJobCount=(500|10000)"),
    (20, "OverTimeLimit=({COUNT}|UNLIMITED)\nResvOverRun={COUNT}\nPreemptExemptTime={TIME}"),
    (20, "JobRequeue=[01]\nRequeueExit=1-9,18\nRequeueExitHold=3\nReturnToService=[012]"),
    (20, "DependencyParameters=(kill_invalid_depend|max_depend_depth=3)\nPriorityWeightPartition={LARGE}"),
    (8, "FastSchedule=(1|1|1|0|2)"),
];

const NODE: &[Row] = &[
    (35, "CPUs={COUNT}"),
    (20, "Procs={COUNT}"),
    (15, "Boards={SMALL}"),
    (25, "Sockets={SMALL}"),
    (15, "SocketsPerBoard={SMALL}"),
    (35, "CoresPerSocket={SMALL}"),
    (30, "ThreadsPerCore={SMALL}"),
    (15, "CoreSpecCount={SMALL}"),
    (12, "CPUSpecList=(0|1|0-1|1-2|0,3|2-5,4|40)"),
    (50, "RealMemory={LARGE}"),
    (10, "RealMemory={LARGE}"),
    (20, "MemSpecLimit={LARGE}"),
    (
        35,
        r#"Gres=(gpu(:[1-4])?|gpu:a100(:[1-4](\(S:0([-,]1)?\))?)?(,gpu:1g\.5gb:[1-7])?|disk:{AMOUNT}(,disk:{AMOUNT})?(,gpu:2)?|link:no_consume:4|"")"#,
    ),
    (20, "Feature=(red|blue|red,blue)"),
    (30, "Features=(red|blue|Red)"),
    (30, "Weight=({LARGE}|{SMALL})"),
    (10, "State=(UNKNOWN|idle|DOWN|DRAIN)"),
];

const NODE_SET: &[Row] = &[(60, "Feature=(red|blue)"), (50, r"Nodes=(c1|c\[3-5\]|c2,c4)")];

const PARTITION: &[Row] = &[
    (80, r#"Nodes=(ALL|all|c\[1-4\]|c5,c1|"c2 c3"|first|second,c1|first,second|"")"#),
    (30, "Default={FLAG}"),
    (15, "Priority={COUNT}"),
    (35, "PriorityTier=({COUNT}|{COUNT}|{COUNT}|INFINITE)"),
    (50, "MaxTime=({TIME}|{TIME}|{ENDLESS})"),
    (30, "State=(UP|down|DRAIN|Drained|INACTIVE)"),
    (25, "OverSubscribe=(NO|exclusive|EXCLUSIVE|YES|FORCE:2)"),
    (20, "Shared=(no|EXCLUSIVE|YES:3|FORCE)"),
    (1, "Exclusive=(NO|none|NODE|USER|TOPO)"),
    (1, "ExclusiveTopo={FLAG}"),
    (20, "PreemptMode=(OFF|cancel|REQUEUE)"),
    (15, "DefMemPerCPU={LARGE}"),
    (15, "DefMemPerNode={LARGE}"),
    (15, "MaxMemPerCPU={LARGE}"),
    (15, "MaxMemPerNode=({LARGE}|UNLIMITED)"),
    (10, "MaxNodes=(1|9|UNLIMITED)"),
    (30, "GraceTime={LARGE}"),
    (5, "AllowAccounts=(ALL|a,b)|DenyAccounts=a"),
    (5, "AllowQos=(ALL|normal,high)|DenyQos=low|QOS=normal"),
    (30, "TRESBillingWeights=(CPU={COST},)?(node={COST}k?,)?Mem={COST}(K|M|G|g|GB|T)?"),
];

const TOPOLOGY: &str = "(SwitchName=top Switches=(s1,s2|row,s2|row) LinkSpeed=9\n)?\
    SwitchName=s1 Nodes=(c1|c1,c5|c\\[1-2\\]|c2,c9)\nswitchname = s2 nodes=(c3|c\\[3-4\\])\nSwitchName=row Switches=s1\n";

const LINES: [(Row, &[Row]); 12] = [
    ((50, "NodeName=(DEFAULT|default)"), NODE),
    ((100, r"NodeName=c\[1-2\]"), NODE),
    ((30, "NodeName=DEFAULT"), NODE),
    ((100, "NodeName=c5"), NODE),
    ((100, "NodeName=c3,c4"), NODE),
    ((100, "NodeSet=first"), NODE_SET),
    ((100, "NodeSet=second"), NODE_SET),
    ((50, "PartitionName=(DEFAULT|Default)"), PARTITION),
    ((100, "PartitionName=a"), PARTITION),
    ((30, "PartitionName=DEFAULT"), PARTITION),
    ((70, "PartitionName=b"), PARTITION),
    ((50, "PartitionName=c"), PARTITION),
];

/// Last lines that some release refuses, or that stand at the edge of what it takes.
const DAMAGE: &[&str] = &[
    "NodeName=DEFAULT (CPUs|Sockets)=(1k|08|65536|-1|4x|0x|1.5)",
    "NodeName=DEFAULT RealMemory=(4G|4000M|1kk|-5|4,000)",
    "NodeName=(c1|ALL|first)",
    "NodeName=DEFAULT Gres=",
    "NodeName=c6 State=broken",
    "PartitionName=z Nodes=(c9|ALL,c1|first,first)",
    "PartitionName=z Nodes=c1 (MaxTime=(2h|1d|1:2:3:4|-5|1.5|1-2-3)|State=ok|Default=y|Shared=maybe|PreemptMode=kill)",
    "PartitionName=a Nodes=c1",
    "NodeSet=third (Nodes=(ALL|first|fourth)|Features=red)\nNodeSet=fourth Nodes=c2\nPartitionName=z Nodes=third",
    "SelectType=(cons_tres|select/CONS_TRES|select/serial|select/linear)",
    "SelectTypeParameters=(CR_Core,CR_Memory|CR_Memory|CR_LLN|CR_Cores|CR_Core|CR_CPU,CR_ONE_TASK_PER_CORE|CR_Core,LL_SHARED_GRES)",
    "PreemptMode=(SUSPEND|CANCEL|OFF|CANCEL,REQUEUE|CHECKPOINT|CANCEL,GANG,WITHIN|CANCEL,PRIORITY)",
    "PreemptType=(preempt/(qos|none|tier)|qos)",
    "(PriorityDecayHalfLife|PriorityCalcPeriod|PriorityMaxAge)=(0|UNLIMITED|7d)",
    "(PriorityType=multifactor|SchedulerType=(backfill|sched/wiki)|AccountingStorageType=none)",
    r#"Licenses=(cad:-1|cad:4k|cad:0x10|"cad:1, cfd:2"|cad:1:2)"#,
    "MaxArraySize=(10 EnforcePartLimits=ALL||1m|4294967296)",
    "MaxNodeCount=64",
    "EnforcePartLimits=some",
];

#[derive(Debug)]
pub struct File {
    pub text: String,
    pub topology: String,
    /// We may refuse it although Slurm starts.
    pub is_damaged: bool,
}

pub fn keys() -> impl Iterator<Item = &'static str> {
    let rows = LINES.iter().flat_map(|(head, rows)| rows.iter().chain([head])).chain(CLUSTER);
    let before_equals =
        rows.map(|&(_, pattern)| pattern).chain([TOPOLOGY]).flat_map(|pattern| pattern.rsplit('=').skip(1));
    before_equals.filter_map(|text| text.rsplit(|char: char| !char.is_ascii_alphabetic()).next())
}

fn text(pattern: &str) -> impl Strategy<Value = String> + use<> {
    let spell = |pattern: String, (word, spelled)| pattern.replace(&format!("{{{word}}}"), spelled);
    string_regex(&WORDS.into_iter().fold(pattern.into(), spell)).unwrap()
}

fn sometimes(percent: u32, text: impl Strategy<Value = String>) -> impl Strategy<Value = Option<String>> {
    (0..100_u32, text).prop_map(move |(dice, text)| (dice + percent >= 100).then_some(text))
}

/// Some of the rows, in any order, with the keys in any letter case.
fn settings(rows: &[Row]) -> impl Strategy<Value = Vec<String>> + use<> {
    let respell = |(setting, style): (String, u8)| {
        let (key, value) = setting.split_once('=').unwrap();
        match style {
            7 => format!("{}={value}", key.to_lowercase()),
            8 => format!("{} = {value}", key.to_uppercase()),
            _ => setting,
        }
    };
    let row = |&(percent, pattern): &Row| sometimes(percent, (text(pattern), 0..9_u8).prop_map(respell));
    Vec::from_iter(rows.iter().map(row)).prop_shuffle().prop_map(|rows| rows.into_iter().flatten().collect())
}

pub fn file() -> impl Strategy<Value = File> {
    let line = |((percent, head), rows)| {
        let parts = (text(head), text(r"( | |\t| \\\n  )"), settings(rows), text("( # a comment)?"));
        let join = |(head, gap, settings, end): (String, String, Vec<String>, String)| {
            [vec![head], settings].concat().join(&gap) + &end
        };
        sometimes(percent, parts.prop_map(join))
    };
    let damage = sometimes(20, text(&DAMAGE.join("|")));
    (settings(CLUSTER), Vec::from(LINES.map(line)), damage, text(TOPOLOGY)).prop_map(
        |(cluster, lines, damage, topology)| File {
            topology,
            is_damaged: damage.is_some(),
            text: cluster
                .into_iter()
                .chain(lines.into_iter().flatten())
                .chain(damage)
                .map(|line| line + "\n")
                .collect(),
        },
    )
}
