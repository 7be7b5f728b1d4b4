use std::fs;

use schedcheck::site::{self, Scale};
use tempfile::TempDir;

use crate::assert_no_canary;

/// `HERE` in a text is the folder's own path.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text.replace("HERE", folder.path().to_str().unwrap())).unwrap();
    }
    folder
}

/// How many nodes the site has.
fn load(include: &str, others: &[(&str, &str)]) -> Result<usize, String> {
    let main = format!("ClusterName=Lab\ninclude {include}\nPartitionName=p Nodes=ALL\n");
    let folder = folder(&[&[("etc/slurm.conf", main.as_str())], others].concat());
    let loaded = site::load(&folder.path().join("etc/slurm.conf"), Scale::All);
    loaded
        .map(|imported| imported.report.nodes)
        .map_err(|error| error.to_string())
        .inspect_err(|e| assert_no_canary(e))
}

const THREE: &str = "NodeName=c[1-3]";

#[test]
fn an_include_is_found_where_it_is_named_or_where_a_copy_would_be() {
    assert_eq!(load("parts/%c.conf", &[("etc/parts/lab.conf", THREE)]), Ok(3));
    assert_eq!(load("HERE/canary/nodes.conf", &[("canary/nodes.conf", THREE)]), Ok(3));
    assert_eq!(load("HERE/canary/nodes.conf", &[("etc/nodes.conf", THREE)]), Ok(3));
    assert_eq!(load("HERE/canary/slurm.conf", &[("canary/slurm.conf", THREE)]), Ok(3));
    let copies = [("etc/nodes.conf", "NodeName=c"), ("etc/conf.d/nodes.conf", THREE)];
    assert_eq!(load("HERE/canary/conf.d/nodes.conf", &copies), Ok(3));
}

#[test]
fn an_include_that_is_absent_ambiguous_or_endless_is_refused_by_its_line() {
    let cases: [(_, &[_], _); 5] = [
        ("HERE/canary/nodes.conf", &[], "line 2: the included file is not on this machine"),
        ("HERE", &[], "not on this machine"),
        ("HERE/canary/n.conf", &[("canary/n.conf", THREE), ("etc/n.conf", "NodeName=c")], "the two differ"),
        (
            "canary",
            &[("etc/canary", "\n\nInclude slurm.conf")],
            "line 3 of the file included at line 2: the includes form",
        ),
        (
            "canary",
            &[("etc/canary", "canary:x:0:0")],
            "line 1 of the file included at line 2: expected Key=Value",
        ),
    ];
    for (include, others, words) in cases {
        let error = load(include, others).unwrap_err();
        assert!(error.contains("slurm.conf") && error.contains(words), "{error}");
    }
}

#[test]
fn includes_nest_eight_deep() {
    for (last, is_read) in [(8, true), (9, false)] {
        let includes = &mut |path: &str| match path.parse::<u32>().unwrap() {
            depth if depth == last => Ok(THREE.to_string()),
            depth => Ok(format!("Include {}", depth + 1)),
        };
        let read = site::parse("Include 1\nPartitionName=p Nodes=ALL", "", includes, Scale::All);
        assert_eq!(read.is_ok(), is_read, "{read:?}");
    }
}

#[test]
fn a_name_that_is_any_hosts_gets_a_stand_in() {
    let text = "Licenses=tool@canary7:1,canary7:2\nNodeName=c[1-4] NodeHostname=canary[1-4]\n\
                PartitionName=canary1 Nodes=ALL AllocNodes=canary[5-6]\nPartitionName=canary6 Nodes=ALL";
    let cluster = crate::try_parse(text, "", schedcheck::site::Scale::Small).unwrap().site.cluster;
    assert_eq!((cluster.partitions.len(), cluster.licenses.len()), (2, 2));
    assert_no_canary(&format!("{cluster:?}"));
}
