//! The cases that a target must play for a profile. `certify` and `verify` play them alike.

use std::path::Path;

use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{Capabilities, Feature, Scenario, Target};

use super::Profile;
use crate::runner::{self, Outcome};
use crate::scenario::{self, Written};
use schedcheck_models::InputError;

pub(super) enum Exercise {
    Written(Box<Written>),
    Generated(u64),
}

pub(super) struct Syllabus {
    pub profile: &'static Profile,
    pub capabilities: Capabilities,
    /// Required features that the target does not declare. Nothing is played then.
    pub lacking: Vec<Feature>,
    pub exercises: Vec<Exercise>,
}

impl Exercise {
    pub fn name(&self) -> String {
        match self {
            Exercise::Written(written) => written.source.trim_end_matches(".yaml").into(),
            Exercise::Generated(number) => format!("campaign/{number:03}"),
        }
    }

    /// Its history's path in a bundle.
    pub fn path(&self) -> String {
        format!("{}/{}.json", super::bundle::HISTORIES, self.name())
    }
}

impl Syllabus {
    pub fn new(profile: &'static Profile, declared: &Capabilities) -> Result<Syllabus, InputError> {
        let capabilities = profile.narrowed(declared);
        let lacking: Vec<_> =
            profile.required().filter(|needed| !declared.features.contains(needed)).collect();
        let is_due = |written: &Written| {
            profile.areas.iter().any(|area| Path::new(&written.source).starts_with(area))
                && written.scenario.features().is_subset(&capabilities.features)
        };
        let written = scenario::built_in()?.into_iter().filter(is_due).map(Box::new).map(Exercise::Written);
        let all = written.chain((0..Profile::CASES).map(Exercise::Generated));
        let exercises = all.filter(|_| lacking.is_empty()).collect();
        Ok(Syllabus { profile, capabilities, lacking, exercises })
    }

    /// A generated case ends at its first violation. The outcome has the history.
    pub fn play(&self, exercise: &Exercise, target: &mut dyn Target) -> (Scenario, Outcome) {
        match exercise {
            Exercise::Written(written) => {
                let outcome = runner::record(target, &self.capabilities, &written.scenario, &mut |_| false);
                (written.scenario.clone(), outcome)
            }
            Exercise::Generated(number) => {
                let choices = Choices::for_case(Profile::SEED, *number);
                let generator = Generator::new(choices, &self.capabilities, Some(self.profile.focus));
                let (scenario, outcome) =
                    runner::record_generated(target, &self.capabilities, generator, &mut |_| true);
                (Scenario { name: format!("{}-case-{number}", self.profile.name), ..scenario }, outcome)
            }
        }
    }
}
