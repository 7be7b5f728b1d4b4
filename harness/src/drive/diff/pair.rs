//! Plays one scenario on both targets.

use schedcheck_judge::{Checks, Generator};
use schedcheck_models::{Capabilities, Features, Scenario, Target, TargetError};
use schedcheck_reports::{Change, Parting};

use super::schedule::first_difference;
use crate::runner::{self, Outcome, Rules};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Target,
    Against,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Target, Side::Against];

    pub fn other(self) -> Side {
        if self == Side::Target { Side::Against } else { Side::Target }
    }

    /// What a finding of this side alone is.
    pub fn change(self) -> Change {
        if self == Side::Target { Change::Broke } else { Change::Healed }
    }

    pub fn option(self) -> &'static str {
        if self == Side::Target { "--target" } else { "--against" }
    }
}

pub(super) struct Pair<'a> {
    pub targets: [&'a mut dyn Target; 2],
    /// Each side's own, except that both avoid what either does, so that they skip the same steps.
    pub declared: [Capabilities; 2],
    pub shared: Capabilities,
    checks: &'a Checks,
}

/// One scenario on both targets.
pub(super) struct Outcomes([Outcome; 2]);

fn lacked(needed: &Features, declared: &Capabilities) -> Option<String> {
    let words: Vec<&str> = needed.difference(&declared.features).map(|feature| feature.word()).collect();
    (!words.is_empty()).then(|| words.join(", "))
}

pub(super) fn is_cut(outcome: &Outcome) -> bool {
    outcome.history.as_ref().is_some_and(|history| history.is_cut())
}

impl<'a> Pair<'a> {
    pub fn new(
        targets: [&'a mut dyn Target; 2],
        mut declared: [Capabilities; 2],
        checks: &'a Checks,
    ) -> Self {
        let [target, against] = &declared;
        let shared = Capabilities {
            features: &target.features & &against.features,
            lacks: &target.lacks | &against.lacks,
            deterministic: target.deterministic && against.deterministic,
            avoid: [&target.avoid[..], &against.avoid[..]].concat(),
            bluegene: if target.bluegene == Default::default() { against.bluegene } else { target.bluegene },
            options: target.options.iter().filter(|offer| against.options.contains(offer)).cloned().collect(),
            ..target.clone()
        };
        declared.iter_mut().for_each(|own| own.avoid = shared.avoid.clone());
        Pair { targets, declared, shared, checks }
    }

    pub fn lacking_on(&self, side: Side, needed: &Features) -> Option<String> {
        let words = lacked(needed, &self.declared[side as usize])?;
        Some(format!("{} does not declare {words}", side.option()))
    }

    /// For each side that lacks some of these features, a sentence that says so.
    pub fn lacking(&self, needed: &Features) -> Vec<String> {
        Side::BOTH.into_iter().filter_map(|side| self.lacking_on(side, needed)).collect()
    }

    fn play_on(&mut self, side: Side, scenario: &Scenario) -> Outcome {
        let rules = Rules { declared: &self.declared[side as usize], checks: self.checks };
        runner::record(self.targets[side as usize], rules, scenario, &mut |_| false)
    }

    pub fn play(&mut self, scenario: &Scenario) -> Outcomes {
        Outcomes(Side::BOTH.map(|side| self.play_on(side, scenario)))
    }

    /// Nothing, unless both targets can play it.
    pub fn replay(&mut self, scenario: &Scenario) -> Option<Outcomes> {
        let is_declared = scenario.features().is_subset(&self.shared.features);
        is_declared.then(|| self.play(scenario)).filter(|played| played.errors().next().is_none())
    }

    /// The generator follows `--target`, and `--against` gets the steps that it made.
    pub fn generate(&mut self, generator: Generator) -> (Scenario, Outcomes) {
        let rules = Rules { declared: &self.declared[0], checks: self.checks };
        let (scenario, first) = runner::record_generated(self.targets[0], rules, generator, &mut |_| false);
        let second =
            if first.error.is_some() { Default::default() } else { self.play_on(Side::Against, &scenario) };
        (scenario, Outcomes([first, second]))
    }
}

impl Outcomes {
    pub fn outcome(&self, side: Side) -> &Outcome {
        &self.0[side as usize]
    }

    pub fn errors(&self) -> impl Iterator<Item = (Side, &TargetError)> {
        Side::BOTH.into_iter().filter_map(|side| Some((side, self.outcome(side).error.as_ref()?)))
    }

    pub fn parting(&self) -> Option<Parting> {
        first_difference(self.0[0].history.as_ref()?, self.0[1].history.as_ref()?)
    }

    pub fn died_at_start(&self) -> impl Iterator<Item = Side> {
        Side::BOTH.into_iter().filter(|&side| self.outcome(side).died_at_start())
    }

    pub fn has_death(&self) -> bool {
        self.0.iter().any(is_cut)
    }
}
