//! Sockets, GPUs, features, weights, and the rules of partitions.

use schedcheck::site::{Imported, Scale};
use schedcheck_models::*;

use crate::{assert_no_canary, assert_valid, notes, try_parse};

const PARTITION: &str = "PartitionName=p Nodes=ALL";

#[track_caller]
fn read(text: &str, gres: &str) -> Imported {
    let imported = try_parse(&format!("GresTypes=gpu\n{text}"), gres, Scale::Small).unwrap();
    assert_valid(&imported);
    imported
}

#[test]
fn a_node_has_its_sockets_and_threads() {
    for (fields, expected) in [
        ("Sockets=2 CoresPerSocket=4 ThreadsPerCore=2", (16, 2, 2, 0)),
        ("CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2", (8, 2, 1, 0)),
        ("CPUs=2 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2", (2, 2, 1, 0)),
        ("Boards=2 SocketsPerBoard=2 CoresPerSocket=3", (12, 4, 1, 0)),
        ("CPUs=24 CoresPerSocket=4 ThreadsPerCore=2 CoreSpecCount=1", (24, 3, 2, 2)),
        ("CPUs=6", (6, 6, 1, 0)),
        ("CoresPerSocket=2 ThreadsPerCore=2 CpuSpecList=0-3", (4, 1, 2, 2)),
        ("Sockets=64 CoresPerSocket=64 ThreadsPerCore=2", (8192, 1, 1, 0)),
    ] {
        let own = &read(&format!("NodeName=c {fields}\n{PARTITION}"), "").site.cluster.nodes[0];
        assert_eq!((own.cpus, own.sockets, own.threads, own.specialized), expected, "{fields}");
    }
}

#[test]
fn nodes_with_threads_keep_their_unit_and_their_tasks_share_cores() {
    for (threads, options, played) in [
        (1, "CR_CPU", Some("CR_CPU_Memory")),
        (2, "CR_CPU", Some("CR_CPU_Memory")),
        (1, "CR_Core,CR_ONE_TASK_PER_CORE", Some("CR_Core_Memory,CR_ONE_TASK_PER_CORE")),
        (2, "CR_Core,CR_ONE_TASK_PER_CORE", None),
    ] {
        let text =
            format!("SelectTypeParameters={options}\nNodeName=c ThreadsPerCore={threads}\n{PARTITION}");
        let imported = read(&text, "");
        assert_eq!(imported.site.cluster.slurm.get("SelectTypeParameters").map(String::as_str), played);
        assert_eq!(notes(&imported).contains(options.rsplit(',').next().unwrap()), played.is_none());
        assert_eq!(imported.site.cluster.by_cpu, (threads, options) == (2, "CR_CPU"));
    }
}

#[test]
fn a_gpu_is_bound_to_the_socket_of_its_cores() {
    let gpu = |fields: &[&str]| Vec::from_iter(fields.iter().map(|own| format!("Name=gpu {own}"))).join("\n");
    let cases: [(_, _, &[u32], _); 9] = [
        ("gpu:3", gpu(&["File=/g[0-1] Cores=4-7", "File=/g2 CPUs=3,0-2"]), &[1, 1, 0], ""),
        ("gpu:2", gpu(&["Type=v File=/g0 Cores=0-3", "Type=a File=/g1 Cores=8-11"]), &[2, 0], ""),
        ("gpu:a:1", gpu(&["Type=a File=/g[0-1] Cores=4-7"]), &[1], ""),
        ("gpu:1", gpu(&["File=/g0 Cores=0-11"]), &[], ""),
        ("gpu:1", gpu(&["File=/g0 Cores=5"]), &[1], "a part of a socket"),
        ("gpu:1", gpu(&["File=/g0 Cores=0-7"]), &[], "several sockets"),
        ("gpu:1", gpu(&["File=/g0 Cores=8-15"]), &[], "a core that the node lacks"),
        ("gpu:2", gpu(&["File=/g0 Cores=0-3", "File=/g1"]), &[], "only some GPUs"),
        ("gpu:2(S:0)", "AutoDetect=nvml".into(), &[], "needs the hardware"),
    ];
    for (declared, gres, sockets, note) in cases {
        let node = format!("NodeName=c Sockets=3 CoresPerSocket=4 ThreadsPerCore=2 Gres={declared}");
        let imported = read(&format!("{node}\n{PARTITION}"), &gres);
        let notes = notes(&imported);
        assert_eq!(imported.site.cluster.nodes[0].gpu_sockets, sockets, "{gres}");
        assert!(notes.contains(note) && notes.contains("Cores") != note.is_empty(), "{gres}: {notes}");
    }
    for (gres, cause) in
        [("\nName=gpu Cores=7-0", "Cores must be a list"), ("Name=gpu\nCores=0", "the line has no Name")]
    {
        let error =
            try_parse(&format!("NodeName=c\n{PARTITION}"), gres, Scale::Small).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line 2 of gres.conf: {cause}")), "{error}");
    }
}

#[test]
fn features_and_weights_keep_kinds_apart() {
    let nodes = "NodeName=a[1-9] Features=ib,old\nNodeName=b[1-9] Features=old,ib,ib\n\
                 NodeName=canary[1-9] Features=ib,canary1,canary.test Weight=0\n\
                 NodeName=d[1-9] Features=ib,old Weight=INFINITE";
    let imported = read(&format!("{nodes}\n{PARTITION}"), "");
    let kind = |own: &NodeGroup| format!("{} {:?} {}", own.names, own.features, own.weight);
    let expected = [
        r#"n[01-04] ["ib", "old"] 1"#,
        r#"n[05-08] ["feature.1", "feature.2", "ib"] 0"#,
        r#"n[09-12] ["ib", "old"] 4294967294"#,
    ];
    assert_eq!(Vec::from_iter(imported.site.cluster.nodes.iter().map(kind)), expected);
    assert_no_canary(&format!("{imported:?}"));
}

