//! Whether the upgrade itself holds: each hop is made with jobs running, queued and held, and with a filled database.

use schedcheck_models::{
    Action, After, Capabilities, Dependency, Feature, JobState, Name, Request, Scenario, Seconds, Step,
    Target, Violation,
};
use schedcheck_reports::{Answer, Decision, quoted};

use super::Upgrade;
use super::cast::{Cast, submit};
use crate::drive::diff::Against;
use crate::drive::examine::is_alike;
use crate::drive::setup::Setup;
use crate::runner::{self, Outcome};

const PARTITIONS: usize = 3;
const LIMIT: Seconds = Seconds::minutes(30);

fn steps(cast: &Cast, hops: usize, change: &Action) -> Vec<Step> {
    let mut steps = Vec::new();
    for hop in 1..=hops {
        let mut held = Vec::new();
        for (place, partition) in cast.cluster.partitions.iter().take(PARTITIONS).enumerate() {
            let name = |what: &str| format!("{what}{hop}_{place}x");
            let job = |minutes| Request {
                limit: Some(LIMIT),
                runtime: Some(Seconds::minutes(minutes)),
                ..cast.admitted(partition, hop + place)
            };
            let dependency = vec![Dependency { after: After::End, job: Name::new(&name("runs")) }];
            steps.extend([
                submit(&name("ends"), job(2)),
                submit(&name("runs"), Request { exclusive: true, ..job(25) }),
                submit(&name("follows"), Request { dependency, ..job(5) }),
                submit(&name("held"), Request { hold: true, ..job(5) }),
            ]);
            held.push(Step::Do(Action::Release(Name::new(&name("held")))));
        }
        steps.extend([
            Step::Advance(Seconds::minutes(10)),
            Step::Do(change.clone()),
            Step::Advance(Seconds::minutes(5)),
        ]);
        steps.extend(held.into_iter().chain([Step::Advance(Seconds::minutes(120))]));
    }
    steps
}

fn play(target: &mut dyn Target, declared: &Capabilities, scenario: &Scenario) -> Outcome {
    runner::record(target, declared, scenario, &mut |_| false)
}

/// How many jobs ran and how many waited as the hops were made, at the least.
fn load_at_hops(outcome: &Outcome) -> Option<[usize; 2]> {
    let exchanges = &outcome.history.as_ref()?.exchanges;
    let before =
        exchanges.windows(2).filter(|pair| pair[1].actions.contains(&Action::Upgrade)).map(|pair| &pair[0]);
    let count = |state| {
        before.clone().map(|own| own.observation.jobs.iter().filter(|job| job.state == state).count()).min()
    };
    Some([count(JobState::Running)?, count(JobState::Pending)?])
}

pub fn rehearse(setup: &Setup, against: &Against, upgrade: &Upgrade, decision: &mut Decision) {
    let mut untold = |why: String| {
        decision.because(Answer::CannotTell, "The upgrade itself was not rehearsed.".into(), vec![why], None);
    };
    let (mut target, out) = ((upgrade.hops.0)(), upgrade.hops.1);
    let declared = match target.describe().map_err(|error| error.to_string()) {
        Ok(declared) => declared,
        Err(why) if why.contains("reads the state of") || why.contains("is older than") => {
            let what =
                "Slurm does not make this jump: the saved jobs and the database would not be read.".into();
            let change = "Plan the upgrade in hops, and name each release between with `--via`.".into();
            return decision.because(Answer::NoGo, what, vec![why], Some(change));
        }
        Err(why) => return untold(why),
    };
    let accounting = upgrade.written.has_database() && declared.features.contains(&Feature::Accounting);
    let mut cast = Cast::of(&upgrade.site.site);
    cast.cluster.accounting = accounting;
    let with =
        |change| cast.scenario("rehearsal", steps(&cast, usize::from(declared.further_hops) + 1, &change));
    let rehearsal = with(Action::Upgrade);
    let outcome = play(&mut *target, &declared, &rehearsal);
    if let Some(error) = &outcome.error {
        return untold(error.to_string());
    }
    let known = setup.known.for_other(&declared);
    let fails = Setup { known, fail_on: setup.fail_on, ..Setup::new(upgrade.hops.0) };
    let mut found: Vec<Violation> =
        outcome.violations.iter().filter(|own| fails.fails(own)).cloned().collect();
    if !found.is_empty() {
        // It must come again, and not be what the old release does by itself.
        let again = play(&mut *target, &declared, &rehearsal).violations;
        let mut old = (against.new_target)();
        let alone = old
            .describe()
            .map(|own| play(&mut *old, &own, &with(Action::Restart)).violations)
            .unwrap_or_default();
        found.retain(|own| {
            again.iter().any(|it| is_alike(it, own)) && !alone.iter().any(|it| is_alike(it, own))
        });
        found.dedup_by(|a, b| is_alike(a, b));
    }
    match load_at_hops(&outcome) {
        _ if !found.is_empty() => {}
        Some([runs @ (1..), waits @ (1..)]) if outcome.history.as_ref().is_some_and(|own| !own.is_cut()) => {
            let books = if accounting { ", and a filled database" } else { "" };
            return decision.checked.push(format!(
                "The upgrade from {} held, with {runs} running and {waits} queued or held jobs at each hop{books}.",
                quoted(&declared.version)
            ));
        }
        _ => {
            return untold(
                outcome.refused.first().map_or("no job ran through a hop".into(), |own| own.why.clone()),
            );
        }
    }
    let replay = out.claim("rehearsal").and_then(|slot| out.save_scenario(&slot, &rehearsal)).ok();
    for Violation { invariant, signature, expected, observed, .. } in found.into_iter().take(5) {
        let what = format!(
            "The rehearsal of the upgrade fails: {}.",
            quoted(format!("{invariant}: {}", signature.symptom))
        );
        let evidence = [format!("expected: {expected}"), format!("observed: {observed}")]
            .into_iter()
            .chain(replay.clone());
        decision.because(Answer::NoGo, what, evidence.collect(), None);
    }
}
