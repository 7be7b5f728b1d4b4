//! `block.layout`: a static or overlap layout has its listed blocks, and a dynamic one has none that overlap.
//!
//! Which dynamic blocks are made, and when they are freed, is the scheduler's choice.

use std::collections::BTreeMap;

use super::subjects;
use crate::World;
use crate::catalog::{BlockExcuse, Id, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::machine::{Block, Footprint, Grid, Machine};
use schedcheck_models::{BlockState, Layout, Site, Subject};

#[derive(Default)]
pub(super) struct LayoutCheck {
    has_compared: bool,
}

impl LayoutCheck {
    pub fn check(&mut self, scene: &Scene, machine: &Machine, verdicts: &mut Verdicts) {
        let is_dynamic = machine.grid.config.layout == Layout::Dynamic;
        let mut is_reshaped = !std::mem::replace(&mut self.has_compared, true) || scene.rebuilt;
        for (name, before) in &machine.changed {
            let block = machine.blocks.get(name);
            let moved = before.as_ref().map(|view| &view.site) != block.map(|block| &block.view.site);
            let returned = before.as_ref().is_some_and(|view| view.state == BlockState::Term);
            is_reshaped |= moved;
            if let Some(block) = block.filter(|_| is_dynamic && (moved || returned)) {
                verdicts.check(
                    Id::BlockLayout,
                    &subjects(&block.view.site),
                    overlaps_none(scene.world, machine, block),
                );
            }
        }
        if is_reshaped && !is_dynamic {
            verdicts.check(Id::BlockLayout, &[Subject::Controller], has_listed_blocks(machine));
        }
    }
}

fn overlaps_none(world: &World, machine: &Machine, block: &Block) -> Verdict {
    let is_freed = |block: &Block| block.view.state == BlockState::Term;
    let Ok(own) = &block.footprint else { return Ok(()) };
    for (other, its) in machine.near(own).filter(|(other, _)| other.view.block != block.view.block) {
        require!(
            own.shared_midplane(its).is_none()
                || (is_freed(block) || is_freed(other))
                    && world.excuses_from(Id::BlockLayout, BlockExcuse::BeingFreed),
            Symptom::DynamicBlocksOverlap,
            ("{} is split or destroyed to make {}", other.view.site, block.view.site),
            "both are there"
        );
    }
    Ok(())
}

fn has_listed_blocks(machine: &Machine) -> Verdict {
    let grid: &Grid = &machine.grid;
    let whole = grid.whole_machine();
    let sites = grid.config.blocks.iter().chain([&whole]);
    let listed: Vec<(Footprint, &Site)> =
        sites.filter_map(|site| Some((grid.trace(site).ok()?, site))).collect();
    let mut missing: BTreeMap<_, _> = listed.iter().map(|(block, site)| (block.identity(), site)).collect();
    let layout = grid.config.layout;
    for block in machine.blocks.values() {
        let Ok(footprint) = &block.footprint else { continue };
        require!(
            missing.remove(&footprint.identity()).is_some(),
            Symptom::BlockIsNotListed,
            "the {layout} layout has each listed block once, and no other",
            ("it has {}", block.view.site)
        );
    }
    let Some(site) = missing.values().next() else { return Ok(()) };
    fail!(Symptom::ListedBlockIsMissing, "the {layout} layout has the block {site}", "it has not")
}
