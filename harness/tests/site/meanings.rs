//! Files whose meaning is easily mistaken, or depends on the release.

use schedcheck::site::{self, Imported, Scale, SiteError, Texts};
use schedcheck_models::*;

use crate::{notes, try_parse};

const PARTITION: &str = "PartitionName=p Nodes=ALL Default=YES";
const NODE: &str = "NodeName=c1 CPUs=4 RealMemory=4000";

fn read_as(versions: &[&str], settings: &str) -> Result<Imported, SiteError> {
    let releases = Vec::from_iter(versions.iter().map(|version| version.parse().unwrap()));
    let text = format!("{settings}\n{NODE}\n{PARTITION}\n");
    let texts = Texts { slurm_conf: &text, ..Texts::default() };
    site::parse_for(&releases, &texts, &mut |_| Err("there is no such file".into()), Scale::All)
}

#[test]
fn nodes_have_what_slurm_gives_them() {
    let cases = [
        ("NodeName=c CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 Procs=8", "", "16 CPUs, 1M"),
        ("NodeName=DEFAULT CPUs=010\nNodeName=c Procs=4 RealMemory=0x10k", "", "8 CPUs, 16G"),
        (
            "NodeName=c Gres=gpu:a100:4(S:0,1),disk:800GB,tape:1",
            "",
            "1 CPUs, 1M, disk:800000000000, gpu:a100:4",
        ),
        ("NodeName=DEFAULT MemSpecLimit=4096\nNodeName=c RealMemory=4000", "", "1 CPUs, 4000M"),
        ("NodeName=DEFAULT MemSpecLimit=2048 CoreSpecCount=2\nNodeName=login", "", "1 CPUs, 1M"),
        ("NodeName=c CoresPerSocket=4 ThreadsPerCore=2 CpuSpecList=0,3", "", "4 CPUs, 1M"),
        ("FastSchedule=0\nNodeName=c CPUs=8", "", "8 CPUs, 8G"),
        (
            "NodeName=c[1-2] Gres=gpu:2,disk:1",
            "Name=gpu Type=a100 File=/dev/gpu[0-1]\nNodeName=c1 Name=disk Count=1",
            "1 CPUs, 1M, disk:1, gpu:a100:2",
        ),
        (
            "NodeName=c Gres=gpu:3,disk:2KB",
            "Name=gpu Type=a Files=/dev/gpu[0-1]\nName=gpu Type=b MultipleFiles=/dev/x[0-3]\nName=disk Type=ssd Count=2kb",
            "1 CPUs, 1M, disk:ssd:2000, gpu:a:2, gpu:b:1",
        ),
    ];
    for (nodes, gres, capacity) in cases {
        let imported =
            try_parse(&format!("GresTypes=gpu,disk\n{nodes}\n{PARTITION}"), gres, Scale::All).unwrap();
        let groups = imported.site.cluster.nodes.iter().map(|group| group.capacity().to_string());
        assert_eq!(Vec::from_iter(groups), [capacity], "{nodes}");
        assert_eq!(
            notes(&imported).contains("the file states none"),
            !nodes.contains("RealMemory"),
            "{nodes}"
        );
    }
}

#[test]
fn partitions_have_what_slurm_gives_them() {
    let read = |fields: &str| {
        let imported = try_parse(&format!("{NODE}\n{PARTITION} {fields}"), "", Scale::All);
        imported.unwrap().site.cluster.partitions.remove(0)
    };
    assert_eq!(read("MaxTime=0").max_time, Some(Seconds::ZERO));
    assert_eq!(read("Priority=3 PriorityTier=9").tier, 3);
    for (fields, exclusive) in [
        ("Exclusive=NODE", true),
        ("Exclusive=topo", true),
        ("Exclusive=USER", false),
        ("Exclusive=NO OverSubscribe=EXCLUSIVE", false),
        ("OverSubscribe=NO Shared=EXCLUSIVE", false),
    ] {
        assert_eq!(read(fields).exclusive, exclusive, "{fields}");
    }
}

#[test]
fn an_option_of_the_scheduler_is_the_digits_that_it_begins_with() {
    for (value, minutes) in
        [("010", 10), ("2-00:00:00", 2), ("2k", 2), ("0x10", 1440), ("-5", 1440), ("day", 1440)]
    {
        let imported = read_as(&[], &format!("SchedulerParameters=bf_continue;bf_window={value}")).unwrap();
        assert_eq!(imported.site.cluster.window, Some(Seconds::minutes(minutes)), "{value}");
        assert_eq!(notes(&imported).contains("bf_window: "), value != "010", "{value}");
    }
}

#[test]
fn a_file_is_read_as_the_release_reads_it() {
    let settings = "Licenses=cad=40\nPriorityWeightAge=5";
    for (versions, is_new) in [(&["23.02.8"][..], false), (&["23.11.0-0rc1"], true), (&[], true)] {
        let imported = read_as(versions, settings).unwrap();
        let cluster = &imported.site.cluster;
        assert_eq!((cluster.select == Select::Consumable, cluster.priority.is_some()), (is_new, is_new));
        assert_eq!(
            format!("{:?}", cluster.licenses),
            if is_new { r#"{"cad": 40}"# } else { r#"{"license.1": 1}"# }
        );
        assert_eq!(notes(&imported).contains("no target is a Slurm"), versions.is_empty());
    }
    assert_eq!(read_as(&["19.05"], "Licenses=cad*2").unwrap().site.cluster.licenses[&Name::new("cad")], 2);
}

#[test]
fn two_releases_must_make_one_cluster_of_a_file() {
    let both = ["22.05.8", "26.05.3"];
    let error = read_as(&both, "Licenses=cad*2").unwrap_err().to_string();
    assert!(
        error.contains("different clusters of this file, because of the default of SelectType. "),
        "{error}"
    );
    let notes = notes(&read_as(&both, "SelectType=select/cons_res").unwrap());
    assert!(notes.contains("SelectType at line 1: Slurm 26.05 does not start with this"), "{notes}");
    assert!(!notes.contains("Slurm 22.05 does not start"), "{notes}");
}

#[test]
fn a_site_of_dynamic_nodes_is_told_how_to_give_their_shapes() {
    let error = try_parse(&format!("MaxNodeCount=64\n{PARTITION}"), "", Scale::All).unwrap_err().to_string();
    assert!(error.contains("all nodes are dynamic") && error.contains("slurmd -C"), "{error}");
}

#[test]
fn what_only_some_releases_start_with_is_reported_for_the_others() {
    for (settings, refused_by) in [
        ("PartitionName=DEFAULT ExclusiveTopo=NO", [true, false]),
        ("PreemptParameters=youngest_first", [true, false]),
        ("AccountingStorageType=none", [true, false]),
        ("SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU,CR_ONE_TASK_PER_CORE", [true, true]),
    ] {
        let is_refused = |version| notes(&read_as(&[version], settings).unwrap()).contains("does not start");
        assert_eq!(["22.05", "25.11"].map(is_refused), refused_by, "{settings}");
    }
}
