//! The cases that a target must play for a profile. `certify` and `verify` play them alike.

use std::collections::BTreeMap;
use std::path::Path;

use schedcheck_judge::{Checks, Choices, Generator};
use schedcheck_models::{Capabilities, Cluster, Feature, Holder, Offer, Scenario, Target};
use schedcheck_reports::Statement;
use schedcheck_slurm::overrides::set;

use super::Profile;
use crate::drive::campaign::with_settings;
use crate::runner::{self, Outcome, Rules};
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
    /// The vendor's settings, which every case has.
    pub slurm: BTreeMap<String, String>,
    pub checks: Checks,
    has_baseline: bool,
}

impl Exercise {
    pub fn source(&self) -> Option<&str> {
        if let Exercise::Written(written) = self { Some(&written.source) } else { None }
    }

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

/// Of the target's options, the judge needs only those that the vendor has set.
fn narrowed(profile: &Profile, declared: &Capabilities, slurm: &BTreeMap<String, String>) -> Capabilities {
    let cluster = Cluster { slurm: slurm.clone(), ..Cluster::default() };
    let given =
        cluster.options().filter_map(|option| Offer::find(&declared.options, Holder::Cluster, &option));
    Capabilities { options: given.cloned().collect(), ..profile.narrowed(declared) }
}

impl Syllabus {
    pub fn new(
        statement: &Statement,
        profile: &'static Profile,
        checks: &Checks,
    ) -> Result<Syllabus, InputError> {
        let (declared, slurm) = (&statement.declared, statement.slurm.clone());
        let capabilities = narrowed(profile, declared, &slurm);
        let lacking: Vec<_> =
            profile.required().filter(|needed| !declared.features.contains(needed)).collect();
        let is_due = |written: &Written| {
            profile.areas.iter().any(|area| Path::new(&written.source).starts_with(area))
                && written.scenario.features().is_subset(&capabilities.features)
                && declared.buffer_tool.as_ref().is_none_or(|tool| tool.can_play(&written.scenario))
        };
        let configured = |mut written: Written| {
            slurm.iter().for_each(|(key, value)| _ = set(&mut written.scenario.cluster.slurm, key, value));
            Exercise::Written(Box::new(written))
        };
        let written = scenario::built_in()?.into_iter().filter(is_due).map(configured);
        let all = written.chain((0..Profile::CASES).map(Exercise::Generated));
        let exercises = all.filter(|_| lacking.is_empty()).collect();
        Ok(Syllabus {
            profile,
            capabilities,
            lacking,
            exercises,
            slurm,
            checks: checks.clone(),
            has_baseline: statement.baseline.is_some(),
        })
    }

    pub fn narrowed(&self, declared: &Capabilities) -> Capabilities {
        narrowed(self.profile, declared, &self.slurm)
    }

    /// A generated case ends at its first violation, unless that may be inherited. The outcome has the history.
    pub fn play(&self, exercise: &Exercise, target: &mut dyn Target) -> (Scenario, Outcome) {
        let rules = Rules { declared: &self.capabilities, checks: &self.checks };
        match exercise {
            Exercise::Written(written) => {
                let outcome = runner::record(target, rules, &written.scenario, &mut |_| false);
                (written.scenario.clone(), outcome)
            }
            Exercise::Generated(number) => {
                let choices = Choices::for_case(Profile::SEED, *number);
                let generator = Generator::new(choices, &self.capabilities, Some(self.profile.focus));
                let generator = with_settings(generator, &self.slurm);
                let (scenario, outcome) =
                    runner::record_generated(target, rules, generator, &mut |_| !self.has_baseline);
                (Scenario { name: format!("{}-case-{number}", self.profile.name), ..scenario }, outcome)
            }
        }
    }
}
