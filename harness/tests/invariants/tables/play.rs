//! Plays a case without the runner, so that each step is just one moment, and words what the judge made of it.

use schedcheck_judge::*;
use schedcheck_models::*;
use schedcheck_reference::Reference;

use super::case::{Case, Cue, patched};
use super::stage::Stage;

struct Play<'a> {
    case: &'a Case,
    reference: Reference,
    stage: Stage<'a>,
    judge: Judge,
    accepted: Option<bool>,
    violations: Vec<Violation>,
    audits: Vec<(Seconds, Audit)>,
    /// For each period that was read: the bounds of the columns that the case asks for.
    bounds: Vec<String>,
}

pub fn verdict(case: &Case) -> (String, Tally) {
    let mut play = Play::start(case);
    for cue in &case.script {
        match cue {
            Cue::Step(Step::Expect(expect)) => {
                play.violations.extend(play.judge.expect(expect, play.accepted, None))
            }
            Cue::Step(step) => play.step(step),
            Cue::Partly(step) => {
                let replies = play.send(step, step.actions());
                play.observe(step, &replies);
            }
            Cue::Dropped(step, reply) => {
                play.send(step, &[]);
                play.observe(step, &vec![reply.clone(); step.actions().len()]);
            }
            Cue::Unseen(step) => drop(play.have_accepted(step)),
            Cue::Lie(lie) => play.stage.lies.push(lie),
            Cue::Honest => play.stage.lies.clear(),
            Cue::Event(event) => play.stage.events.push(*event),
            Cue::Complaint(complaint) => play.stage.complaints.push(complaint.clone()),
        }
    }
    if let Some(end) = play.judge.closing_time().filter(|&end| end > play.stage.now) {
        play.step(&Step::At(end));
    }
    play.audit(true);
    let told = play.tell();
    (if told.is_empty() { "none".into() } else { told.join(" / ") }, play.judge.tally())
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl<'a> Play<'a> {
    fn start(case: &'a Case) -> Play<'a> {
        let mut reference = Reference::new(case.fault);
        let mut capabilities = reference.describe().unwrap();
        capabilities.features.retain(|feature| !case.lacks.contains(feature));
        check_quirks(&case.quirks).unwrap();
        capabilities.quirks = case.quirks.clone();
        let real = case.really.as_ref().map_or(case.cluster.clone(), |patch| patched(&case.cluster, patch));
        let (promises, seen) = reference.start(&real.complete()).unwrap();
        let promises = case.promises.as_ref().map_or(promises.clone(), |patch| patched(&promises, patch));
        let mut judge = Judge::new(case.cluster.clone().complete(), promises, &capabilities);
        let mut stage = Stage::default();
        stage.follow(seen);
        let violations = judge.observe(Moment { actions: &[], replies: &[], observation: stage.snapshot() });
        Play {
            case,
            reference,
            stage,
            judge,
            accepted: None,
            violations,
            audits: Vec::new(),
            bounds: Vec::new(),
        }
    }

    fn send(&mut self, step: &Step, actions: &[Action]) -> Vec<Reply> {
        let at = match *step {
            Step::Advance(length) => self.stage.now + length,
            Step::At(time) => time,
            _ => self.stage.now,
        };
        let (replies, seen) = self.reference.step(at, actions).unwrap();
        self.stage.follow(seen);
        replies
    }

    fn have_accepted(&mut self, step: &Step) -> Vec<Reply> {
        let replies = self.send(step, step.actions());
        assert!(replies.iter().all(Reply::is_accepted), "line {}: {replies:?}", self.case.line);
        replies
    }

    fn step(&mut self, step: &Step) {
        let replies = self.have_accepted(step);
        self.observe(step, &replies);
    }

    fn observe(&mut self, step: &Step, replies: &[Reply]) {
        self.accepted = Some(replies.iter().all(Reply::is_accepted));
        let moment = Moment { actions: step.actions(), replies, observation: self.stage.snapshot() };
        self.violations.extend(self.judge.observe(moment));
        self.audit(false);
    }

    fn audit(&mut self, is_last: bool) {
        let Some(audit) = self.judge.next_audit(is_last) else { return };
        for &period in &audit.periods {
            let columns = self.judge.allowed_usage(period).into_iter().flatten();
            let asked =
                columns.filter(|(column, ..)| self.case.tell.iter().any(|word| word == column.word()));
            let bounds = list(asked.map(|(_, least, most)| match least == most {
                true => least.to_string(),
                false => format!("{least} to {most}"),
            }));
            self.bounds.push(if bounds.is_empty() { "unjudged".into() } else { bounds });
        }
        let books = self.stage.cook(self.reference.audit(&audit).unwrap());
        self.violations.extend(self.judge.audit(&audit, &books));
        self.audits.push((self.stage.now, audit));
    }

    fn tell(&self) -> Vec<String> {
        let watch = &self.case.watch;
        let is_watched = |id: &str| watch.is_empty() || watch.iter().any(|start| id.starts_with(start));
        let each = |word: &dyn Fn(&Violation) -> String| {
            let watched = self.violations.iter().filter(|seen| is_watched(&seen.invariant));
            let told = watched.filter(|seen| !seen.consequence || !watch.is_empty());
            told.map(|seen| if seen.consequence { format!("({})", word(seen)) } else { word(seen) }).collect()
        };
        let each_audit = |word: &dyn Fn(&Audit) -> String| {
            self.audits
                .iter()
                .map(|(time, audit)| format!("at {time}: {}", word(audit)).trim().into())
                .collect()
        };
        let counts = self.judge.tally().iter().filter(|(invariant, _)| is_watched(invariant.id));
        match self.case.tell.first().map(String::as_str) {
            None => each(&|seen| format!("{}: {}", seen.invariant, seen.signature.symptom)),
            Some("words") => each(&|seen| format!("{}, but {}", seen.expected, seen.observed)),
            Some("context") => each(&|seen| format!("[{}]", list(&seen.signature.context))),
            Some("after") => each(&|seen| list(&seen.signature.after)),
            Some("subjects") => each(&|seen| list(&seen.subjects)),
            Some("counts") => {
                counts.map(|(_, count)| format!("{} of {}", count.violated, count.applied)).collect()
            }
            Some("periods") => each_audit(&|audit| list(&audit.periods)),
            Some("lookups") => each_audit(&|audit| {
                list(audit.lookups.iter().map(|ask| format!("{} {}", ask.node, ask.since)))
            }),
            Some(_) => self.bounds.clone(),
        }
    }
}
