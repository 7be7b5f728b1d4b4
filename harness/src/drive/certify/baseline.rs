//! `--baseline`: a flaw of a case is inherited if another target shows it too, when it plays that very case.
//! Where both have the same binaries, so is a race of those: a fault that the target itself does not show again.

use std::path::Path;

use schedcheck_judge::Invariant;
use schedcheck_models::{Blame, Capabilities, InputError, Scenario, Target, Violation};
use schedcheck_reports::Statement;

use super::bundle::{Digests, HISTORIES, read, sha256};
use super::flaws::{Flaws, failure, judge};
use super::syllabus::{Exercise, Syllabus};
use crate::drive::NewTarget;
use crate::drive::sighting::shows;
use crate::runner::{self, Outcome, Rules};

/// For a fault that real daemons show only now and then.
const MOST_PLAYS: usize = 8;

pub(super) struct Baseline<'a> {
    syllabus: &'a Syllabus,
    capabilities: Capabilities,
    has_same_binaries: bool,
}

fn path(exercise: &Exercise, nth: usize) -> String {
    format!("{HISTORIES}/baseline/{}.{nth}.json", exercise.name())
}

fn path_again(exercise: &Exercise, nth: usize) -> String {
    format!("{HISTORIES}/again/{}.{nth}.json", exercise.name())
}

impl<'a> Baseline<'a> {
    pub fn of(syllabus: &'a Syllabus, statement: &Statement) -> Option<Self> {
        let capabilities = syllabus.narrowed(&statement.baseline.as_ref()?.declared);
        Some(Baseline { syllabus, capabilities, has_same_binaries: statement.has_baselines_binaries() })
    }

    fn play_again(&self, scenario: &Scenario, target: &mut dyn Target) -> (Scenario, Outcome) {
        self.play_as(&self.syllabus.capabilities, scenario, target)
    }

    fn play_as(
        &self,
        declared: &Capabilities,
        scenario: &Scenario,
        target: &mut dyn Target,
    ) -> (Scenario, Outcome) {
        let rules = Rules { declared, checks: &self.syllabus.checks };
        (scenario.clone(), runner::record(target, rules, scenario, &mut |_| false))
    }

    /// Whether the shared binaries are to blame for it, and each of these plays went to its end without it.
    fn is_race(&self, violation: &Violation, beside: &[Violation], again: &[Outcome]) -> bool {
        let lacks_it = |play: &Outcome| play.error.is_none() && !shows(&play.violations, violation, beside);
        self.has_same_binaries
            && Invariant::blame(&violation.invariant) == Blame::Scheduler
            && again.iter().all(lacks_it)
    }

    /// The case as it is, and then without the plugins that the vendor's settings name, for a baseline that lacks them.
    fn forms(&self, scenario: &Scenario) -> Vec<Scenario> {
        let is_vendors = |key: &String| self.syllabus.slurm.get(key).is_some_and(|value| value.contains('/'));
        let mut forms = vec![scenario.clone(); 2];
        forms[1].cluster.slurm.retain(|key, _| !is_vendors(key));
        forms.dedup();
        forms
    }

    fn play(&self, scenario: &Scenario, target: &mut dyn Target) -> (Scenario, Outcome) {
        self.play_as(&self.capabilities, scenario, target)
    }

    /// Takes from `own` what this play has too. Returns whether that is anything.
    fn inherit(
        &self,
        exercise: &Exercise,
        own: &mut Flaws,
        beside: &[Violation],
        (scenario, outcome): &(Scenario, Outcome),
    ) -> bool {
        let (theirs, before) = (Flaws::of(&self.capabilities, exercise, scenario, outcome), own.count());
        let is_shown = |wanted: &mut Violation| shows(&outcome.violations, wanted, beside);
        own.inherited.extend(own.violations.extract_if(.., is_shown));
        own.inherited_shortfalls
            .extend(own.shortfalls.extract_if(.., |text| theirs.shortfalls.contains(text)));
        own.is_declined &= !theirs.is_declined;
        own.count() < before
    }

    /// Plays a case until it has shown each flaw, and returns the paths and the plays of those that showed one.
    pub fn record(
        &self,
        exercise: &Exercise,
        (scenario, outcome): (&Scenario, &Outcome),
        (new_target, certified): (NewTarget, &mut dyn Target),
    ) -> Vec<(String, Outcome)> {
        let mut target = None;
        let (mut own, mut kept) =
            (Flaws::of(&self.syllabus.capabilities, exercise, scenario, outcome), Vec::new());
        for _ in 0..if self.capabilities.deterministic { 1 } else { MOST_PLAYS } {
            if own.count() == 0 || crate::interrupt::is_requested() {
                break;
            }
            let (target, forms) = (&mut **target.get_or_insert_with(new_target), self.forms(scenario));
            let mut played = self.play(&forms[0], target);
            if let Some(plainer) = forms.get(1).filter(|_| played.1.promises.is_none()) {
                played = self.play(plainer, target);
            }
            if failure(&played.1).is_none() && self.inherit(exercise, &mut own, &outcome.violations, &played)
            {
                kept.push((path(exercise, kept.len() + 1), played.1));
            }
        }
        let mut again = Vec::new();
        while own.violations.iter().any(|violation| self.is_race(violation, &outcome.violations, &again)) {
            if again.len() == MOST_PLAYS {
                kept.extend((1..).map(|nth| path_again(exercise, nth)).zip(again));
                break;
            }
            again.push(self.play_again(scenario, certified).1);
        }
        kept
    }

    /// Takes from `own` what the plays in the bundle show, and returns their digests.
    pub fn assess(
        &self,
        exercise: &Exercise,
        (scenario, outcome): (&Scenario, &Outcome),
        own: &mut Flaws,
        root: &Path,
    ) -> Result<Digests, InputError> {
        let mut digests = Digests::new();
        for name in
            (1..=MOST_PLAYS).map(|nth| path(exercise, nth)).take_while(|name| root.join(name).exists())
        {
            let json = read(&root.join(&name))?;
            let judged =
                |form: &Scenario| judge(&root.join(&name), &json, |answers| self.play(form, answers));
            let played =
                self.forms(scenario).iter().map(judged).reduce(Result::or).expect("a case has a form")?;
            self.inherit(exercise, own, &outcome.violations, &played);
            digests.insert(name, sha256(&json));
        }
        if root.join(path_again(exercise, 1)).exists() {
            let mut again = Vec::new();
            for name in (1..=MOST_PLAYS).map(|nth| path_again(exercise, nth)) {
                let json = read(&root.join(&name))?;
                again.push(judge(&root.join(&name), &json, |answers| self.play_again(scenario, answers))?.1);
                digests.insert(name, sha256(&json));
            }
            let is_race = |violation: &mut Violation| self.is_race(violation, &outcome.violations, &again);
            own.inherited.extend(own.violations.extract_if(.., is_race));
        }
        Ok(digests)
    }
}
