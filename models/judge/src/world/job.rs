//! One job: what it asked for, what the target shows of it, and what it has been through.

use std::sync::Arc;

use smallvec::SmallVec;

use schedcheck_models::{
    Action, Finish, JobState, JobView, Name, Places, Promises, Request, Seconds, Shape, Subject, Terms, Verb,
};

/// A job's place in the order of submission.
pub type JobId = usize;

pub struct Job {
    pub id: JobId,
    /// The tasks of an array share one.
    pub request: Arc<Request>,
    /// By which it is judged, and which its view is given.
    pub(super) shape: Option<Arc<Shape>>,
    /// The target's own reading of that.
    pub(crate) shown_shape: Option<Arc<Shape>>,
    /// The last that was shown.
    pub view: JobView,
    /// False before the target first shows the job, and after it forgets it.
    pub shown: bool,
    pub submitted: Seconds,
    /// When it was first seen in its present state, or to be cleaning.
    pub since: Seconds,
    /// The earliest start that a submission or an update asked for.
    pub(crate) begin: Option<Seconds>,
    /// Of the current run, not counting a suspension that still lasts.
    pub(crate) suspended_for: Seconds,
    pub(crate) suspensions: u64,
    /// How long the clock jumped while preemption suspended or resumed this run, at a time that nobody saw.
    pub(crate) unwatched: Seconds,
    pub(crate) reached: Reached,
    /// Some action has named the job, whether or not it was accepted.
    pub(crate) was_named: bool,
    /// A person has asked for a hold, and not for its end. A scheduler may lift its own holds when it likes.
    pub(crate) held_by_hand: bool,
    /// The same, where a requeue may or may not have ended the hold.
    pub(crate) may_be_held: bool,
    pub(crate) suspended_by_hand: bool,
    /// The one that it asked for, until a person lets it go on without.
    pub(crate) reservation: Option<Name>,
    pub(crate) overridden: Overridden,
    /// With which the script of the last run exited.
    pub(crate) exit: Option<u8>,
    /// The count of requeues that it showed in its last run.
    pub(crate) restarts_at_run: Option<u32>,
    /// Each accepted verb that concerned the job, with the state in which it found the job. Sorted.
    pub(crate) marks: SmallVec<[(Mark, JobState); 1]>,
    /// The last moment that concerned the job, and the last in which an action stopped it.
    pub(super) touched: u64,
    pub(super) stopped: u64,
    /// The last moment in which a person sent it on its way.
    pub(super) let_go: u64,
}

/// What an administrator has set by an update, which may take a job past the limits on that.
#[derive(Default, Clone, Copy)]
pub(crate) struct Overridden {
    pub time: bool,
    pub size: bool,
    pub licenses_of_run: bool,
}

/// Something that befell a job.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    Met(Verb),
    SchedulersHold,
}

impl Mark {
    pub fn verb(self) -> Option<Verb> {
        match self {
            Mark::Met(verb) => Some(verb),
            Mark::SchedulersHold => None,
        }
    }

    pub fn word(self) -> &'static str {
        self.verb().map_or("scheduler's hold", Verb::word)
    }
}

/// What a job may have done at some time, if only between two observations.
#[derive(Default, Clone, Copy)]
pub(crate) struct Reached {
    pub start: bool,
    pub success: bool,
    pub failure: bool,
    /// Only if it was seen.
    pub accruing: bool,
}

/// All that is kept of the jobs that the world has dropped, as another job may yet depend on one.
#[derive(Default)]
pub(super) struct Dropped {
    places: Places,
    reached: Vec<Reached>,
}

impl Dropped {
    pub fn add(&mut self, job: &Job) {
        self.places.set(job.name(), Some(self.reached.len()));
        self.reached.push(job.reached);
    }

    pub fn get(&self, name: Name) -> Option<Reached> {
        self.places.get(name).map(|place| self.reached[place])
    }
}

impl Job {
    pub(super) fn new(id: JobId, view: JobView, request: Arc<Request>, now: Seconds) -> Job {
        Job {
            id,
            begin: request.begin,
            held_by_hand: request.hold,
            may_be_held: request.hold,
            suspended_by_hand: false,
            reservation: request.reservation,
            overridden: Overridden::default(),
            exit: None,
            restarts_at_run: None,
            request,
            shape: None,
            shown_shape: None,
            view,
            shown: false,
            submitted: now,
            since: now,
            suspended_for: Seconds::ZERO,
            suspensions: 0,
            unwatched: Seconds::ZERO,
            reached: Reached::default(),
            was_named: false,
            marks: SmallVec::new(),
            touched: 0,
            stopped: 0,
            let_go: 0,
        }
    }

    pub fn name(&self) -> Name {
        self.view.job
    }

    pub(crate) fn subject(&self) -> Subject {
        Subject::Job(self.name())
    }

    pub(crate) fn terms(&self) -> &Terms {
        &self.view.terms
    }

    pub fn is(&self, state: JobState) -> bool {
        self.shown && self.view.state == state
    }

    /// Whether an accepted action with this verb ever concerned the job.
    pub(crate) fn has_met(&self, verb: Verb) -> bool {
        self.marks.iter().any(|(met, _)| *met == Mark::Met(verb))
    }

