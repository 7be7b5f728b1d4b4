//! `block.*`: Blue Gene blocks are legal, no two in use share hardware, and each job has the block it asked for.
//!
//! A block is judged when it or its jobs change, and only against the blocks on the midplanes that it touches.

mod admission;
mod expect;
mod hardware;
mod layout;
mod plan;
mod request;
mod seating;
mod state;
mod witness;

use std::collections::BTreeSet;

pub(super) use expect::check as expect;
pub(super) use plan::{fits_wherever, judge_trial};
pub(super) use request::read as read_request;
pub(super) use witness::Search;

use super::scene::Scene;

use super::verdicts::Verdicts;
use schedcheck_models::{Name, Roster, Site, Subject, Terms};

#[derive(Default)]
pub(super) struct BlockChecks {
    layout: layout::LayoutCheck,
    states: state::Boots,
}

impl BlockChecks {
    pub fn check(&mut self, scene: &Scene, asked: &Roster<Terms>, verdicts: &mut Verdicts) {
        let Some(machine) = scene.world.machine.as_deref() else { return };
        let mut concerned: BTreeSet<Name> = machine.changed.keys().copied().collect();
        concerned.extend(scene.jobs().filter_map(|(job, _)| job.view.block.as_ref()?.name));
        let blocks: Vec<_> = concerned.iter().filter_map(|name| machine.blocks.get(name)).collect();
        blocks.iter().for_each(|block| hardware::check_alone(scene.world, machine, block, verdicts));
        self.layout.check(scene, machine, verdicts);
        blocks.iter().for_each(|block| hardware::check_sharing(scene.world, machine, block, verdicts));
        admission::check(scene, verdicts);
        seating::check(scene, machine, asked, verdicts);
        self.states.check(scene, machine, &concerned, verdicts);
    }
}

/// Blocks have no names that last from one run to the next, so their midplanes stand for them.
fn subjects(site: &Site) -> Vec<Subject> {
    site.midplanes.iter().map(|&midplane| Subject::Node(midplane)).collect()
}
