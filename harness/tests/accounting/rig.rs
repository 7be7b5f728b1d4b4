//! Plays a scenario through a target whose answers can be tampered with, and keeps its audits.

use schedcheck::{runner, scenario};
use schedcheck_models::*;

pub fn built_in(name: &str) -> Scenario {
    let scenario = scenario::gather(&[name.into()]).unwrap().remove(0).scenario;
    assert!(!scenario.steps.iter().any(|step| matches!(step, Step::Expect(_))), "{name}");
    scenario
}

/// On four nodes of two CPUs. `cluster` is more keys, and `steps` the items of a list.
pub fn parse(cluster: &str, steps: &str) -> Scenario {
    let nodes = r#"nodes: [{names: "n[1-4]", cpus: 2}]"#;
    let text = format!("schema: 1\ncluster: {{accounting: true, {nodes}, {cluster}}}\nsteps: [{steps}]\n");
    scenario::parse("test.yaml".as_ref(), &text).unwrap()
}

type Tamper<'a> = Box<dyn Fn(&Audit, &mut Books) + 'a>;

#[derive(Default)]
pub struct Rig<'a> {
    pub tamper: Option<Tamper<'a>>,
    /// What a crash does instead, on a target that declares that it may lose the last minute.
    pub crash_does: Option<Action>,
    /// Declared besides the target's own.
    pub quirks: &'a [&'a str],
}

impl<'a> Rig<'a> {
    pub fn tampering(tamper: impl Fn(&Audit, &mut Books) + 'a) -> Rig<'a> {
        Rig { tamper: Some(Box::new(tamper)), ..Rig::default() }
    }
}

#[derive(Default)]
pub struct Played {
    pub violations: Vec<Violation>,
    pub error: Option<TargetError>,
    /// Each with its time.
    pub audits: Vec<(Seconds, Audit, Books)>,
}

impl Played {
    /// `words` begin the symptom, or what was expected.
    pub fn has(&self, invariant: &str, words: &str) -> bool {
        let is_it = |seen: &Violation| {
            seen.invariant == invariant
                && [&seen.signature.symptom, &seen.expected].iter().any(|text| text.starts_with(words))
        };
        self.violations.iter().any(|seen| is_it(seen) && !seen.consequence)
    }

    pub fn rollup(&self, period: Period) -> Option<&Rollup> {
        let mut all =
            self.audits.iter().flat_map(|(_, audit, books)| audit.periods.iter().zip(&books.rollups));
        all.find(|(other, _)| **other == period).map(|(_, rollup)| rollup)
    }

    pub fn hour(&self, hour: u64) -> Rollup {
        self.rollup(Period::hour_of(Seconds::hours(hour))).expect("the hour was read").clone()
    }

    pub fn charges(&self, hour: u64) -> Vec<u64> {
        self.hour(hour).charges.iter().map(|charge| charge.used).collect()
    }

    pub fn audit_times(&self) -> Vec<u64> {
        self.audits.iter().map(|(time, ..)| time.0).collect()
    }
}

struct Rigged<'a> {
    inner: &'a mut dyn Target,
    rig: Rig<'a>,
    now: Seconds,
    played: Played,
}

impl Target for Rigged<'_> {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.inner.describe()?;
        capabilities.quirks.extend(self.rig.quirks.iter().map(|name| name.to_string()));
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let (mut promises, observation) = self.inner.start(cluster)?;
        if self.rig.crash_does.is_some() {
            promises.crash_loses = Seconds::minutes(1);
        }
        Ok((promises, observation))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let instead = self.rig.crash_does.as_ref().filter(|_| actions == [Action::Crash]);
        let stepped = self.inner.step(at, instead.map_or(actions, std::slice::from_ref))?;
        self.now = stepped.1.now;
        Ok(stepped)
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        let mut books = self.inner.audit(audit)?;
        self.rig.tamper.iter().for_each(|tamper| tamper(audit, &mut books));
        self.played.audits.push((self.now, audit.clone(), books.clone()));
        Ok(books)
    }
}

pub fn play<'a>(inner: &'a mut dyn Target, scenario: &Scenario, rig: Rig<'a>) -> Played {
    let mut target = Rigged { inner, rig, now: Seconds::ZERO, played: Played::default() };
    let capabilities = target.describe().unwrap();
    let outcome = runner::play(&mut target, &capabilities, scenario, &mut |_| false);
    assert_eq!(outcome.skipped, []);
    Played { violations: outcome.violations, error: outcome.error, ..target.played }
}
