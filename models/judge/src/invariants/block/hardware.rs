//! `block.geometry`, `block.wiring` and `block.exclusive`: each block could be built, and could be so beside
//! the others.
//!
//! Cables are judged only along plain rings, as the split cables of a P's X dimension allow more.

use super::subjects;
use crate::catalog::{BlockUse, Id, Symptom};
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::machine::{Block, Footprint, Grid, Machine};
use schedcheck_models::{BlockState, Site};

pub(super) fn check_alone(machine: &Machine, block: &Block, verdicts: &mut Verdicts) {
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
        verdicts.check(Id::BlockWiring, &subjects(site), may_pass(grid, site, footprint));
    }
}

fn may_pass(grid: &Grid, site: &Site, block: &Footprint) -> Verdict {
    let denied = grid.denied_passes(block).find(|&(_, dimension)| grid.is_plain_ring(dimension));
    let Some((midplane, dimension)) = denied else { return Ok(()) };
    fail!(
        Symptom::DeniedPassThrough,
        ("no block passes through a midplane along {}", grid.axis(dimension)),
        ("{site} passes through {}", grid.names[midplane])
    )
}

/// A job is given its block before the idle blocks in the way have been freed. So a block that only has a job
/// is compared with others that have one, and a booted block with others that are booted.
pub(super) fn check_sharing(machine: &Machine, block: &Block, verdicts: &mut Verdicts) {
    let is_booted = |block: &Block| block.view.state != BlockState::Free;
    let has_job = |block: &Block| machine.tenants(block.view.block).next().is_some();
    let (Ok(own), true) = (&block.footprint, is_booted(block) || has_job(block)) else { return };
    let (grid, site) = (&machine.grid, &block.view.site);
    let (mut exclusive, mut wiring) = (Ok(()), Ok(()));
    let mut concerned = subjects(site);
    for (other, its) in machine.near(own).filter(|(other, _)| other.view.block != block.view.block) {
        let both = match (has_job(block) && has_job(other), is_booted(block) && is_booted(other)) {
            (true, _) => BlockUse::InUse,
            (_, true) => BlockUse::Booted,
            _ => continue,
        };
        let pair = (site.as_ref(), other.view.site.as_ref());
        exclusive = shares_no_node(grid, pair, (own, its), both);
        if exclusive.is_ok() {
            wiring = shares_no_cable(grid, pair, (own, its), both);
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

fn shares_no_cable(grid: &Grid, (a, b): Pair<Site>, (own, its): Pair<Footprint>, both: BlockUse) -> Verdict {
    let shared = own.shared_cables(its).find(|cable| grid.is_plain_ring(cable.dimension));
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
