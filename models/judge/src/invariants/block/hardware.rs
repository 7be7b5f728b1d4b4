//! `block.geometry`, `block.wiring` and `block.exclusive`: each block could be built, and could be so beside
//! the others.

use super::subjects;
use crate::World;
use crate::catalog::{BlockExcuse, BlockUse, Id, Symptom};
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::machine::{Block, Footprint, Grid, Machine};
use schedcheck_models::{BlockState, Site};

pub(super) fn check_alone(world: &World, machine: &Machine, block: &Block, verdicts: &mut Verdicts) {
    let site = &block.view.site;
    let before = machine.changed.get(&block.view.block);
    if before.is_none_or(|before| before.as_ref().is_some_and(|before| before.site == *site)) {
        return;
    }
    let legal = || match &block.footprint {
        Ok(_) => Ok(()),
        Err(illegal) => fail!(illegal.symptom.clone(), ("{}", illegal.rule), "there is a block {site}"),
    };
    verdicts.check(Id::BlockGeometry, &subjects(site), legal());
    let grid = &machine.grid;
    if let Ok(footprint) = &block.footprint
        && !footprint.cables.is_empty()
        && !grid.config.deny_passthrough.is_empty()
    {
        verdicts.check(Id::BlockWiring, &subjects(site), may_pass(world, grid, site, footprint));
    }
}

fn may_pass(world: &World, grid: &Grid, site: &Site, block: &Footprint) -> Verdict {
    let denied = grid.denied_passes(block).find(|&(_, dimension)| !is_split(world, grid, dimension));
    let Some((midplane, dimension)) = denied else { return Ok(()) };
    fail!(
        Symptom::DeniedPassThrough,
        ("no block passes through a midplane along {}", grid.axis(dimension)),
        ("{site} passes through {}", grid.names[midplane])
    )
}

fn is_split(world: &World, grid: &Grid, dimension: usize) -> bool {
    !grid.is_plain_ring(dimension) && world.excuses(BlockExcuse::SplitCables)
}

pub(super) fn check_sharing(world: &World, machine: &Machine, block: &Block, verdicts: &mut Verdicts) {
    let is_booted = |block: &Block| block.view.state != BlockState::Free;
    let has_job = |block: &Block| machine.tenants(block.view.block).next().is_some();
    let (Ok(own), true) = (&block.footprint, is_booted(block) || has_job(block)) else { return };
    let (grid, site) = (&machine.grid, &block.view.site);
    let (mut exclusive, mut wiring) = (Ok(()), Ok(()));
    let mut concerned = subjects(site);
    for (other, its) in machine.near(own).filter(|(other, _)| other.view.block != block.view.block) {
        if !is_booted(other) && !has_job(other) {
            continue;
        }
        let in_use = has_job(block) && has_job(other);
        let both = if in_use { BlockUse::InUse } else { BlockUse::Booted };
        let one_is_idle = !(in_use || is_booted(block) && is_booted(other));
        let excused = |id: Id, verdict: Verdict| {
            let is_excused =
                verdict.is_err() && one_is_idle && world.excuses_from(id, BlockExcuse::IdleBlockInTheWay);
            if is_excused { Ok(()) } else { verdict }
        };
        let pair = (site.as_ref(), other.view.site.as_ref());
        if own.shared_midplane(its).is_some() {
            exclusive = excused(Id::BlockExclusive, shares_no_node(grid, pair, (own, its), both));
        } else {
            wiring = excused(Id::BlockWiring, shares_no_cable(world, grid, pair, (own, its), both));
        }
        if exclusive.is_err() || wiring.is_err() {
            concerned.extend(subjects(pair.1));
            break;
        }
    }
    verdicts.check(Id::BlockExclusive, &concerned, exclusive);
    if !own.cables.is_empty() {
        verdicts.check(Id::BlockWiring, &concerned, wiring);
    }
}

type Pair<'a, T> = (&'a T, &'a T);

fn shares_no_node(grid: &Grid, (a, b): Pair<Site>, (own, its): Pair<Footprint>, both: BlockUse) -> Verdict {
    let Some(midplane) = own.shared_midplane(its) else { return Ok(()) };
    fail!(
        Symptom::BlocksShareNodes(both),
        "{a} and {b} are not {both} together",
        ("they are, and share compute and I/O nodes of {}", grid.names[midplane])
    )
}

fn shares_no_cable(
    world: &World,
    grid: &Grid,
    (a, b): Pair<Site>,
    (own, its): Pair<Footprint>,
    both: BlockUse,
) -> Verdict {
    let shared = own.shared_cables(its).find(|cable| !is_split(world, grid, cable.dimension));
    let Some(cable) = shared else { return Ok(()) };
    fail!(
        Symptom::BlocksShareACable,
        "{a} and {b} are not {both} together",
        (
            "they are, and share the cable from {} along {}",
            grid.names[cable.from],
            grid.axis(cable.dimension)
        )
    )
}
