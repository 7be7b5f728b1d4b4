//! Compares two plays turn by turn, and tells a difference from what follows from it.

use std::collections::BTreeSet;

use super::picture::{Mismatch, Picture};
use super::{SecondPlay, Turn};
use crate::catalog::{Granted, Id, Symptom, Tally, TwinExcuse};
use crate::invariants::{holders, option_word};
use schedcheck_models::{
    Action, Aspect, FieldValue, Holder, Name, Occasion, Offer, Promises, Reply, Role, Seconds, Signature,
    Subject, Twin, Violation, those,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    /// Of the first play.
    pub turn: usize,
    pub violation: Violation,
}

pub struct Comparison<'a> {
    second: &'a SecondPlay,
    offers: &'a [Offer],
    promises: &'a Promises,
    granted: Granted,
    applied: u64,
    pub differences: Vec<Difference>,
    /// The place of the twin's last answer up to which the two had one history.
    pub reached: usize,

    pictures: [Picture; 2],
    due: BTreeSet<Seconds>,
    /// The jobs that have waited at some time since the last comparison.
    waiters: BTreeSet<Name>,
    /// Whether any job has ended, and so can be forgotten.
    has_ended: bool,
    /// The options that have been given so far, each with its holder.
    given: Vec<(Subject, &'a Offer)>,
    /// Each action that a job has met.
    met: BTreeSet<(Subject, Occasion)>,
    /// Whether a refused submission, an event or a restart may have moved the next number, and the jobs that came after one.
    has_skipped: bool,
    /// The limit that each job of the twin was submitted with, and the first play's was updated to.
    updated_limits: Vec<(Name, Seconds)>,
    throttled: BTreeSet<Subject>,
    numbered_late: BTreeSet<Subject>,
    told: BTreeSet<(Subject, String)>,
    /// Those on which a setting has differed.
    tainted: BTreeSet<Subject>,
}

/// The comparison is over, as the two plays may differ from here on.
struct Parted;

fn id_of(twin: Twin) -> Id {
    Id::named(&format!("twin.{twin}")).expect("each kind has its invariant")
}

fn thing(subject: Subject) -> &'static str {
    match subject {
        Subject::Job(_) => "job",
        Subject::Node(_) => "node",
        Subject::Partition(_) => "partition",
        Subject::Reservation(_) => "reservation",
        Subject::License(_) => "license",
        Subject::Scope(_) => "scope",
        _ => "controller",
    }
}

fn occasion(action: &Action, is_accepted: bool) -> Occasion {
    if is_accepted { Occasion::Accepted(action.verb()) } else { Occasion::Refused(action.verb()) }
}

/// The first clause of a refusal, up to where it names something by a number.
fn refusal_word(reply: &Reply) -> Option<String> {
    let Reply::Refused(why) = reply else { return None };
    let words = why.split(';').next()?.rsplit(": ").next()?.split(' ');
    let general = words.take_while(|word| *word != "for" && word.chars().all(char::is_alphabetic));
    Some(format!("refusal: {}", Vec::from_iter(general).join(" ").to_lowercase()))
}

fn of_controller(name: String, values: [String; 2]) -> Mismatch {
    let values = values.map(|text| Some(FieldValue::Text(text)));
    Mismatch { subject: Subject::Controller, name, role: Role::Fate, values, is_of_view: true }
}

