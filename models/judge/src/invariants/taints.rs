//! The subjects that violations have tainted, and when each taint ends.

use std::collections::{BTreeMap, BTreeSet};

use super::consequences::{Cause, is_of_plans, reach, row_of, taints};
use crate::catalog::{Field, Id, Symptom, Thing};
use crate::{Job, JobId, World};
use schedcheck_models::{BookEntry, JobState, Subject};

#[derive(Default)]
struct Taint {
    causes: Vec<Cause>,
    /// The invariants that must find it right again.
    still_wrong: Vec<Id>,
    /// What has been reported with this as its first subject.
    told: Vec<(Id, Symptom)>,
    /// The first job that came after its last violation. Absent until that moment is over.
    first_later_job: Option<JobId>,
}

#[derive(Default)]
pub(super) struct Taints {
    standing: BTreeMap<Subject, Taint>,
    /// The books keep what happened to a job or a node, even once that is right again.
    ever: BTreeSet<Subject>,
}

/// The invariant that sees a wrong value for as long as it lasts. A wrong event has none.
fn watcher(id: Id, symptom: &Symptom, subject: Subject) -> Option<Id> {
    match (id, symptom, subject) {
        (Id::NodeState | Id::NodeSet | Id::BufferSums | Id::BufferTruth | Id::Events, ..)
        | (Id::BlockLayout, _, Subject::Controller) => Some(id),
        (_, Symptom::CounterOff(..) | Symptom::CounterWrapped(_), _) => Some(Id::MatchesJobs),
        (_, Symptom::Differs(_) | Symptom::Narrowed(..) | Symptom::Changed(Thing::Partition), _) => {
            Some(Id::ReadsBack)
        }
        _ => None,
    }
}

pub(super) fn field_of(symptom: &Symptom) -> Option<Field> {
    match *symptom {
        Symptom::Differs(field) | Symptom::Narrowed(field, _) => Some(field),
        _ => None,
    }
}

impl Taints {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.standing.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Subject> {
        self.standing.keys()
    }

    pub fn contains(&self, subject: &Subject) -> bool {
        self.standing.contains_key(subject)
    }

    pub fn has_ever(&self, subject: Subject) -> bool {
        self.ever.contains(&subject)
    }

    fn causes_on(&self, subjects: &[Subject]) -> impl Iterator<Item = Cause> {
        subjects
            .iter()
            .filter_map(|subject| self.standing.get(subject))
            .flat_map(|taint| taint.causes.iter().copied())
    }

    /// Whether an earlier moment has tainted one of the subjects for this invariant.
    pub fn cover(&self, id: Id, subjects: &[Subject]) -> bool {
        let mut earlier = self.causes_on(subjects).filter(|cause| !cause.is_of_this_moment);
        earlier.any(|cause| cause.may_explain(row_of(id, subjects.first().copied())))
    }

    /// Whether a violation is a consequence, once all those of its moment are known.
    pub fn explain(&self, world: &World, id: Id, subjects: &[Subject]) -> bool {
        let first = subjects.first().copied();
        let row = row_of(id, first);
        let mut all = self.standing.values().flat_map(|taint| &taint.causes);
        self.causes_on(subjects).any(|cause| cause.may_explain(row))
            || reach(row).is_some_and(|reaches| {
                all.any(|&cause| cause.may_explain(row) && reaches(world, first, cause))
            })
    }

    /// Returns whether this is news of its first subject.
    pub fn add(&mut self, id: Id, symptom: &Symptom, subjects: &[Subject]) -> bool {
        let row = row_of(id, subjects.first().copied());
        if !taints(row) {
            return true;
        }
        let told = (id, symptom.clone());
        let is_news = subjects
            .first()
            .and_then(|first| self.standing.get(first))
            .is_none_or(|first| !first.told.contains(&told));
        for &subject in subjects {
            let taint = self.standing.entry(subject).or_default();
            // The entries of one audit are judged in the order in which they rest on one another.
            let is_of_this_moment = !matches!(subject, Subject::Books(_));
            let cause = Cause { subject, id, row, field: field_of(symptom), is_of_this_moment };
            taint.causes.extend((!taint.causes.contains(&cause)).then_some(cause));
            taint
                .still_wrong
                .extend(watcher(id, symptom, subject).filter(|id| !taint.still_wrong.contains(id)));
            taint.told.extend((is_news && subject == subjects[0]).then(|| told.clone()));
            taint.first_later_job = None;
            self.ever.extend((!is_of_plans(row)).then_some(subject));
        }
        is_news
    }

    #[inline]
    pub fn note_right(&mut self, id: Id, subjects: &[Subject]) {
        for subject in subjects {
            if let Some(taint) =
                self.standing.get_mut(subject).filter(|taint| taint.first_later_job.is_some())
            {
                taint.still_wrong.retain(|&watcher| watcher != id);
            }
        }
    }

    /// For a violation that is taken back.
    pub fn lift(&mut self, subject: &Subject) {
        self.standing.remove(subject);
    }

    /// Ends what came of this wrong value, which is right again.
    pub fn note_restored(&mut self, subject: Subject, field: Field) {
        if let Some(taint) = self.standing.get_mut(&subject) {
            taint.causes.retain(|cause| cause.field != Some(field));
            taint.told.retain(|(_, symptom)| field_of(symptom) != Some(field));
        }
    }

    pub fn end_moment(&mut self, world: &World) {
        self.standing.retain(|&subject, taint| {
            taint.causes.iter_mut().for_each(|cause| cause.is_of_this_moment = false);
            let Some(first_later_job) = taint.first_later_job else {
                taint.first_later_job = Some(world.jobs.next_id());
                return true;
            };
            if matches!(subject, Subject::Job(name) if !world.job(name).is_some_and(|job| job.is(JobState::Pending))) {
                taint.causes.retain(|cause| !is_of_plans(cause.row));
                taint.told.retain(|&(id, _)| !is_of_plans(row_of(id, None)));
            }
            !taint.causes.is_empty()
                && is_there(world, subject)
                && (!taint.still_wrong.is_empty() || may_hide_more(world, subject, first_later_job))
        });
    }
}

fn is_there(world: &World, subject: Subject) -> bool {
    match subject {
        Subject::Job(name) => world.job(name).is_some_and(|job| world.live.contains(&job.id)),
        Subject::Node(name) => world.node(name).is_some(),
        Subject::Reservation(name) => world.reservation(name).is_some(),
        Subject::Buffer(buffer) => {
            world.buffers.real.contains_key(&buffer) || world.buffers.shown.contains_key(&buffer)
        }
        _ => true,
    }
}

/// A counter that reads right may still be wrong about the jobs that it had when it went wrong.
fn may_hide_more(world: &World, subject: Subject, first_later_job: JobId) -> bool {
    let has_older =
        |uses: &dyn Fn(&Job) -> bool| world.live.range(..first_later_job).any(|&id| uses(&world.jobs[id]));
    match subject {
        Subject::Node(name) => world
            .nodes
            .get(&name)
            .is_some_and(|node| node.tenants.iter().any(|tenant| tenant.job < first_later_job)),
        Subject::License(name) => has_older(&|job| job.terms().licenses.contains_key(&name)),
        Subject::Scope(scope) => has_older(&|job| world.scopes(job.terms()).contains(&scope)),
        Subject::Books(BookEntry::Events { .. })
        | Subject::Pool(_)
        | Subject::Partition(_)
        | Subject::Controller => false,
        Subject::Job(_) | Subject::Reservation(_) | Subject::Buffer(_) | Subject::Books(_) => true,
    }
}
