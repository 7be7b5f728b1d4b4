//! All readers of Slurm's output, without a cluster. The libFuzzer target calls them.

use schedcheck_models::{
    BlueGene, Books, Cluster, Features, Model, Name, NameMap, NodeGroup, Observation, Period, Seconds,
};

use super::accounting::output;
use super::bluegene::read::Blocks;
use super::datawarp::DataWarp;
use super::dialect::Dialect;
use super::names::Names;
use super::read::{Handles, Reader, Shaped, complaints};

/// As if the user `ann` had submitted the jobs `a` and `b`, the second with a shape, and `n2` had threads. A version
/// that ends in `-bgq` is of a Blue Gene/Q.
pub fn observation(version: &str, scontrol: &str, log: &str) -> Result<Observation, String> {
    let dialect = Dialect::of(version)?;
    let dialect = if version.ends_with("-bgq") { dialect.on_bluegene(Model::Q)? } else { dialect };
    let (names, known) = (&Names::default(), &Handles::default());
    let uids = &NameMap::from_iter([(Name::new("ann"), 2000)]);
    let accepted = &NameMap::from_iter([(Name::new("a"), 1), (Name::new("b"), 2)]);
    let held_checks = dialect.health_check.map(|_| [2].into());
    let shaped =
        &NameMap::from_iter([("b".into(), Shaped { features: Features::new(), has_gpus_per_node: true })]);
    let nodes = vec![NodeGroup { threads: 2, ..NodeGroup::new([Name::new("n2")].into_iter().collect()) }];
    let cluster = &Cluster { nodes, accounting: true, ..Cluster::default() };
    let reader =
        Reader { dialect, names, uids, accepted, known, shaped, cluster, held_checks, now: Seconds(60) };
    let datawarp = DataWarp::new(&Cluster::default(), names, uids, dialect.buffers);
    let (burst_buffer, rest) = datawarp.read(scontrol, names)?;
    let snapshot = match dialect.bluegene {
        Some(model) => Blocks::snapshot(&BlueGene::new(model), &reader, &rest)?,
        None => reader.snapshot(&rest)?,
    };
    let complaints = complaints(log, &snapshot, &|word| names.is_known(word));
    Ok(Observation { burst_buffer, complaints, ..snapshot.observation })
}

/// As if the first hour had been audited.
pub fn books(sacctmgr: &str, sacct: &str, sreport: &str, log: &str) -> Result<Books, String> {
    let names = &Names::default();
    Ok(Books {
        events: output::events(sacctmgr)?,
        jobs: output::records(sacct, names)?,
        rollups: output::rollups(&[Period::hour_of(Seconds::ZERO)], sreport, log, names)?,
        ..Books::default()
    })
}
