//! `reservation.*`: a reservation has the nodes and times that were asked for, and serves its owners alone.

mod asked;
mod owners;
mod sharing;
mod unasked;
mod upkeep;

use std::collections::BTreeMap;

use super::scene::Scene;
use super::verdicts::Verdicts;
use crate::catalog::{Id, ReservationExcuse};
use asked::{as_asked, may_be_over, nodes_as_asked};
use schedcheck_models::{Action, Name, Subject};
pub(super) use sharing::{first_meeting, may_share, overlaps};
use unasked::{is_gone, may_end, unchanged};
use upkeep::{Upkeep, needs_watching};

#[derive(Default)]
pub(super) struct ReservationChecks {
    upkeep: BTreeMap<Name, Upkeep>,
}

impl ReservationChecks {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        for (&name, before) in &scene.change.reservations {
            let done: Vec<&Action> =
                scene.accepted().filter(|action| action.reservation() == Some(name)).collect();
            let upkeep = self.upkeep.entry(name).or_default();
            if before.as_ref().map(|view| view.end) != world.reservation(name).map(|view| view.end) {
                upkeep.end_moved();
            }
            for action in &done {
                upkeep.follow(action, world.now);
            }
            let subjects = &[Subject::Reservation(name)];
            match (&done[..], before, world.reservation(name)) {
                _ if world.is_unsure(subjects[0]) => {}
                ([.., Action::DeleteReservation(_)], _, view) => {
                    verdicts.check(Id::Lifetime, subjects, is_gone(name, view, "it was deleted"));
                }
                ([], None, view) => {
                    verdicts.check(
                        scene.blame(Id::Lifetime),
                        subjects,
                        is_gone(name, view, "none was accepted"),
                    );
                }
                ([], Some(before), None) => {
                    verdicts.check(scene.blame(Id::Lifetime), subjects, may_end(scene, upkeep, before))
                }
                ([], Some(before), Some(view)) => unchanged(scene, upkeep, before, view, verdicts),
                ([action], before, Some(view)) => {
                    as_asked(scene, action, before.as_ref(), view).report(scene, Id::ReadsBack, verdicts);
                    let verdict = nodes_as_asked(scene, upkeep, action, (before.as_ref(), view));
                    if scene.actions.len() == 1 {
                        // Nodes that are asked for by count come from the first partition.
                        let first =
                            world.cluster.partitions.first().map(|first| Subject::Partition(first.name));
                        let tainted =
                            upkeep.by_count && first.is_some_and(|first| verdicts.tainted.contains(&first));
                        verdicts.check_unless(tainted, Id::ReservedNodes, subjects, verdict);
                    } else if verdict.is_err() {
                        world.excuses(ReservationExcuse::NodesChangedAgain);
                    }
                }
                ([action], before, None) => {
                    if let Some(verdict) = may_be_over(scene, upkeep, action, before.as_ref()) {
                        verdicts.check(Id::Lifetime, subjects, verdict);
                    }
                }
                _ => drop(world.excuses(ReservationExcuse::NamedTwice)),
            }
        }
        for name in scene.change.reservations.keys().filter(|&&name| world.reservation(name).is_none()) {
            self.upkeep.remove(name);
        }
        for view in world.reservations().filter(|view| needs_watching(view, world.now)) {
            if let Some(upkeep) = self.upkeep.get_mut(&view.reservation)
                && !world.is_unsure(Subject::Reservation(view.reservation))
            {
                upkeep.watch(scene, view, verdicts);
            }
        }
        for (job, _) in
            scene.started().filter(|(job, _)| job.reservation.is_some() || !world.reservations.is_empty())
        {
            owners::check(scene, job, verdicts);
        }
    }
}
