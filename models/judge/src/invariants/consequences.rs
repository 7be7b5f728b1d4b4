//! What is a consequence of what.
//!
//! A violation follows from another that tainted one of its subjects, or a subject that its row reaches. If the
//! other is of the same moment, it must stand in an earlier row: two of one row never hide each other. If it is of
//! an earlier moment, any row will do, but a wrong plan explains only other plans.

use crate::catalog::{Field, Id};
use crate::{Job, World};
use schedcheck_models::{JobState, Name, Subject};

/// A violation, as one of its subjects remembers it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cause {
    pub subject: Subject,
    pub id: Id,
    pub row: usize,
    /// The value that read back wrong, if that is what happened.
    pub field: Option<Field>,
    pub is_of_this_moment: bool,
}

/// Whether a cause on another subject bears on a violation, which is given by its first subject.
type Reach = fn(&World, Option<Subject>, Cause) -> bool;

enum Row {
    Own(&'static [Id]),
    Reaching(&'static [Id], Reach),
    /// For those violations whose subject is a pool.
    OfPools(&'static [Id]),
    Plans(&'static [Id]),
    /// These taint nothing, as they leave the history as the judge knows it. Each is told once by its own check.
    Aside(&'static [Id]),
}

const ROWS: &[Row] = {
    use Row::{Aside, OfPools, Own, Plans, Reaching};
    &[
        Own(&[Id::Alive]),
        Aside(&[Id::ToolAnswers, Id::ToolSizes, Id::ToolCapacity, Id::ToolTeardown]),
        Own(&[Id::NodeSet]),
        Own(&[Id::ReadsBack, Id::Width, Id::Preserved, Id::Refusal]),
        Own(&[Id::NotLost]),
        Own(&[Id::Transition]),
        Own(&[Id::Preemption]),
        Own(&[Id::TimeLimit]),
        Own(&[Id::Eligible]),
        Own(&[Id::Lifetime]),
        Own(&[Id::ReservedNodes]),
        Own(&[Id::Owners]),
        Own(&[Id::HealthCheck]),
        Own(&[Id::BufferRounding]),
        Own(&[Id::BufferPersistent]),
        Own(&[Id::BufferStages]),
        Own(&[Id::BufferLeak]),
        Own(&[Id::BufferTruth]),
        OfPools(&[Id::BufferSums]),
        OfPools(&[Id::BufferTruth]),
        Own(&[Id::BlockGeometry]),
        Own(&[Id::BlockLayout]),
        Reaching(&[Id::SubBlock], holds_up),
        Own(&[Id::BlockExclusive]),
        Reaching(&[Id::BlockWiring], holds_up),
        Own(&[Id::BlockAsRequested]),
        Own(&[Id::BlockState]),
        Reaching(&[Id::MatchesJobs, Id::NoUnderflow], upsets_sum),
        Reaching(&[Id::AsRequested], is_its_partition),
        Own(&[Id::UsableNodes]),
        Own(&[Id::Exclusive]),
        Own(&[Id::Capacity]),
        Own(&[Id::Service]),
        Own(&[Id::NodeState]),
        Own(&[Id::PartitionLimit, Id::Throttle, Id::UsageLimit]),
        Aside(&[Id::Due, Id::Record, Id::Answer]),
        // The books keep their own record of which figure rests on which.
        Own(&[
            Id::Records,
            Id::Events,
            Id::Closed,
            Id::NodeQuery,
            Id::Possible,
            Id::Rollup,
            Id::Associations,
        ]),
        Plans(&[Id::Priority]),
        Plans(&[Id::CutLimit, Id::Victims]),
        Plans(&[Id::Order]),
        Plans(&[Id::Progress]),
        Plans(&[Id::Kept]),
        Plans(&[Id::NoSlip]),
        Plans(&[Id::Feasible]),
        Plans(&[Id::BufferKept, Id::BufferProgress]),
        Plans(&[Id::Backfill]),
        Plans(&[Id::Earliest]),
    ]
};

pub(super) fn row_of(id: Id, subject: Option<Subject>) -> usize {
    let has_it = |row: &Row| match row {
        Row::OfPools(ids) => matches!(subject, Some(Subject::Pool(_))) && ids.contains(&id),
        Row::Own(ids) | Row::Reaching(ids, _) | Row::Plans(ids) | Row::Aside(ids) => ids.contains(&id),
    };
    ROWS.iter().rposition(has_it).unwrap_or(0)
}

pub(super) fn is_of_plans(row: usize) -> bool {
    matches!(ROWS[row], Row::Plans(_))
}

pub(super) fn taints(row: usize) -> bool {
    !matches!(ROWS[row], Row::Aside(_))
}

/// Which other subjects than its own bear on a violation of this row.
pub(super) fn reach(row: usize) -> Option<Reach> {
    match ROWS[row] {
        Row::Own(_) | Row::OfPools(_) | Row::Aside(_) => None,
        Row::Reaching(_, reach) => Some(reach),
        Row::Plans(_) => Some(|world, subject, cause| match subject {
            // An emptied cluster has refused a job.
            None => !matches!(cause.subject, Subject::Job(_) | Subject::Books(_)),
            Some(_) => holds_up(world, subject, cause),
        }),
    }
}

impl Cause {
    pub fn may_explain(self, row: usize) -> bool {
        // A plan that is late or missing may be only shown so, and must not hide a start that is.
        if self.id == Id::Earliest && self.row != row {
            return false;
        }
        if self.is_of_this_moment { self.row < row } else { is_of_plans(row) || !is_of_plans(self.row) }
    }
}

fn job_of(world: &World, subject: Option<Subject>) -> Option<&Job> {
    let Some(Subject::Job(name)) = subject else { return None };
    world.job(name)
}

/// The sums of a scope rest on its jobs' states, so they are in doubt where one has just been found wrong.
fn upsets_sum(world: &World, subject: Option<Subject>, cause: Cause) -> bool {
    let (Some(Subject::Scope(scope)), Some(job)) = (subject, job_of(world, Some(cause.subject))) else {
        return false;
    };
    cause.is_of_this_moment
        && matches!(cause.id, Id::Transition | Id::Preserved | Id::NotLost)
        && world.scopes(job.terms()).contains(&scope)
}

fn is_its_partition(world: &World, subject: Option<Subject>, cause: Cause) -> bool {
    let Subject::Partition(name) = cause.subject else { return false };
    job_of(world, subject).is_some_and(|job| job.terms().partitions.contains(&name))
}

/// These say only where and when a job may start, and nothing of what it then holds or for how long.
const BEFORE_A_START: [Field; 3] = [Field::RequiredNodes, Field::ExcludedNodes, Field::BeginTime];

/// Whether the cause could keep a waiting job from starting.
fn holds_up(world: &World, subject: Option<Subject>, cause: Cause) -> bool {
    let Some(job) = job_of(world, subject).filter(|job| job.is(JobState::Pending) || job.since == world.now)
    else {
        return false;
    };
    let (terms, scopes) = (job.terms(), world.scopes(job.terms()));
    let may_use = |name: &Name| {
        let node = world.nodes.get(name);
        node.is_none_or(|node| terms.partitions.iter().any(|own| node.memberships.partitions.contains(own)))
    };
    let is_limited = |scope| world.cluster.limits(scope).is_some_and(|limits| !limits.is_empty());
    match cause.subject {
        Subject::Job(name) => world.job(name).is_some_and(|other| {
            let is_in_the_way = world.compete(other.terms(), terms)
                || other.request.buffer.and(job.request.buffer).is_some()
                || world
                    .scopes(other.terms())
                    .into_iter()
                    .any(|scope| scopes.contains(&scope) && is_limited(scope));
            let is_spent = other.view.state.is_on_nodes()
                && cause.field.is_some_and(|field| BEFORE_A_START.contains(&field));
            is_in_the_way && !other.view.state.has_ended() && !is_spent
                || job.request.dependency.iter().any(|on| world.jobs_named(on.job).contains(&name))
        }),
        Subject::Node(name) => may_use(&name),
        Subject::License(name) => terms.licenses.contains_key(&name),
        Subject::Buffer(_) | Subject::Pool(_) => job.request.buffer.is_some(),
        Subject::Partition(name) => terms.partitions.contains(&name),
        Subject::Scope(scope) => scopes.contains(&scope),
        Subject::Reservation(name) => {
            terms.reservation == Some(name)
                || world.reservation(name).is_none_or(|view| view.nodes.names.iter().any(may_use))
        }
        Subject::Books(_) => false,
        Subject::Controller => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_invariant_has_a_row() {
        let rows = crate::INVARIANTS
            .iter()
            .filter(|own| !own.key.is_of_twin())
            .map(|own| (own.key, row_of(own.key, Some(Subject::Pool("p".into())))));
        assert_eq!(Vec::from_iter(rows.filter(|&(_, row)| row == 0)), [(Id::Alive, 0)]);
    }
}
