//! `reservation.*`: a reservation has the nodes and times that were asked for, and serves its owners alone.
//!
//! One that several actions name in a moment is judged only if the last deletes it, as the states between
//! them are not shown.

mod asked;
mod owners;
mod unasked;
mod upkeep;

use std::collections::{BTreeMap, BTreeSet};

use super::scene::Scene;
use super::verdicts::Verdicts;
use crate::catalog::Id;
use crate::{Job, World};
use asked::{as_asked, may_be_over, nodes_as_asked};
use owners::respects_owners;
use schedcheck_models::ReservationFlag::{Maint, Overlap};
use schedcheck_models::{Action, Name, ReservationView, Seconds, Subject};
use unasked::{is_gone, may_end, unchanged};
use upkeep::Record;

fn may_share(view: &ReservationView) -> bool {
    view.flags.contains(&Maint) || view.flags.contains(&Overlap)
}

/// Whether the current or next occurrence overlaps these times by more than `slack`.
fn overlaps(view: &ReservationView, start: Seconds, end: Seconds, slack: Seconds) -> bool {
    view.start.max(start) + slack < view.end.min(end)
}

#[derive(Default)]
pub(super) struct Records {
    records: BTreeMap<Name, Record>,
}

impl Records {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        for (&name, before) in &scene.change.reservations {
            let done: Vec<&Action> =
                scene.accepted().filter(|action| action.reservation() == Some(name)).collect();
            let record = self.records.entry(name).or_default();
            if before.as_ref().map(|view| view.end) != world.reservation(name).map(|view| view.end) {
                record.end_moved();
            }
            for action in &done {
                record.follow(action, world.now);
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
                    verdicts.check(scene.blame(Id::Lifetime), subjects, may_end(scene, before))
                }
                ([], Some(before), Some(view)) => unchanged(scene, record, before, view, verdicts),
                ([action], before, Some(view)) => {
                    as_asked(scene, action, before.as_ref(), view).report(scene, Id::ReadsBack, verdicts);
                    // Another action of the moment may have changed the nodes again.
                    if scene.actions.len() == 1 {
                        // Nodes that are asked for by count come from a partition.
                        let tainted =
                            verdicts.tainted.iter().any(|subject| matches!(subject, Subject::Partition(_)));
                        let verdict = nodes_as_asked(scene, action, view);
                        verdicts.check_unless(
                            tainted && record.by_count,
                            Id::ReservedNodes,
                            subjects,
                            verdict,
                        );
                    }
                }
                ([action], before, None) => {
                    if let Some(verdict) = may_be_over(scene, action, before.as_ref()) {
                        verdicts.check(Id::Lifetime, subjects, verdict);
                    }
                }
                _ => {}
            }
        }
        self.records.retain(|name, _| world.reservations.contains_key(name));
        for (&name, record) in
            self.records.iter_mut().filter(|(name, _)| !world.is_unsure(Subject::Reservation(**name)))
        {
            record.watch(scene, &world.reservations[&name], verdicts);
        }
        if !world.reservations.is_empty() {
            for (job, _) in scene.started().filter(|(job, _)| scene.done_to_job(job).is_empty()) {
                let tainted = world
                    .reservations
                    .keys()
                    .any(|&name| verdicts.tainted.contains(&Subject::Reservation(name)));
                verdicts.check_unless(tainted, Id::Owners, &[job.subject()], respects_owners(scene, job));
            }
        }
    }
}

fn users_of(world: &World, name: Name) -> impl Iterator<Item = &Job> {
    world.live.iter().map(|&id| &world.jobs[id]).filter(move |job| job.request.reservation == Some(name))
}

fn sorted<T: Ord + Copy>(items: &[T]) -> BTreeSet<T> {
    items.iter().copied().collect()
}
