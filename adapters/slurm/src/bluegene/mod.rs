//! A build of Slurm that emulates a Blue Gene/P or Q. It has one slurmd, on a front end, and counts compute nodes.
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

/// The plugin that only a build for that model has.
pub const MARKS: [(Model, &str); 2] = [(Model::Q, "runjob_plugin.so"), (Model::P, "libsched_if.so")];

pub fn limits(model: Model) -> BlueGeneLimits {
    BlueGeneLimits {
        only: true,
        model: Some(model),
        instant: true,
        plain_lists: true,
        dynamic_errors: true,
        one_row: model == Model::P,
    }
}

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

/// A Q has a letter for each dimension, and a P one for all.
fn spell(model: Model, connection: &[Connection]) -> String {
    let letter = |dimension| match Connection::along(connection, dimension) {
        Connection::Torus => "T",
        Connection::Mesh => "M",
    };
    (0..if model == Model::Q { model.axes().len() } else { 1 }).map(letter).collect::<Vec<_>>().join(",")
}

/// Those that a block takes along one dimension, in order.
fn coordinates(model: Model, site: &Site, dimension: usize) -> Vec<u8> {
    let points = site.midplanes.iter().filter_map(|&name| model.coordinates(name));
    Vec::from_iter(points.map(|point| point[dimension]).collect::<BTreeSet<u8>>())
}

/// A mesh with a gap may wrap round its ring or pass through the gap. Slurm is neither told which, nor shows it.
fn is_ambiguous(model: Model, site: &Site) -> bool {
    (0..model.axes().len()).any(|dimension| {
        Connection::along(&site.connection, dimension) == Connection::Mesh
            && coordinates(model, site, dimension).windows(2).any(|pair| pair[1] - pair[0] > 1)
    })
}