    /// Whether an administrator resumed this run, which may have put it on CPUs that were taken.
    pub(crate) fn was_resumed(&self) -> bool {
        self.is(JobState::Running) && self.suspensions > 0 && self.has_met(Verb::Resume)
    }

    /// When a running job will have run for `length`, with suspensions left out.
    pub fn has_run_for(&self, length: Seconds) -> Seconds {
        self.view.start.unwrap_or(self.since) + self.suspended_for + length
    }

    /// When a running job's limit runs out, as the target says.
    pub fn limit_ends(&self) -> Seconds {
        self.view.end.unwrap_or(Seconds::UNLIMITED)
    }

    fn mark(&mut self, mark: Mark, state: JobState) {
        if let Err(place) = self.marks.binary_search(&(mark, state)) {
            self.marks.insert(place, (mark, state));
        }
    }

    pub(super) fn follow_action(&mut self, action: &Action) {
        // An earlier action of the same moment may have ended the run that the view still shows.
        let is_over = self.view.state.is_active() && self.stopped == self.touched;
        self.mark(Mark::Met(action.verb()), if is_over { JobState::Completing } else { self.view.state });
        if *action == Action::Failover {
            self.follow_action(&Action::Restart);
        }
        if matches!(action, Action::Finish(_) | Action::Cancel(_) | Action::Requeue(_)) {
            self.stopped = self.touched;
        }
        match *action {
            Action::Finish(Finish { exit, .. }) => {
                *(if exit == 0 { &mut self.reached.success } else { &mut self.reached.failure }) = true;
                self.exit = Some(exit);
            }
            Action::Cancel(_) => self.reached.failure = true,
            Action::Hold(_) => (self.held_by_hand, self.may_be_held) = (true, true),
            Action::Release(_) => {
                (self.held_by_hand, self.may_be_held, self.let_go) = (false, false, self.touched);
                self.reservation = self.reservation.and(self.view.terms.reservation);
            }
            Action::Requeue(ref requeue) => {
                (self.held_by_hand, self.let_go) = (requeue.hold, self.touched);
                self.may_be_held |= requeue.hold || self.view.held;
            }
            Action::Suspend(_) => self.suspended_by_hand |= self.view.state == JobState::Running,
            Action::Resume(_) => self.suspended_by_hand = false,
            Action::Update(ref update) => {
                self.begin = update.begin.or(self.begin);
                self.overridden.time |= update.limit.is_some();
                self.overridden.size |= update.nodes.is_some();
                self.overridden.licenses_of_run |= update.licenses.is_some() && self.view.state.is_active();
            }
            _ => {}
        }
    }

    /// Takes the new view, and returns the one before it.
    pub(super) fn follow_view(
        &mut self,
        view: JobView,
        now: Seconds,
        promises: &Promises,
    ) -> Option<JobView> {
        let before = std::mem::replace(&mut self.view, view);
        let before = std::mem::replace(&mut self.shown, true).then_some(before);
        let state = self.view.state;
        let new_run = starts_run(before.as_ref(), &self.view);
        match before.as_ref().map(|view| view.state) {
            _ if new_run => {
                (self.suspended_for, self.suspensions, self.unwatched) = (Seconds::ZERO, 0, Seconds::ZERO);
                (self.exit, self.restarts_at_run) = (None, Some(self.view.restarts));
                self.suspended_by_hand = false;
            }
            Some(JobState::Suspended) if state != JobState::Suspended => {
                if !promises.limit_counts_suspension {
                    self.suspended_for = self.suspended_for + (now - self.since);
                }
                self.suspensions += 1;
            }
            _ => {}
        }
        if new_run
            || before
                .as_ref()
                .is_none_or(|before| before.state != state || before.is_cleaning() != self.view.is_cleaning())
        {
            self.since = now;
        }
        if self.let_go == self.touched && !self.view.held {
            self.reservation = self.reservation.and(self.view.terms.reservation);
        }
        if self.view.held && !self.held_by_hand {
            self.mark(Mark::SchedulersHold, state);
        }
        self.reached.accruing |= self.view.accruing;
        self.reached.start |= state != JobState::Pending || self.view.restarts > 0;
        self.reached.success |= state == JobState::Completed;
        self.reached.failure |= match state {
            JobState::Completing | JobState::StageOut => !self.reached.success || self.view.restarts > 0,
            _ => state.has_ended() && state != JobState::Completed,
        };
        before
    }
}

/// Whether `view` shows a run that `before` did not.
pub(super) fn starts_run(before: Option<&JobView>, view: &JobView) -> bool {
    view.state.is_active()
        && before.is_none_or(|before| !before.state.is_active() || before.restarts < view.restarts)
}

/// What a scheduler keeps of a job, as against what it works out anew in each pass.
pub(crate) fn essence(view: &JobView) -> impl PartialEq + '_ {
    let run = view.state.is_on_nodes().then_some((view.start, &view.nodes.names, &view.shares));
    (view.state, view.held, view.restarts, &view.terms, view.begin, run)
}
