//! `block.as-requested` and `block.sub-block`: a job has a block of its own, or a box of its own in a shared
//! one, of the size and shape that it asked for.
//!
//! Which of the blocks or boxes that fit a job gets is the scheduler's choice.

use crate::catalog::{Id, Symptom};
use crate::invariants::reading::same_nodes;
use crate::invariants::scene::Scene;

use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::cpus_given;
use crate::world::machine::{Grid, Machine, Seat};
use crate::{Job, World};
use schedcheck_models::{Corners, Geometry, JobState, Roster, Site, Subject, Terms};

pub(super) fn check(scene: &Scene, machine: &Machine, asked: &Roster<Terms>, verdicts: &mut Verdicts) {
    let world = scene.world;
    for (job, changed) in scene.jobs().filter(|(job, _)| job.is(JobState::Pending)) {
        let is_new = changed.before.as_ref().is_none_or(|before| before.block != job.view.block);
        if let Some(trial) = job.view.block.as_ref().filter(|_| is_new)
            && let Ok(seat) = machine.seat(trial)
        {
            verdicts.check(
                Id::BlockAsRequested,
                &[job.subject()],
                serves(&machine.grid, job, &asked[job.id], &trial.site, &seat),
            );
        }
    }
    for (job, _) in scene.started() {
        let midplanes = job.view.nodes.names.iter().map(|&name| Subject::Node(name));
        let subjects: Vec<Subject> = [job.subject()].into_iter().chain(midplanes).collect();
        let (shown, seat) = (job.view.block.as_deref(), machine.seats.get(&job.id));
        if let Some((shown, seat)) = shown.zip(seat) {
            if let Some(corners) = &shown.sub_block {
                let verdict = is_legal_box(&machine.grid, job, corners, seat);
                let verdict = verdict.and_then(|()| shares_no_cnode(world, machine, job, seat));
                verdicts.check(Id::SubBlock, &subjects, verdict);
            }
            verdicts.check(Id::BlockExclusive, &subjects, has_block_alone(world, machine, job));
        }
        verdicts.check(Id::BlockAsRequested, &subjects, as_requested(machine, job, &asked[job.id]));
    }
}

/// The other jobs on a job's block.
fn neighbours<'a>(world: &'a World, machine: &'a Machine, job: &'a Job) -> impl Iterator<Item = &'a Job> {
    let block = job.view.block.as_ref().and_then(|block| block.name);
    let others = block.into_iter().flat_map(|block| machine.tenants(block)).filter(|&id| id != job.id);
    others.map(|id| &world.jobs[id])
}

fn has_block_alone(world: &World, machine: &Machine, job: &Job) -> Verdict {
    let shares = |job: &Job| job.view.block.as_ref().is_some_and(|block| block.sub_block.is_some());
    let Some(other) = neighbours(world, machine, job).find(|other| !shares(job) || !shares(other)) else {
        return Ok(());
    };
    fail!(
        Symptom::JobsShareABlock,
        "only sub-block jobs share a block",
        ("{} and {} do", job.name(), other.name())
    )
}

fn is_legal_box(grid: &Grid, job: &Job, corners: &Corners, seat: &Seat) -> Verdict {
    let (name, cnodes) = (job.name(), seat.sub_block.unwrap_or_default());
    require!(
        grid.config.sub_blocks,
        Symptom::SubBlocksAreOff,
        "{name} has a whole block",
        "it has {corners}"
    );
    require!(
        seat.block.midplanes.len() == 1,
        Symptom::SharedBlockIsTooLarge,
        "{name} shares a block of at most one midplane",
        ("it has {}", seat.block.midplanes.len())
    );
    require!(
        cnodes.count() > 0 && seat.block.cnodes.has(cnodes),
        Symptom::BoxOutsideItsBlock,
        "the box of {name} lies within its block",
        "it is {corners}"
    );
    require!(
        corners.sides().iter().all(|&(low, high)| high - low + 1 != 3),
        Symptom::BoxHasASideOfThree,
        "each side of the box of {name} is 1, 2 or 4",
        "it is {corners}"
    );
    Ok(())
}

fn shares_no_cnode(world: &World, machine: &Machine, job: &Job, seat: &Seat) -> Verdict {
    let meets = |other: &&Job| {
        let both = machine.seats.get(&other.id).and_then(|other| seat.beside(other));
        both.is_some_and(|(own, its)| own.meets(its))
    };
    let Some(other) = neighbours(world, machine, job).find(meets) else { return Ok(()) };
    let corners = |job: &Job| job.view.block.as_ref()?.sub_block.as_ref().map(Corners::to_string);
    fail!(
        Symptom::BoxesOverlap,
        ("{} and {} share no compute node", job.name(), other.name()),
        ("they have {} and {}", corners(job).unwrap_or_default(), corners(other).unwrap_or_default())
    )
}

fn as_requested(machine: &Machine, job: &Job, asked: &Terms) -> Verdict {
    let (name, view) = (job.name(), &job.view);
    let named = view.block.as_ref().and_then(|shown| Some((shown, machine.blocks.get(&shown.name?)?)));
    let Some((shown, block)) = named else {
        fail!(Symptom::JobHasNoBlock, "{name} runs on one of the blocks", "it names none of them");
    };
    let site = &block.view.site;
    let (Some(seat), Ok(footprint)) = (machine.seats.get(&job.id), &block.footprint) else {
        fail!(Symptom::JobOnAnIllegalBlock, "{name} runs on a legal block", ("it has {}", shown.site));
    };
    require!(
        seat.block == *footprint && same_nodes(&site.midplanes, &view.nodes.names),
        Symptom::JobAndBlockDisagree,
        "{name} has the midplanes of its block, {site}",
        ("it shows {} and runs on {}", shown.site, view.nodes.names)
    );
    serves(&machine.grid, job, asked, site, seat)?;
    let cpus = u128::from(seat.size()) * u128::from(machine.grid.config.model.cores());
    require!(
        view.shares.is_empty() || cpus_given(view) == cpus,
        Symptom::OtherCpus,
        "{name} is given the {cpus} CPUs of its compute nodes",
        ("it is given {}", cpus_given(view))
    );
    Ok(())
}

/// Whether a seat, given or planned, has the size and the shape that a job asks for.
fn serves(grid: &Grid, job: &Job, asked: &Terms, site: &Site, seat: &Seat) -> Verdict {
    let Some(asked) = &asked.block else { return Ok(()) };
    let (name, wanted, size) = (job.name(), grid.granted(asked), seat.size());
    require!(
        size == wanted,
        if size < wanted { Symptom::TooFewComputeNodes } else { Symptom::TooManyComputeNodes },
        ("{name} gets {wanted} compute nodes for the {} that it asks for", asked.cnodes),
        "it has {size} on {site}"
    );
    let Err(symptom) = grid.has_shape(&seat.block, asked) else { return Ok(()) };
    let lengths = Geometry(seat.block.lengths.clone());
    fail!(symptom.clone(), "{name} gets the {symptom} that it asks for", "it has {site}, which is {lengths}")
}
