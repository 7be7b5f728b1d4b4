//! The catalogued fault that fits a violation. Records show only a part of a signature, so a name may rest on
//! conditions that they cannot show.

use std::cmp::Reverse;

use schedcheck_models::{Occasion, Verb, Violation};
use schedcheck_reports::counted;

use super::night::Night;
use crate::known::{KnownFault, Symptom, View, faults, faults_that_log};

/// How the words begin that no record has.
const UNSEEN: [&str; 14] = [
    "option ",
    "usage factor",
    "job buffer refused",
    "throttled array",
    "maint reservation",
    "node list changed",
    "minimum time",
    "a limit on",
    "several limits",
    "other job: array",
    "other job: several qos",
    "past its limit",
    "left before",
    "billions of",
];
/// Records lack the plan that tells this from any other job that is still waiting.
const COARSE: &str = "passed within a coarse plan";
/// The verbs of which the log tells.
#[rustfmt::skip]
const LOGGED: [Verb; 13] = [
    Verb::Crash, Verb::Down, Verb::Drain, Verb::Hold, Verb::Reconfigure, Verb::Release, Verb::RemoveNodes,
    Verb::RemovePartition, Verb::Restart, Verb::Resume, Verb::ResumeNode, Verb::Suspend, Verb::Update,
];

pub(crate) struct Naming {
    pub fault: Option<&'static KnownFault>,
    /// What that fault needs too, and no file shows.
    unseen: Vec<String>,
    /// Those that fit as well, or less well.
    pub others: Vec<&'static KnownFault>,
    version: Option<String>,
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(['.', '-', ',', ' ']).map_while(|part| part.parse().ok()).collect()
}

/// The catalogue's releases of plain Slurm, the oldest first.
fn releases() -> impl DoubleEndedIterator<Item = String> {
    let names =
        Vec::from_iter(View::all().filter_map(|view| view.name().strip_prefix("slurm-").map(String::from)));
    names.into_iter().filter(|name| !name.contains('-'))
}

/// The release itself, or the two between which it lies.
fn nearest(version: &str) -> Vec<String> {
    let own = numbers(version);
    let order = |name: &String| numbers(name).iter().zip(&own).map(|(a, b)| a.cmp(b)).find(|own| own.is_ne());
    let below = releases().rfind(|name| order(name).is_none_or(|own| own.is_lt()));
    below.into_iter().chain(releases().find(|name| order(name).is_none_or(|own| own.is_gt()))).collect()
}

/// How many of a symptom's conditions the violation meets, and those that no file could show. Absent if it fails one.
fn fit(
    night: &Night,
    symptom: &Symptom,
    Violation { signature, .. }: &Violation,
) -> Option<(usize, Vec<String>)> {
    let is_blind = night.records.log_parts.is_empty() || !night.ground.has_site;
    let is_rebuilt =
        signature.after.iter().any(|own| matches!(own, Occasion::Accepted(verb) if verb.rebuilds()));
    let (mut met, mut unseen) = (0, Vec::new());
    if let Some(after) = &symptom.after {
        let may_be = |own: &Occasion| match own {
            // It shows only as a restart or a reconfigure.
            Occasion::Accepted(Verb::AddNodes) => is_rebuilt,
            Occasion::Accepted(verb) => !LOGGED.contains(verb),
            _ => false,
        };
        match after.iter().any(|own| signature.after.contains(own)) {
            true => met += 1,
            false => unseen.push(format!(
                "`{}`",
                after.iter().find(|own| may_be(own) || night.records.log_parts.is_empty())?
            )),
        }
    }
    for word in &symptom.with {
        // What befell a job may be known, and not in which state.
        let deed =
            word.split_once(" while ").filter(|(_, state)| *state == "completing").map(|(deed, _)| deed);
        let is_near = deed.is_some_and(|deed| {
            signature.context.iter().any(|own| own.starts_with(&format!("{deed} while ")))
        });
        let is_unseen = UNSEEN.iter().any(|start| word.starts_with(start))
            && (!word.starts_with("node list") || signature.context.contains("rebuild"));
        match signature.context.contains(word) {
            true => met += 1,
            false if is_blind || is_near || is_unseen => unseen.push(word.clone()),
            false => return None,
        }
    }
    if symptom.symptom == COARSE && signature.symptom != COARSE {
        unseen.push("a plan for the job that was later than the running jobs' limits allowed".into());
    }
    Some((met, unseen))
}