#[test]
fn a_feature_for_each_rack_does_not_make_the_cluster_large() {
    let racks: String =
        (1..=300).map(|rack| format!("NodeName=r{rack}n[1-8] Features=rack{rack}\n")).collect();
    let text = format!("{racks}NodeName=big[1-2] CPUs=9\n{PARTITION}");
    let imported = read(&text, "");
    assert_eq!((imported.report.kinds, imported.report.kept_nodes), (301, 128));
    assert_eq!(imported.site.cluster.nodes.last().unwrap().cpus, 9);
    assert!(notes(&imported).contains("some combinations of node Features and Weight"));
    assert_eq!(try_parse(&text, "", "1".parse().unwrap()).unwrap().report.kept_nodes, 301);
}

fn partition(cluster: &str, fields: &str) -> (Partition, String) {
    let imported = read(&format!("{cluster}\nNodeName=c Gres=gpu:a100:1\n{PARTITION} {fields}"), "");
    (imported.site.cluster.partitions[0].clone(), notes(&imported))
}

#[test]
fn a_partition_inherits_its_rules_on_memory() {
    for (cluster, fields, expected) in [
        ("DefMemPerCPU=2 MaxMemPerNode=9", "", [0, 2, 9, 0]),
        ("DefMemPerCPU=2 MaxMemPerNode=9", "DefMemPerNode=3 MaxMemPerCPU=4", [3, 0, 0, 4]),
        ("DefMemPerCPU=2 MaxMemPerNode=9", "DefMemPerCPU=0 MaxMemPerNode=0", [0, 2, 9, 0]),
        ("MaxMemPerNode=9", "MaxMemPerNode=UNLIMITED", [0; 4]),
        ("PartitionName=DEFAULT DefMemPerNode=1k", "DefMemPerCPU=5", [1024, 0, 0, 0]),
        ("SelectTypeParameters=CR_Core\nDefMemPerCPU=2", "", [0; 4]),
    ] {
        let (own, _) = partition(cluster, fields);
        let rules = [own.default_memory, own.default_memory_per_cpu, own.max_memory, own.max_memory_per_cpu];
        assert_eq!(rules.map(|size| size.map_or(0, |size| size.0 >> 20)), expected, "{cluster} {fields}");
    }
}

#[test]
fn a_grace_time_counts_where_partitions_requeue_or_cancel() {
    for (plugin, mode, counts) in [
        ("partition_prio", "CANCEL", true),
        ("partition_prio", "SUSPEND,GANG", false),
        ("qos", "CANCEL", false),
    ] {
        let (own, notes) =
            partition(&format!("PreemptType=preempt/{plugin}\nPreemptMode={mode}"), "GraceTime=90");
        assert_eq!((own.grace_time, notes.contains("GraceTime")), (counts.then_some(Seconds(90)), !counts));
    }
}

#[test]
fn billing_weights_have_slurms_units() {
    for (weights, expected, is_noted) in [
        ("CPU=1.5,Mem=.25G,GRES/gpu=8,node=2", "cpus 1.5, nodes 2, memory 0.25, gpus 8", false),
        (
            "mem=0.5,gres/gpu:A100=2k,License/cad=3",
            "memory 512, gres/gpu:a100 0.001953125, license/cad 3",
            false,
        ),
        ("Mem=512T,GRES/gpu:h100=9", "memory 0.5", true),
        ("BB/canary=1", "cpus 0", true),
    ] {
        let (own, notes) = partition("Licenses=cad", &format!("TRESBillingWeights=\"{weights}\""));
        let read = Vec::from_iter(own.billing.iter().map(|(measure, weight)| format!("{measure} {weight}")));
        assert_eq!((&*read.join(", "), notes.contains("TRESBillingWeights")), (expected, is_noted));
    }
    let (_, notes) = partition("PriorityFlags=MAX_TRES", "TRESBillingWeights=cpu=1");
    assert!(notes.contains("the sum of its parts"), "{notes}");
    for weights in ["cpu=1,canary=2", "cpu=1,mem", "cpu=0,5", "cpu=1,mem=-1", "cpu=1,mem=1canary"] {
        let text = format!("NodeName=c\n{PARTITION} TRESBillingWeights={weights}");
        let error = try_parse(&text, "", Scale::Small).unwrap_err().to_string();
        assert!(
            error.starts_with("line 2: TRESBillingWeights") && error.ends_with("2 of the list"),
            "{error}"
        );
        assert_no_canary(&error);
    }
}

#[test]
fn who_may_use_a_partition_is_noted_unless_all_may() {
    let (_, notes) = partition("", "AllowAccounts=canary AllowQos=ALL");
    assert!(notes.contains("partition AllowAccounts: ") && !notes.contains("AllowQos"), "{notes}");
    assert_no_canary(&notes);
}

#[test]
fn a_case_may_use_only_what_the_site_has() {
    let rich = "AccountingStorageType=accounting_storage/slurmdbd\nPreemptType=preempt/qos\nPreemptMode=CANCEL\n\
                NodeName=c Gres=gpu:a100:1";
    for (text, is_unused) in [("MaxArraySize=0\nNodeName=c", true), (rich, false)] {
        let unused = read(&format!("{text}\n{PARTITION}"), "").site.unused;
        for feature in [Feature::Gpus, Feature::GraceTime, Feature::SeveralQos, Feature::ArrayDependencies] {
            assert_eq!(unused.contains(&feature), is_unused, "{feature}: {text}");
        }
    }
}
