//! topology.conf.

use schedcheck::site::{self, Imported, Scale};
use schedcheck_models::Switch;

use crate::files::folder;
use crate::{assert_no_canary, assert_valid, notes};

const SITE: &str = "TopologyPlugin=topology/tree\nNodeName=c[01-40]\nPartitionName=p Nodes=ALL\n";
const TREE: &str = "# Parents may come first.
SwitchName=canary-top Switches=canary-row[1-2] LinkSpeed=400
SwitchName=canary-row1 Switches=canary[1-2]
SwitchName=canary-row2 Switches=canary[3-4]
SwitchName=canary1 Nodes=c[01-10]
SwitchName=canary2 Nodes=c[11-20]
SwitchName=canary3 \\
    Nodes=c[21-30]
SwitchName=canary4 Nodes=c[31-40]
";

fn load(files: &[(&str, &str)], scale: Scale) -> Result<Imported, String> {
    let folder = folder(&[&[("slurm.conf", SITE)], files].concat());
    let loaded = site::load(&folder.path().join("slurm.conf"), scale).map_err(|error| error.to_string());
    assert_no_canary(&format!("{loaded:?}"));
    loaded.inspect(assert_valid)
}

fn tree(imported: &Imported) -> String {
    let line = |own: &Switch| match &own.switches[..] {
        [] => format!("{} {}", own.name, own.nodes),
        below => format!("{} {below:?}", own.name).replace('"', ""),
    };
    Vec::from_iter(imported.site.cluster.switches.iter().map(line)).join("; ")
}

#[test]
fn the_kept_nodes_are_under_two_leaves_that_are_far_apart() {
    let imported = load(&[("topology.conf", TREE)], Scale::Small).unwrap();
    assert_eq!(tree(&imported), "s1 n[1-2]; s2 n[3-4]; s3 [s1]; s4 [s2]; s5 [s3, s4]");
    assert!(!notes(&imported).contains("Topology"));
    let whole = load(&[("topology.conf", TREE)], Scale::All).unwrap();
    assert!(tree(&whole).ends_with("s4 n[31-40]; s5 [s1, s2]; s6 [s3, s4]; s7 [s5, s6]"));
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let read = |text: &str| load(&[("topology.conf", text), ("canary.conf", TREE)], Scale::Small).unwrap();
    for text in [
        format!("\u{feff}{}", TREE.replace('\n', "\r\n").trim_end()),
        TREE.replace("SwitchName=", "\tswitchname = ").replace("Nodes", "NODES"),
        "Include canary.conf".into(),
    ] {
        assert_eq!(read(&text), read(TREE), "{text}");
    }
}

#[test]
fn what_is_no_tree_is_made_one_with_a_note() {
    let leaves = "SwitchName=a Nodes=c[01-20]\nSwitchName=b Nodes=c[21-40]";
    let spines = format!("{leaves}\nSwitchName=x Switches=a,b\nSwitchName=y Switches=a,b");
    for (text, expected, note) in [
        (&*spines, "s1 n[1-2]; s2 n[3-4]; s3 [s1, s2]", "a switch under several switches"),
        (leaves, "s1 n[1-2]; s2 n[3-4]", "without a common root"),
        ("SwitchName=a Nodes=c[01-40]\nSwitchName=b Nodes=c01", "s1 n[1-4]", "a node under several switches"),
        ("SwitchName=a Nodes=c[01-20]", "s1 n[1-2]", "nodes under no switch"),
        ("SwitchName=a Nodes=c[01-40],canary", "s1 n[1-4]", "only topology.conf has"),
        ("SwitchName=\"a Nodes=c01\"", "", "has no Nodes and no Switches"),
        ("", "", "no topology.conf beside slurm.conf has one"),
    ] {
        let imported = load(&[("topology.conf", text)], Scale::Small).unwrap();
        assert_eq!(tree(&imported), expected);
        assert!(notes(&imported).contains(note), "{text}: {}", notes(&imported));
    }
}

#[test]
fn another_topology_is_left_out_with_a_note() {
    let blocks = SITE.replace("tree", "block");
    let cases: [(&[_], _); 2] = [
        (&[("slurm.conf", &*blocks), ("topology.conf", "BlockName=b Nodes=c01")], "other than topology/tree"),
        (&[("topology.yaml", "- topology: canary")], "topology.yaml: "),
    ];
    for (files, note) in cases {
        let imported = load(files, Scale::Small).unwrap();
        assert!(notes(&imported).contains(note) && imported.site.cluster.switches.is_empty(), "{note}");
    }
}

#[test]
fn an_error_has_its_line_of_the_file() {
    for (text, cause) in [
        ("SwitchName=canary Switches=a,canary2", "no SwitchName line declares: number 2"),
        ("SwitchName=canary Switches=a,canary", "is above a cycle"),
        ("SwitchName=canary Switches=a Nodes=c02", "but not both"),
        ("SwitchName=a Nodes=c02", "repeats the name"),
        ("Nodes=canary", "Nodes must follow a SwitchName"),
        ("SwitchName=b Nodes=canary[1-", "Nodes is no list of names"),
    ] {
        let text = format!("SwitchName=a Nodes=c01\n{text}");
        let error = load(&[("topology.conf", &text)], Scale::Small).unwrap_err();
        assert!(error.contains("line 2 of topology.conf: ") && error.contains(cause), "{error}");
    }
}
