//! The history's nodes: how large the cluster was, and when each node was out of service.

use std::collections::BTreeMap;

use super::span::{Bounds, Span, Window};
use super::timing::Timing;
use crate::catalog::AccountingExcuse;
use crate::invariants::scene::Scene;
use crate::world::Node;
use crate::{Job, World};
use schedcheck_models::{JobState, Name, NodeState, NodeView, Period, Seconds};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Standing {
    /// Drained, but a job is still running or completing there. That is no outage yet.
    Draining,
    /// Drained under a suspended job, which may or may not count as an outage.
    Unclear,
    /// It may have been out between two actions of one moment.
    Unseen,
    Out,
}

pub(super) struct Spell {
    pub standing: Standing,
    pub span: Span,
    pub cpus: u64,
}

impl Spell {
    pub fn is_outage(&self) -> bool {
        self.standing != Standing::Draining
    }

    /// What lets it count as an outage, if it need not.
    pub fn excuse(&self) -> Option<AccountingExcuse> {
        match self.standing {
            Standing::Unclear => Some(AccountingExcuse::DrainedUnderSuspendedJob),
            Standing::Unseen => Some(AccountingExcuse::OutageUnseen),
            Standing::Draining | Standing::Out => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Nodes {
    /// The CPUs that the cluster had before the first of the changes.
    first_size: u128,
    /// When CPUs joined and left the cluster, and how many.
    size_changes: Vec<(Window, u128, u128)>,
    /// In order, for each node that has any.
    pub spells: BTreeMap<Name, Vec<Spell>>,
}

fn standing(world: &World, node: &Node, before: Option<Standing>) -> Option<Standing> {
    let has = |state| node.tenants.iter().any(|tenant| world.jobs[tenant.job].is(state));
    Some(match &node.view {
        view if view.state == NodeState::Down => Standing::Out,
        view if !view.drain => return None,
        _ if node.tenants.is_empty() => Standing::Out,
        _ if has(JobState::Suspended) || before == Some(Standing::Unclear) => Standing::Unclear,
        _ => Standing::Draining,
    })
}

impl Nodes {
    pub fn follow(&mut self, scene: &Scene, timing: Timing) {
        let world = scene.world;
        let (mut joined, mut left, mut uncommanded) = (0, 0, None);
        for (name, before) in &scene.change.nodes {
            let node = world.nodes.get(name);
            let cpus = |view: Option<&NodeView>| view.map_or(0, |view| view.capacity.cpus);
            let (had, has) = (cpus(before.as_ref()), cpus(node.map(|node| &node.view)));
            joined += u128::from(has.saturating_sub(had));
            left += u128::from(had.saturating_sub(has));

            let last = self.spells.get_mut(name).and_then(|spells| spells.last_mut());
            let open = last.filter(|spell| spell.span.is_open());
            let was = open.as_ref().map(|spell| spell.standing);
            let is = node.and_then(|node| standing(world, node, was));
            let commands = scene.done_to_node(*name).len();
            // One of several commands, or an epilog, can take a node out and another bring it back unseen.
            let may_flicker = commands > 0 && scene.actions.len() > 1;
            if was == is && !may_flicker {
                continue;
            }
            let when = match commands {
                0 => *uncommanded.get_or_insert_with(|| as_jobs_change(scene, timing)),
                _ => timing.commands,
            };
            open.into_iter().for_each(|spell| spell.span.end = when);
            let spells = self.spells.entry(*name).or_default();
            if may_flicker {
                spells.push(Spell {
                    standing: Standing::Unseen,
                    span: Span::somewhere_in(when),
                    cpus: has.max(had),
                });
            }
            if let Some(standing) = is {
                let mut span = Span::open(when);
                if standing == Standing::Unclear {
                    span.doubt();
                }
                spells.push(Spell { standing, span, cpus: has });
            }
        }
        if joined + left > 0 {
            self.size_changes.push((timing.commands, joined, left));
        }
    }

    /// The CPU-seconds that the cluster had.
    pub fn size_in(&self, period: Period) -> Bounds {
        let mut had = Bounds::exactly(self.first_size * u128::from(period.length().0));
        let mut lost = Bounds::default();
        for &(when, joined, left) in &self.size_changes {
            let seconds = Span::open(when).seconds_in(period);
            had += seconds * Bounds::exactly(joined);
            lost += seconds * Bounds::exactly(left);
        }
        had - lost
    }

    pub fn spells_of(&self, node: Name) -> &[Spell] {
        self.spells.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn forget(&mut self, time: Seconds) {
        for (_, joined, left) in self.size_changes.extract_if(.., |(when, ..)| when.latest < time) {
            self.first_size = self.first_size + joined - left;
        }
        self.spells.retain(|_, spells| {
            spells.retain(|spell| spell.span.end.latest >= time);
            !spells.is_empty()
        });
    }
}

/// A node that no command names changes only with its jobs: as a command hits them, or as one ends.
fn as_jobs_change(scene: &Scene, timing: Timing) -> Window {
    let earliest = |job: &Job| match job.view.end {
        _ if !scene.done_to_job(job).is_empty() => timing.commands.earliest,
        Some(end) if !job.view.state.is_active() && timing.moment.holds(end) => end,
        _ => timing.moment.earliest,
    };
    let movers = scene.jobs().filter(|(job, changed)| {
        let is_over = job.view.state >= JobState::Completing;
        changed
            .before
            .as_ref()
            .is_some_and(|was| (is_over || was.state.is_on_nodes()) && was.state != job.view.state)
    });
    timing.moment.not_before(movers.map(|(job, _)| earliest(job)).min().unwrap_or_default())
}
