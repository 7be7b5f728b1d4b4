//! The search on a Blue Gene: the plan and the running jobs say what is taken, and the machine finds a seat.

use schedcheck_models::{JobState, Resources};

use super::{Demand, Search};
use crate::JobId;
use crate::fault::Fault;
use crate::select::bluegene::{Machine, Occupant, Room};
use crate::select::{NodeId, Nodes, Placement, PoolId};
use crate::span::Span;

impl Demand {
    fn room(&self, nodes: &Nodes, pools: &[PoolId], is_usable: impl Fn(NodeId) -> bool) -> Room<'_> {
        let is_allowed = |id| pools.contains(&nodes[id].pool) && self.excluded.binary_search(&id).is_err();
        Room {
            usable: (0..nodes.len()).map(|id| is_allowed(id) && is_usable(id)).collect(),
            required: &self.required,
            taken: Vec::new(),
            familiar: None,
            minds_errors: true,
            is_trial: false,
        }
    }
}

impl Search<'_> {
    /// Whether the job would have a block were there no other job; if not `today`, nor any outage.
    pub fn could_have_block(&self, pools: &[PoolId], today: bool) -> bool {
        let Some((machine, wish)) = self.machine.zip(self.demand.wish.as_ref()) else { return true };
        let room = self.demand.room(self.nodes, pools, |id| !today || self.nodes[id].is_in_service());
        machine.place(wish, Room { minds_errors: today, ..room }).is_some()
    }

    /// A completing job keeps its whole block, and so its cables, until its last epilog has ended.
    fn stays(&self, job: JobId, occupant: &Occupant, span: Span) -> bool {
        match occupant.state {
            JobState::Completing => span.from == self.now && self.victims.is_none(),
            _ => {
                occupant.leaves > span.from
                    && self.victims.is_none_or(|victims| victims.jobs.binary_search(&job).is_err())
            }
        }
    }

    pub(super) fn pick_block(&self, machine: &Machine, pools: &[PoolId], span: Span) -> Option<Placement> {
        let (demand, wish) = (self.demand, self.demand.wish.as_ref()?);
        let staying = machine.occupants.iter().filter(|(job, occupant)| self.stays(**job, occupant, span));
        let staying = staying.map(|(_, occupant)| occupant.seat);
        let kept = self.plan.slots.iter().filter(|slot| slot.job != demand.job && slot.span.overlaps(span));
        let room = Room {
            taken: staying.chain(kept.filter_map(|slot| slot.seat)).collect(),
            familiar: self.familiar_seat,
            is_trial: span.from > self.now,
            minds_errors: !(self.fault.is(Fault::BlockInErrorUsed) && span.from == self.now),
            ..demand.room(self.nodes, pools, |id| self.takes_jobs(id, span))
        };
        let seat = machine.place(wish, room)?;
        let each = Resources { cpus: wish.cpus, ..Resources::default() };
        let mut placement = Placement::with_capacity(demand.count());
        machine.midplanes(&seat.shape).for_each(|id| placement.push(id, self.nodes[id].pool, each.clone()));
        placement.seat = Some(seat);
        Some(placement)
    }

    /// The running jobs that are in the way of the job's seat, where it has one once all `victims` are gone.
    /// It first tries whether those are enough that are `leaving` anyway.
    pub fn block_victims(
        &self,
        machine: &Machine,
        leaving: &[JobId],
        span: Span,
    ) -> Option<(Vec<JobId>, Placement)> {
        let nobody = self.victims.map(|victims| super::Victims { jobs: leaving, stay: victims.stay });
        let pick = |search: &Search| search.pick(span, std::iter::empty());
        let placement = pick(&Search { victims: nobody, ..*self }).or_else(|| pick(self))?;
        let seat = placement.seat?;
        let running = machine.occupants.iter().filter(|(_, other)| other.state == JobState::Running);
        let victims = running.filter(|(_, other)| machine.conflict(&seat, &other.seat)).map(|(job, _)| *job);
        Some((victims.collect(), placement))
    }
}