impl<'a> Comparison<'a> {
    /// `others` are the twin's fresh cluster and its answer to each call, as far as it got.
    pub fn of(
        second: &'a SecondPlay,
        (offers, promises): (&'a [Offer], &'a Promises),
        firsts: &[Turn],
        others: &[Turn],
    ) -> Comparison<'a> {
        let of_cluster =
            second.cluster.options().filter_map(|own| Offer::find(offers, Holder::Cluster, &own));
        let mut this = Comparison {
            second,
            offers,
            promises,
            granted: Granted::to(&BTreeSet::new()),
            applied: 0,
            differences: Vec::new(),
            reached: 0,
            pictures: Default::default(),
            due: BTreeSet::new(),
            waiters: BTreeSet::new(),
            has_ended: false,
            given: of_cluster.map(|offer| (Subject::Controller, offer)).collect(),
            met: BTreeSet::new(),
            has_skipped: false,
            updated_limits: Vec::new(),
            throttled: BTreeSet::new(),
            numbered_late: BTreeSet::new(),
            told: BTreeSet::new(),
            tainted: BTreeSet::new(),
        };
        let turn_of =
            |place: usize| place.checked_sub(1).map_or(Some(0), |call| Some(second.calls.get(call)?.turn));
        let mut followed = 0;
        for place in 0.. {
            let Some(number) = turn_of(place).filter(|&number| number < firsts.len()) else { break };
            firsts[followed..=number].iter().for_each(|turn| this.follow(turn));
            followed = number + 1;
            let Some(other) = others.get(place) else { break };
            this.reached = place;
            this.follow_twin(other);
            let is_due = number >= second.first && turn_of(place + 1) != Some(number);
            let places = place.checked_sub(1).map_or(&[][..], |call| &second.calls[call].places);
            if is_due && this.compare(number, &firsts[number], other, places).is_err() {
                break;
            }
        }
        this
    }

    /// Keeps the differences that further plays of the two twins have too.
    pub fn confirm(&mut self, again: &[Difference]) {
        let unsure: Vec<Difference> = self.differences.extract_if(.., |own| !again.contains(own)).collect();
        unsure
            .iter()
            .filter(|own| !own.violation.consequence)
            .for_each(|_| _ = self.excuses(TwinExcuse::PlaysDisagree));
        if self.differences.iter().all(|own| own.violation.consequence) {
            self.differences.clear();
        }
    }

    /// Of a race: one difference from the written order stands for all, unless another order explains them.
    pub fn settle_race(&mut self, is_explained: bool) {
        self.differences.retain(|own| !is_explained && !own.violation.consequence);
        self.differences.truncate(1);
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default().with(&self.granted);
        let count = tally.of(id_of(self.second.twin));
        count.applied = self.applied;
        count.violated = self.differences.iter().filter(|own| !own.violation.consequence).count() as u64;
        tally
    }

    fn excuses(&self, excuse: TwinExcuse) -> bool {
        self.granted.grant(id_of(self.second.twin), excuse.into())
    }

    fn follow(&mut self, turn: &Turn) {
        self.pictures[0].follow(turn.observation);
        self.due.extend(self.pictures[0].due_times(turn.observation.now));
        self.waiters.extend(self.pictures[0].waiters());
        self.has_ended |= self.pictures[0].jobs().any(|job| job.state.has_ended());
        for (action, is_accepted) in turn.answered() {
            self.waiters.extend(action.job());
            self.has_ended |= matches!(action, Action::Finish(_) | Action::Cancel(_));
            self.met.extend(action.job().map(|job| (Subject::Job(job), occasion(action, is_accepted))));
            match action {
                Action::Submit(_) if is_accepted && self.has_skipped => {
                    self.numbered_late.extend(holders(action))
                }
                Action::Submit(_) => self.has_skipped |= !is_accepted,
                _ => self.has_skipped |= action.rebuilds() || matches!(action, Action::Event(_)),
            }
            match action {
                Action::Update(update)
                    if is_accepted && self.second.hidden.iter().any(|(job, _)| *job == update.job) =>
                {
                    self.updated_limits.extend(update.limit.map(|limit| (update.job, limit)))
                }
                Action::Submit(request) if request.array.is_some_and(|array| array.throttle.is_some()) => {
                    self.throttled.extend(holders(action))
                }
                _ => {}
            }
            let Some((holder, options)) = action.options() else { continue };
            for offer in options.iter().filter_map(|option| Offer::find(self.offers, holder, option)) {
                self.given.extend(holders(action).into_iter().map(|subject| (subject, offer)));
            }
        }
    }

    /// A job that the twin numbers anew, as at a release, draws its number as a new job does.
    fn follow_twin(&mut self, turn: &Turn) {
        let before = self.has_skipped.then(|| self.pictures[1].serials());
        self.pictures[1].follow(turn.observation);
        if let Some(before) = before {
            let anew = self.pictures[1].serials().into_iter().filter(|own| !before.contains(own));
            self.numbered_late.extend(anew.map(|(subject, _)| subject));
        }
    }

    fn was_given(&self, aspect: Aspect) -> bool {
        self.given.iter().any(|(_, offer)| offer.disturbs.contains(&aspect))
    }

    fn is_passing(&self, number: usize) -> bool {
        self.second.passing.iter().any(|turns| turns.contains(&number))
    }

    /// A target whose times are exact has none.
    fn slack(&self) -> Option<Seconds> {
        Some(self.promises.resolution).filter(|&resolution| resolution > Seconds(1))
    }

    fn may_differ(&self, number: usize, Mismatch { subject, name, role, values, .. }: &Mismatch) -> bool {
        let twin = self.second.twin;
        let is_hidden = |(job, turns): &(_, std::ops::Range<usize>)| {
            Subject::Job(*job) == *subject && turns.contains(&number)
        };
        match (role, values) {
            _ if self.second.hidden.iter().any(is_hidden) => true,
            (Role::Passing, _) => self.excuses(TwinExcuse::WorkedOutAnew),
            (Role::Note, _) if name == "accruing" && self.throttled.contains(subject) => {
                self.excuses(TwinExcuse::WorkedOutAnew)
            }
            (Role::Serial, _) if self.second.cluster.priority.is_some() => {
                self.excuses(TwinExcuse::WorkedOutAnew)
            }
            (Role::Serial, _) if matches!(twin, Twin::Refusal | Twin::PasserBy | Twin::Emptied) => {
                self.excuses(TwinExcuse::NumberedInTurn)
            }
            // A job that an event made has no view.
            (Role::Serial, _)
                if self.numbered_late.contains(subject)
                    || self.pictures[0].job(*subject).is_none() && matches!(subject, Subject::Job(_)) =>
            {
                self.excuses(TwinExcuse::NumberedInTurn)
            }
            // Until the update, the job itself differs.
            (Role::Count, _) if matches!(subject, Subject::Scope(_)) && self.is_passing(number) => {
                twin == Twin::Update || self.excuses(TwinExcuse::PasserByCounts)
            }
            (_, [Some(FieldValue::Instant { at: own }), Some(FieldValue::Instant { at: other })]) => {
                self.slack().is_some_and(|slack| own.0.abs_diff(other.0) <= slack.0)
                    && self.excuses(TwinExcuse::InstantsClose)
            }
            _ => false,
        }
    }

    fn may_part(&self, number: usize, turn: &Turn, is_of_reply: bool) -> bool {
        let (now, cluster) = (turn.observation.now, &self.second.cluster);
        let has_limits = || self.pictures[0].has_limits() || self.was_given(Aspect::Limits);
        let is_due = |slack: Seconds| self.due.range(now - slack - slack..=now + slack).next().is_some();
        let moves = cluster.priority.is_some_and(|weights| weights.age > 0 || weights.fair_share > 0)
            && self.waiters.len() > 1;
        let forgets = cluster.min_job_age.is_some() && self.has_ended;
        match self.second.twin {
            Twin::Update if is_of_reply && self.is_passing(number) => {
                self.excuses(TwinExcuse::CheckedAtSubmission)
            }
            Twin::PasserBy if is_of_reply && self.is_passing(number) && has_limits() => {
                self.excuses(TwinExcuse::PasserByCounts)
            }
            _ => {
                (self.slack().is_some_and(is_due) || self.was_given(Aspect::Timing) || moves || forgets)
                    && self.excuses(TwinExcuse::TimerDue)
            }
        }
    }

    fn compare(&mut self, number: usize, turn: &Turn, other: &Turn, places: &[usize]) -> Result<(), Parted> {
        let undoes = self.second.twin.shake().is_some() && places.len() < turn.actions.len();
        if undoes && self.given.iter().any(|(_, offer)| offer.unsaved) && self.excuses(TwinExcuse::NotSaved) {
            return Err(Parted);
        }
        let overrides =
            self.updated_limits.iter().any(|&(job, limit)| self.pictures[0].has_max_time_below(job, limit));
        if self.second.twin == Twin::Update && overrides && self.excuses(TwinExcuse::UpdateOverrides) {
            return Err(Parted);
        }
        let word = |reply: &Reply| match reply {
            Reply::Accepted => "accepted".into(),
            Reply::Refused(why) => format!("refused: {why}"),
        };
        let mut answers =
            places.iter().zip(other.replies).map(|(&place, reply)| (place, &turn.replies[place], reply));
        let answer = answers.find(|(_, own, others)| own.is_accepted() != others.is_accepted());
        let answer = answer.map(|(place, own, others)| {
            of_controller(format!("answer to {}", turn.actions[place].verb()), [word(own), word(others)])
        });
        let is_of_reply = answer.is_some();
        let mut found: Vec<Mismatch> =
            answer.into_iter().chain(self.pictures[0].mismatches(&self.pictures[1])).collect();
        found.retain(|own| {
            !self.told.contains(&(own.subject, own.name.clone())) && !self.may_differ(number, own)
        });
        let (fates, rest): (Vec<_>, Vec<_>) = found.into_iter().partition(|own| own.role == Role::Fate);
        let is_noted = |own: &Mismatch| own.role == Role::Note && self.was_given(Aspect::Timing);
        if (!fates.is_empty() || rest.iter().any(is_noted)) && self.may_part(number, turn, is_of_reply) {
            return Err(Parted);
        }
        self.applied += 1;
        self.waiters = self.pictures[0].waiters().collect();

        // A command that only one play took, or a start, changes settings too. Any other setting may be the cause.
        let has_moved = |subject| is_of_reply || fates.iter().any(|own| own.subject == subject);
        let (settings, rest): (Vec<_>, Vec<_>) = rest
            .into_iter()
            .filter(|own| !has_moved(own.subject))
            .partition(|own| matches!(own.role, Role::Setting | Role::Serial));
        let in_own_words: BTreeSet<Subject> =
            settings.iter().filter(|own| !own.is_of_view).map(|own| own.subject).collect();
        let before = self.tainted.clone();
        for own in settings {
            let follows =
                before.contains(&own.subject) || (own.is_of_view && in_own_words.contains(&own.subject));
            self.tainted.insert(own.subject);
            self.tell(number, turn, Mismatch { role: Role::Setting, ..own }, follows);
        }
        if let Some(fate) = fates.into_iter().next() {
            self.tell(number, turn, fate, !self.tainted.is_empty());
            return Err(Parted);
        }
        let in_own_words: BTreeSet<Subject> =
            rest.iter().filter(|own| !own.is_of_view).map(|own| own.subject).collect();
        for own in rest {
            let is_of_job = matches!(own.subject, Subject::Job(_));
            let follows =
                if is_of_job { self.tainted.contains(&own.subject) } else { !self.tainted.is_empty() };
            let is_repeat = own.is_of_view && in_own_words.contains(&own.subject);
            self.tell(number, turn, own, follows || is_repeat);
        }
        Ok(())
    }

    fn context(&self, subject: Subject) -> BTreeSet<String> {
        let given = self.given.iter().filter(|(_, offer)| offer.holder != Holder::Cluster);
        let options = given.map(|(holder, offer)| option_word(&offer.key, *holder, &[subject]));
        let met =
            self.met.iter().filter(|(job, _)| *job == subject).map(|(_, occasion)| format!("met {occasion}"));
        let traits = self.pictures[0].job(subject).into_iter().flat_map(|job| {
            let phase = if job.state.has_ended() { "ended" } else { job.state.word() };
            those([
                (phase, true),
                ("held", job.held),
                ("requeued", job.restarts > 0),
                ("gres", !job.terms.each.gres.is_empty()),
                ("several partitions", job.terms.partitions.len() > 1),
                ("in a reservation", job.terms.reservation.is_some()),
            ])
        });
        let words = options.chain(met).chain(traits.map(String::from)).chain(self.second.cluster.options());
        words.map(|word| word.to_lowercase()).collect()
    }

    fn tell(&mut self, number: usize, turn: &Turn, mismatch: Mismatch, consequence: bool) {
        let Mismatch { subject, name, role, values, .. } = mismatch;
        let [observed, expected] =
            values.map(|value| value.map_or(format!("no {name}"), |value| format!("{name}={value}")));
        let verbs = turn.answered().map(|(action, is_accepted)| occasion(action, is_accepted));
        // A refused command may leave any field behind. Its verb and its words tell such faults apart.
        let field = if self.second.twin == Twin::Refusal { "changed" } else { &name };
        let mut context = self.context(subject);
        context.extend(turn.replies.iter().filter_map(refusal_word));
        let violation = Violation {
            invariant: id_of(self.second.twin).invariant().id.into(),
            signature: Signature {
                symptom: Symptom::TwinField(format!("{} {role} {field}", thing(subject))).to_string(),
                after: verbs.chain(turn.actions.is_empty().then_some(Occasion::Time)).collect(),
                context,
            },
            step: turn.step,
            time: turn.observation.now,
            subjects: vec![subject],
            expected: format!("{expected}, as in the twin"),
            observed,
            consequence,
            custom_severity: None,
        };
        self.told.insert((subject, name));
        self.differences.push(Difference { turn: number, violation });
    }
}
