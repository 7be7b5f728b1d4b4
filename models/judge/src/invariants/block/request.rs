//! What a job asks of a Blue Gene reads back as a request for the same block.

use crate::catalog::{BlockExcuse, Field};
use crate::invariants::reading::Reading;
use crate::{Job, World};
use schedcheck_models::{BlockTerms, Connection, JobState, Terms};

pub(in crate::invariants) fn read(world: &World, job: &Job, asked: &Terms, reading: &mut Reading) {
    let (written, shown) = (&asked.block, &job.terms().block);
    let (Some(machine), Some(own), Some(its)) = (&world.machine, written, shown) else {
        return reading.same(Field::BlockRequest, written, shown);
    };
    let grid = &machine.grid;
    let is_rounded = its.cnodes != own.cnodes
        && its.cnodes == grid.granted(own)
        && world.excuses(BlockExcuse::RoundedSizeShown);
    reading.count(
        Field::ComputeNodes,
        own.cnodes.into(),
        if is_rounded { own.cnodes } else { its.cnodes }.into(),
    );
    // One midplane has no shape.
    if asked.nodes > 1 {
        let shape = |terms: &BlockTerms| {
            let wires =
                (0..grid.rings.len()).map(|dimension| Connection::along(&terms.connection, dimension));
            (terms.geometry.clone(), wires.collect::<Vec<_>>(), terms.no_rotate)
        };
        let has_had_a_block = !job.is(JobState::Pending) || job.view.restarts > 0;
        let (own, its) = (shape(own), shape(its));
        if own != its && !(has_had_a_block && world.excuses(BlockExcuse::ShapeOfBlockShown)) {
            reading.same(Field::BlockRequest, own, its);
        }
    }
}