impl Naming {
    pub fn of(night: &Night, violation: &Violation) -> Naming {
        let (version, own) = (night.version.as_deref(), &violation.signature.symptom);
        let nearest = version.map(nearest).unwrap_or_default();
        let logged = faults_that_log(&violation.observed);
        let mut fitting = Vec::new();
        for fault in faults() {
            let is_mended = fault
                .fix
                .as_deref()
                .zip(version)
                .is_some_and(|(fix, own)| !numbers(fix).is_empty() && numbers(fix) <= numbers(own));
            let is_on = |symptom: &&Symptom| {
                let has =
                    |release: &String| symptom.releases.as_ref().unwrap_or(&fault.releases).has(release);
                !is_mended && nearest.iter().all(has) && releases().any(|own| has(&own))
            };
            let is_its = |symptom: &&Symptom| {
                let mut words = [&symptom.symptom].into_iter().chain(&symptom.also);
                let is_coarse = own == "still waiting" && symptom.symptom == COARSE;
                let is_logged = symptom.invariant == "counter.no-underflow"
                    && logged.iter().any(|own| own.name == fault.name);
                symptom.invariant == violation.invariant
                    && (words.any(|words| words.eq_ignore_ascii_case(own))
                        || is_coarse
                        || is_logged && !own.contains('_'))
            };
            let fits = fault
                .symptoms
                .iter()
                .filter(is_on)
                .filter(is_its)
                .filter_map(|symptom| fit(night, symptom, violation));
            fitting.extend(fits.min_by_key(rank).map(|fit| (fit, fault)));
        }
        fitting.sort_by_key(|(fit, _)| rank(fit));
        let is_ahead = match &fitting[..] {
            [] => false,
            [((met, unseen), _)] => {
                *met > 0
                    || unseen.is_empty()
                    || unseen.len() == 1 && version.is_some() && night.ground.has_site
            }
            [(best, _), (next, _), ..] => best.1.is_empty() && rank(best) < rank(next),
        };
        let best = is_ahead.then(|| fitting.remove(0));
        let (fault, unseen) = best.map_or((None, Vec::new()), |((_, unseen), fault)| (Some(fault), unseen));
        Naming {
            fault,
            unseen,
            others: fitting.into_iter().map(|(_, fault)| fault).collect(),
            version: version.map(String::from),
        }
    }

    /// The release that heals the fault, if one is known.
    pub fn healed_in(&self) -> Option<String> {
        let fault = self.fault?;
        let fixed = fault
            .fix
            .as_deref()
            .and_then(|fix| fix.split([',', ' ']).next())
            .filter(|own| !numbers(own).is_empty());
        let last = releases().rfind(|own| fault.releases.has(own))?;
        fixed.map(String::from).or(releases().skip_while(|own| *own != last).nth(1))
    }

    pub fn sentence(&self) -> String {
        let release = self.version.as_ref().map_or("any release".into(), |own| format!("Slurm {own}"));
        let others = Vec::from_iter(self.others.iter().map(|own| own.name.as_str())).join(", ");
        let Some(fault) = self.fault else {
            return match self.others.len() {
                0 => format!("The catalogue knows no such fault of {release}."),
                count => format!(
                    "The records do not tell which fault it is; {} of {release} could be it: {others}.",
                    counted(count, "fault")
                ),
            };
        };
        let condition = if self.unseen.is_empty() {
            String::new()
        } else {
            format!(", if there was also what no file shows: {}", self.unseen.join(", "))
        };
        let healing = match self.healed_in() {
            Some(release) => format!("That is healed in {release}."),
            None => format!("No release heals it, up to {}.", releases().next_back().unwrap_or_default()),
        };
        let others = if others.is_empty() { others } else { format!(" It could also be {others}.") };
        format!("The records fit {}{condition}. {healing}{others}", fault.name)
    }
}

fn rank((met, unseen): &(usize, Vec<String>)) -> (bool, Reverse<usize>, usize) {
    (!unseen.is_empty(), Reverse(*met), unseen.len())
}
