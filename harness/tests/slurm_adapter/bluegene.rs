//! The Blue Gene/Q emulation, from the prefix `15.08.6-bgq` in the folder that `SCHEDCHECK_OLD_SLURM` names.

use std::env;
use std::path::Path;

use schedcheck::drive::{Setup, run};
use schedcheck::protocol::Remote;
use schedcheck::{Known, scenario};
use schedcheck_models::{Target, TargetError};
use schedcheck_reports::Status;

use crate::lab::{Lab, adapter};

fn emulation() -> Remote {
    let folder = env::var_os("SCHEDCHECK_OLD_SLURM").expect("SCHEDCHECK_OLD_SLURM is not set");
    Remote::new(move || {
        let mut command = adapter();
        command.arg(Path::new(&folder).join("15.08.6-bgq"));
        command
    })
}

#[test]
#[ignore = "needs Slurm's Blue Gene/Q emulation under SCHEDCHECK_OLD_SLURM; see docs/bluegene.md"]
fn every_block_invariant_applies_and_finds_only_what_is_known() {
    let known = Known::load(Path::new("slurm-15.08-bgq")).unwrap();
    let mut suite = scenario::gather(&["bluegene".into()]).unwrap();
    suite.extend(known.scenarios());
    let new_target = || Box::new(emulation()) as Box<dyn Target>;
    let report = run(&Setup { known, ..Setup::new(&new_target) }, &suite);
    assert_eq!(report.problems, Vec::<String>::new());
    // These expect what a known fault prevents, and a failed `expect` is never known.
    let failed = report.scenarios.iter().filter(|played| played.status == Status::Failed);
    let failed: Vec<_> = failed.map(|played| played.name.as_str()).collect();
    assert_eq!(failed, ["backfill-keeps-cables", "fragmented-midplane", "rounding"]);
    for invariant in &report.invariants {
        assert_ne!(invariant.status, Status::Failed, "{}", invariant.id);
    }

    let blocks = report.invariants.iter().filter(|invariant| invariant.id.starts_with("block."));
    let (applied, idle): (Vec<_>, Vec<_>) = blocks.partition(|invariant| invariant.applied > 0);
    assert_eq!((applied.len(), idle), (7, vec![]));
    for entry in report.known_entries.iter().filter(|entry| entry.invariant.starts_with("block.")) {
        assert!(entry.met_in.is_some(), "entry {} was not met", entry.entry);
    }
}

#[test]
#[ignore = "needs Slurm's Blue Gene/Q emulation under SCHEDCHECK_OLD_SLURM; see docs/bluegene.md"]
fn a_cluster_that_the_emulation_cannot_be_is_unsupported_with_the_reason() {
    let row = "nodes: [{names: 'bgq[0000x0003]', cpus: 8192}]";
    let listing = |blocks| format!("{row}, bluegene: {{model: q, layout: overlap, blocks: [{blocks}]}}");
    for (fields, reason) in [
        ("nodes: [{names: n1}]".into(), "no other cluster"),
        ("nodes: [{names: bgp000, cpus: 2048}], bluegene: {model: p}".into(), "no other cluster"),
        (
            "nodes: [{names: 'bgq[0000x0008]', cpus: 8192}], bluegene: {model: q}".into(),
            "8 midplanes in a row",
        ),
        (format!("{row}, bluegene: {{model: q, boot: 1m}}"), "boot at once"),
        (listing("{midplanes: bgq0000, part: 0-3}"), "to fill it"),
        (listing("{midplanes: 'bgq[0000,0003]', connection: mesh}"), "which corner"),
        (listing("{midplanes: 'bgq[0000x0003]', connection: mesh}"), "no torus"),
        (listing("") + ", partitions: [{name: p, nodes: bgq0000}]", "in no partition"),
    ] {
        match Lab::try_start(emulation(), &fields).err() {
            Some(TargetError::Unsupported(cause)) => assert!(cause.contains(reason), "{cause}"),
            other => panic!("{fields}: {other:?}"),
        }
    }
}

#[test]
#[ignore = "needs Slurm's Blue Gene/Q emulation under SCHEDCHECK_OLD_SLURM; see docs/bluegene.md"]
fn the_order_of_jobs_is_promised_only_with_backfill() {
    let promised_depth = |backfill: &str| {
        let fields =
            format!("nodes: [{{names: bgq0000, cpus: 8192}}], bluegene: {{model: q}}, backfill: {backfill}");
        Lab::try_start(emulation(), &fields).unwrap().promises.depth
    };
    assert_eq!(promised_depth("none"), Some(0));
    assert!(promised_depth("easy").is_none_or(|depth| depth > 1000));
}
