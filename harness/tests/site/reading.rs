use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use schedcheck::site::{Imported, Scale};
use schedcheck_models::*;
use schedcheck_reports::Treatment;

use crate::{GRES, SITE, assert_no_canary, assert_valid, try_parse};

const LEAST: &str = "NodeName=c[1-2]\nPartitionName=p Nodes=ALL\n";

fn parse(text: &str) -> Imported {
    try_parse(text, "", Scale::Small).unwrap()
}

fn with(settings: &str) -> Cluster {
    parse(&format!("{settings}\n{LEAST}")).site.cluster
}

fn noted(imported: &Imported, treatment: Treatment) -> Vec<&str> {
    let notes = imported.report.notes.iter().filter(|note| note.treatment == treatment);
    notes.flat_map(|note| &note.settings).map(String::as_str).collect()
}

fn nodes(cluster: &Cluster) -> Vec<String> {
    cluster.nodes.iter().map(|group| format!("{}: {}", group.names, group.capacity())).collect()
}

#[test]
fn a_site_keeps_its_shapes_order_and_overlaps_under_other_names() {
    let imported = try_parse(SITE, GRES, Scale::Small).unwrap();
    let (cluster, report) = (&imported.site.cluster, &imported.report);
    assert_eq!((report.nodes, report.kept_nodes, report.kinds), (204, 14, 5));
    let expected =
        ["n[11-14]: 4 CPUs, 8000M", "n[01-06]: 4 CPUs, 16000M", "n[07-10]: 4 CPUs, 8000M, gpu:a100:2"];
    assert_eq!(nodes(cluster), expected);
    let partition =
        |p: &Partition| format!("{} {:?} {} {:?} {}", p.name, p.nodes, p.tier, p.max_time, p.exclusive);
    let expected = [
        "batch None 1 Some(1d) false",
        r#"owners Some("n[01-02,07-10]") 5 None false"#,
        r#"partition.3 Some("n07") 1 Some(1d) true"#,
    ];
    assert_eq!(Vec::from_iter(cluster.partitions.iter().map(partition)), expected);
    assert_eq!(format!("{:?}", cluster.licenses), r#"{"license.3": 1, "matlab": 3, "solver": 2}"#);
    assert_eq!((cluster.window, cluster.resolution), (Some(Seconds::days(2)), Some(Seconds(120))));
    assert_eq!(cluster.preempt, Some(Preemption { by: PreemptBy::Partition, mode: PreemptMode::Requeue }));
    assert_eq!(cluster.slurm["SchedulerParameters"], "bf_max_job_test=500,bf_max_job_user=3");
    assert_eq!((&*report.origins[1].nodes, &*report.origins[1].place), ("n[01-06]", "line 16"));

    assert_eq!(noted(&imported, Treatment::Narrowed), ["bf_max_job_user=3", "bf_resolution=120"]);
    for setting in ["bf_interval", "bf_window_linear", "NodeName", "partition AllowGroups"] {
        assert!(noted(&imported, Treatment::Overridden).contains(&setting), "{setting}");
    }
    for setting in ["Epilog", "node NodeAddr", "line 7", "line 10"] {
        assert!(noted(&imported, Treatment::LeftOut).contains(&setting), "{setting}");
    }
    assert_no_canary(&format!("{imported:?}"));
}

#[test]
fn the_scale_sets_how_many_of_each_kind_stay() {
    let kept =
        |text: &str, scale: &str| try_parse(text, "", scale.parse().unwrap()).unwrap().report.kept_nodes;
    assert_eq!([kept(SITE, "1"), kept(SITE, "10"), kept(SITE, "all")], [5, 26, 204]);
    let many: String = (1..=50).map(|kind| format!("NodeName=k{kind}x[1-9] CPUs={kind}\n")).collect();
    assert_eq!(parse(&format!("{many}PartitionName=p Nodes=ALL")).report.kept_nodes, 100);
    assert!("0".parse::<Scale>().is_err());
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = parse(SITE);
    let shouted =
        SITE.replace("NodeName", "NODENAME").replace("DEFAULT", "default").replace("Sockets", "sockets");
    let variants = [
        SITE.replace('\n', "\r\n"),
        SITE.replace('\n', "\r"),
        SITE.replace('\n', " \t\n"),
        format!("\u{feff}{}", SITE.trim_end()),
        SITE.replace("RealMemory=", "RealMemory = ").replace("Nodes=ALL", "Nodes=\"all\""),
        shouted.replace("bf_window", "BF_WINDOW"),
        SITE.replace("OverSubscribe", "Shared").replace("Features", "Feature"),
    ];
    for text in variants {
        assert_eq!(parse(&text), clean, "{text}");
    }
}

#[test]
fn a_shape_follows_from_what_slurm_would_infer() {
    let cases = [
        ("", "1 CPUs, 1M"),
        ("Procs=6 RealMemory=2k MemSpecLimit=1024", "6 CPUs, 1G"),
        ("Boards=2 SocketsPerBoard=2 CoresPerSocket=4 ThreadsPerCore=2", "32 CPUs, 1M"),
        ("CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2", "8 CPUs, 1M"),
        ("CPUs=7 Sockets=2 CoresPerSocket=4", "8 CPUs, 1M"),
        ("CoresPerSocket=4 ThreadsPerCore=2 CoreSpecCount=1", "6 CPUs, 1M"),
        ("CPUs=8 CpuSpecList=0-1,7", "5 CPUs, 1M"),
        (
            "Gres=gpu:1g.5gb:7,nic,mps:100,bw:fs:no_consume:4G,disk:2K",
            "1 CPUs, 1M, disk:2048, gpu:1g_5gb:7, nic:1",
        ),
    ];
    for (fields, capacity) in cases {
        let imported =
            parse(&format!("GresTypes=gpu,nic,mps,bw,disk\nNodeName=c {fields}\nPartitionName=p Nodes=c"));
        assert_eq!(nodes(&imported.site.cluster), [format!("n1: {capacity}")], "{fields}");
    }
}

#[test]
fn policies_are_taken_in_old_and_new_spellings() {
    assert_eq!(with("SchedulerType=sched/builtin").backfill, Backfill::None);
    assert_eq!(with("SchedulerParameters=bf_interval=-1").backfill, Backfill::None);
    assert_eq!(with("SchedulerParameters=bf_window=99999").window, Some(Seconds::days(1)));
    assert_eq!(with("SelectType=select/linear").select, Select::WholeNode);
    assert_eq!(
        with("SelectTypeParameters=cr_cpu,cr_lln").slurm["SelectTypeParameters"],
        "CR_CPU_Memory,CR_LLN"
    );
    let options = with("SchedulerParameters=max_job_bf=9\nPreemptParameters=youngest_first").slurm;
    assert_eq!(options["SchedulerParameters"], "bf_max_job_test=9,preempt_youngest_first");
    let weighed = with("PriorityType=Priority/Multifactor PriorityWeightAge=5 PriorityMaxAge=2-0");
    assert_eq!(weighed.priority, Some(PriorityWeights { age: 5, ..PriorityWeights::default() }));
    assert_eq!(weighed.slurm["PriorityMaxAge"], "2880");
    assert_eq!(with("PriorityType=priority/basic PriorityWeightAge=5").priority, None);
    let suspends = Preemption { by: PreemptBy::Qos, mode: PreemptMode::Suspend };
    assert_eq!(with("PreemptType=preempt/qos PreemptMode=suspend,gang").preempt, Some(suspends));
    assert_eq!(with("PartitionName=old Nodes=c1 Priority=7").partitions[0].tier, 7);
}

#[test]
fn an_error_has_the_place_and_the_cause_and_quotes_nothing() {
    let cases = [
        ("canary secret", "line 1: expected Key=Value"),
        ("JobCompPass=\"canary#x\"", "line 1: a quote is never closed"),
        ("NodeName=canary[1-", "line 1: NodeName is no list of names"),
        ("NodeName=canary,canary", "declared twice: number 2 of the list"),
        ("NodeName=canary \\\n CPUs=canary", "line 2: CPUs must be a whole number"),
        ("NodeName=canary\n CPUs=4", "line 2: CPUs belongs to a node or a partition"),
        ("GresTypes=gpu\nNodeName=canary Gres=gpu:1,gpu:canary:1", "with and without a type"),
        ("PartitionName=q Nodes=c1,canary", "no NodeName or NodeSet line declares: number 2"),
        ("PartitionName=q Nodes=c1 MaxTime=canary", "MaxTime must be a time"),
        ("PartitionName=p Nodes=c1", "line 3: PartitionName repeats"),
        ("EnforcePartLimits=canary", "must be ALL, ANY or NO"),
        ("PartitionName=q Nodes=c1 Default=canary", "Default must be YES or NO"),
        ("SelectType=/canary/select", "SelectType must be"),
        ("SelectTypeParameters=CR_Core,canary", "an option that Slurm lacks: number 2"),
        ("Include /canary/%c.conf", "no ClusterName comes before it"),
        ("NodeName=canary[1-999][1-999][1-999]", "one list may have 500000"),
    ];
    for (text, words) in cases {
        let error = try_parse(&format!("{text}\n{LEAST}"), "", Scale::Small).unwrap_err().to_string();
        assert!(error.contains(words), "{text}: {error}");
        assert_no_canary(&error);
    }
    assert!(try_parse("", "", Scale::Small).unwrap_err().to_string().contains("no NodeName line"));
}

#[test]
fn a_short_text_cannot_ask_for_unbounded_work() {
    let lines =
        |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<Vec<_>>().join("\n");
    let long_default = format!("NodeName=DEFAULT Features={}\n", "f".repeat(1 << 20));
    let cases = [
        (lines(2_001, &|n| format!("PartitionName=q{n} Nodes=c1")), "more than 2000 lines"),
        (long_default + &lines(20, &|n| format!("NodeName=d{n}")), "over 16 MiB"),
        (
            format!(
                "GresTypes=g\nNodeName=d Gres={}",
                lines(33, &|n| format!("g:t{n}:1")).replace('\n', ",")
            ),
            "32 kinds",
        ),
    ];
    for (text, words) in cases {
        let error = try_parse(&format!("{text}\n{LEAST}"), "", Scale::Small).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(300) })]

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_valid_cluster(
        edits in prop::collection::vec((0..SITE.len() - 40, 0..4_usize, r#"[=,:\[\]"\\# \n09k*é-]?"#), 1..4),
    ) {
        let mut chars: Vec<char> = SITE.chars().collect();
        for (at, length, new) in edits {
            chars.splice(at..at + length, new.chars());
        }
        match try_parse(&String::from_iter(chars), GRES, Scale::Small) {
            Err(error) => assert_no_canary(&error.to_string()),
            Ok(imported) => assert_valid(&imported),
        }
    }
}
