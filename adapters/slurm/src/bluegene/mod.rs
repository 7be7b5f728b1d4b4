//! A build of Slurm that emulates a Blue Gene/Q. It has one slurmd, on a front end, and counts compute nodes.
//!
//! | Module | Job |
//! |---|---|
//! | `config` | the machine as lines of slurm.conf, and as bluegene.conf |
//! | `command` | what jobs and steps ask of blocks |
//! | `read` | blocks, and the blocks of jobs |

pub mod command;
pub mod config;
pub mod read;

use std::collections::BTreeSet;

use schedcheck_models::{BlueGeneLimits, Connection, Feature, Model, Site};

/// The name of the only slurmd.
pub const FRONT_END: &str = "front";

/// The plugin that only a build for a Q has.
pub const MARK: &str = "runjob_plugin.so";

pub const LIMITS: BlueGeneLimits = BlueGeneLimits {
    only: true,
    model: Some(Model::Q),
    instant: true,
    plain_lists: true,
    dynamic_errors: true,
};

/// There is no `Epilog`: one runs for the whole job, and its failure drains the front end and no midplane.
pub const FEATURES: &[Feature] = {
    use Feature::{
        Backfill, BlueGene, Cancel, Counters, Crash, Dependencies, Estimates, Hold, Licenses, NodeChoice,
        NodeState, Partitions, Preemption, Reconfigure, Requeue, Restart, UpdateLimit,
    };
    &[
        BlueGene,
        Cancel,
        Hold,
        Requeue,
        UpdateLimit,
        NodeState,
        Reconfigure,
        Restart,
        Crash,
        NodeChoice,
        Backfill,
        Licenses,
        Dependencies,
        Partitions,
        Preemption,
        Estimates,
        Counters,
    ]
};

const DIMENSIONS: usize = 4;

/// One letter for each dimension.
fn spell(connection: &[Connection]) -> String {
    let letter = |dimension| match Connection::along(connection, dimension) {
        Connection::Torus => "T",
        Connection::Mesh => "M",
    };
    (0..DIMENSIONS).map(letter).collect::<Vec<_>>().join(",")
}

/// Those that a block takes along one dimension, in order.
fn coordinates(site: &Site, dimension: usize) -> Vec<u8> {
    let points = site.midplanes.iter().filter_map(|&name| Model::Q.coordinates(name));
    Vec::from_iter(points.map(|point| point[dimension]).collect::<BTreeSet<u8>>())
}

/// A mesh with a gap may wrap round its ring or pass through the gap. Slurm is neither told which, nor shows it.
fn is_ambiguous(site: &Site) -> bool {
    (0..DIMENSIONS).any(|dimension| {
        Connection::along(&site.connection, dimension) == Connection::Mesh
            && coordinates(site, dimension).windows(2).any(|pair| pair[1] - pair[0] > 1)
    })
}
