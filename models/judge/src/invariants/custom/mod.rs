//! `custom.NAME`: a user's own checks.
//!
//! Such a check states what a site wants, whatever the cause of a breach. So it has no excuses, its violations are
//! never consequences, and they taint nothing.

mod sight;
mod waits;
mod watch;

use std::sync::Arc;

use schedcheck_models::Subject;

pub use crate::catalog::Rule;
pub use sight::Sight;
pub(super) use watch::Watch;

/// A rule of your own. Each case has a fresh one, which may remember earlier moments.
pub trait Check {
    /// Called after each moment. An error ends the run, which then cannot pass.
    fn check(&mut self, cluster: &Sight, tests: &mut Tests) -> Result<(), String>;
}

impl<F: FnMut(&Sight, &mut Tests)> Check for F {
    fn check(&mut self, cluster: &Sight, tests: &mut Tests) -> Result<(), String> {
        self(cluster, tests);
        Ok(())
    }
}

/// What a check has tested in one moment.
#[derive(Default)]
pub struct Tests {
    applied: u64,
    breaches: Vec<(Option<Subject>, String)>,
}

impl Tests {
    /// Applies the rule once. A subject is reported again only after a moment in which it broke nothing.
    pub fn expect(&mut self, holds: bool, about: Option<Subject>, observed: impl FnOnce() -> String) {
        self.applied += 1;
        if !holds {
            self.breaches.push((about, observed()));
        }
    }

    /// Counts so many applications that held.
    pub fn held(&mut self, count: u64) {
        self.applied += count;
    }
}

type NewCheck = Arc<dyn Fn() -> Box<dyn Check> + Send + Sync>;

/// The checks of a run.
#[derive(Clone, Default)]
pub struct Checks(Vec<(Arc<Rule>, NewCheck)>);

impl Checks {
    pub const NONE: &Checks = &Checks(Vec::new());

    /// `new` makes the check for each case.
    ///
    /// # Panics
    ///
    /// If there is a check of that name already.
    pub fn with<C: Check + 'static>(
        mut self,
        rule: Rule,
        new: impl Fn() -> C + Send + Sync + 'static,
    ) -> Self {
        assert!(self.rule(&rule.id).is_none(), "two checks are named {}", rule.id);
        self.0.push((Arc::new(rule), Arc::new(move || Box::new(new()))));
        self
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.0.iter().map(|(rule, _)| &**rule)
    }

    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules().find(|rule| rule.id == id)
    }

    /// The first of these ids that is not among them.
    pub fn lacks<'a>(&self, ids: &'a [String]) -> Option<&'a str> {
        ids.iter().map(String::as_str).find(|id| self.rule(id).is_none())
    }
}
