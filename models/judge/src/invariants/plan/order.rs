//! `plan.order`: no lower job starts in the place of the first waiting job.

use super::standing::is_surely_lower;
use super::witness::has_licenses_now;
use crate::catalog::{Id, PlanExcuse, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::switch_wait;
use crate::{Job, World};
use schedcheck_models::{Backfill, Counts};

/// `first` was the first job before this moment and still is, with no cause in between.
pub(super) fn check(scene: &Scene, first: &Job, will_fit: bool, verdicts: &mut Verdicts) {
    let (world, own) = (scene.world, first.terms());
    let is_particular = || {
        !own.nodelist.is_empty()
            || own.deadline.is_some()
            || switch_wait(own).is_some()
            || !has_licenses_now(world, own)
    };
    for (other, _) in scene.started() {
        if other.terms().partitions == own.partitions
            && is_surely_lower(world, &other.view, &first.view)
            && !(is_particular() && world.excuses(PlanExcuse::FirstJobIsParticular))
        {
            let verdict = may_pass(world, other, first, will_fit);
            let has_several = other.request.qos.len() > 1;
            if !(verdict.is_err()
                && has_several
                && world.excuses_from(Id::Order, PlanExcuse::PassedInOtherQos))
            {
                verdicts.check(Id::Order, &[first.subject()], verdict);
            }
        }
    }
}

fn may_pass(world: &World, other: &Job, first: &Job, will_fit: bool) -> Verdict {
    let (own, its, name, passer) = (first.terms(), other.terms(), first.name(), other.name());
    let within = |own: &Counts, its: &Counts| own.iter().all(|(kind, count)| its.get(kind) >= Some(count));
    let no_larger = own.nodes <= its.nodes
        && own.each.cpus <= its.each.cpus
        && own.each.memory <= its.each.memory
        && within(&own.each.gres, &its.each.gres)
        && (own.shape.is_none() || own.shape == its.shape && its.nodelist.is_empty())
        && own.several_qos.is_empty()
        && own.limit <= its.limit
        && crate::invariants::block::fits_wherever(world, own, its)
        && own.exclusive <= its.exclusive
        && own.exclude.is_empty()
        && own.reservation.is_none()
        && (own.qos == its.qos || world.cluster.preempt.is_none());
    require!(
        !no_larger,
        Symptom::LowerJobTookItsPlace,
        "{name} starts: it goes first and asks for no more than {passer}",
        "{passer} started instead"
    );
    require!(
        world.cluster.backfill != Backfill::None
            || (!will_fit || world.meets_a_reservation(own)) && world.excuses(PlanExcuse::FirstJobLacksNodes),
        Symptom::PassedWithoutBackfill,
        "no job passes {name}, as there is no backfill",
        "{passer} did"
    );
    Ok(())
}
