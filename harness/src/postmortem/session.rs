//! Sorts the judge's violations into findings, doubts and what a gap excuses.

use std::collections::{BTreeMap, BTreeSet};

use schedcheck_judge::{Gap, Judge, Tally};
use schedcheck_models::{NameMap, Occasion, Resources, Seconds, Subject, Violation};

use super::deeds::Deed;
use super::gaps::Inquiry;
use super::night::Night;

/// What is logged this soon after a command may be its effect.
const AFTERMATH: Seconds = Seconds(30);

/// A violation, with the places of the jobs that bear on it, the nearest first.
pub(crate) struct Seen {
    pub violation: Violation,
    pub(super) jobs: Vec<usize>,
    /// What the records say of it, beyond the judge's words.
    pub evidence: Option<String>,
}

pub(crate) struct Hearing {
    pub findings: Vec<Seen>,
    /// Those that a gap has excused.
    pub doubts: Vec<(Gap, Seen)>,
    /// The first and the number of the waits that no further file would settle, by their invariant.
    pub unsettled: BTreeMap<(Gap, String), (Seen, u64)>,
    pub tally: Tally,
    pub moments: u64,
    /// The error of a check of your own.
    pub failure: Option<String>,
}

pub(super) struct Session<'a> {
    pub night: &'a Night,
    pub judge: Judge,
    /// The jobs that the judge has been shown and still has.
    pub live: BTreeSet<usize>,
    pub capacities: NameMap<Resources>,
    /// The catalogue's words for options that have been set.
    pub options: BTreeSet<&'static str>,
    pub hearing: Hearing,
}

impl Session<'_> {
    /// A violation of several subjects stands for those that no gap excuses.
    pub fn weigh(&mut self, violations: Vec<Violation>) {
        for mut violation in violations {
            let inquiry = Inquiry { night: self.night, live: &self.live, world: self.judge.world() };
            let first = violation.subjects.first().copied();
            let mut answers =
                Vec::from_iter(inquiry.subjects(&violation).map(|own| (own, inquiry.ask(&violation, own))));
            answers.sort_by_key(|(_, answer)| answer.gap.is_some());
            let is_excused = |subject: &Subject| {
                answers.iter().any(|(own, answer)| *own == Some(*subject) && answer.gap.is_some())
            };
            if answers[0].1.gap.is_none() {
                violation.subjects.retain(|own| Some(*own) == first || !is_excused(own));
            }
            let answer = answers.swap_remove(0).1;
            self.add_words(&mut violation);
            let gap = answer.gap.filter(|&gap| self.judge.excuse(&violation, gap));
            let seen = Seen { violation, jobs: answer.jobs, evidence: answer.evidence };
            match gap {
                None => self.hearing.findings.push(seen),
                // One that another file would settle is told of.
                Some(gap @ (Gap::NoLog | Gap::NoSnapshots | Gap::NoSite | Gap::NoJobs)) => {
                    self.hearing.doubts.push((gap, seen))
                }
                Some(gap @ (Gap::Request | Gap::Change)) if seen.violation.invariant.starts_with("plan.") => {
                    self.hearing
                        .unsettled
                        .entry((gap, seen.violation.invariant.clone()))
                        .or_insert((seen, 0))
                        .1 += 1
                }
                Some(_) => {}
            }
        }
    }

    /// What the records tell of a signature, and the history has no form for.
    fn add_words(&self, Violation { signature, subjects, time, .. }: &mut Violation) {
        let (night, context) = (self.night, &mut signature.context);
        if !signature.after.contains(&Occasion::Audit) {
            let acts = night
                .deeds_in(*time - AFTERMATH, *time)
                .filter_map(|(_, deed)| if let Deed::Act(own) = deed { Some(own) } else { None });
            signature.after.extend(acts.map(|action| Occasion::Accepted(action.verb())));
            signature.after.retain(|own| *own != Occasion::Accepted(schedcheck_models::Verb::Submit));
        }
        context.extend(self.options.iter().map(|word| word.to_string()));
        let is_task =
            |subject: &Subject| super::gaps::job_of(subject).is_some_and(|name| name.as_str().contains('_'));
        context.extend(subjects.iter().any(is_task).then(|| "array".to_string()));
        context.retain(|word| {
            night.ground.has_site || word != "no multifactor" && !word.starts_with("schedulerparameters")
        });
    }
}
