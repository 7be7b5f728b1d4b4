//! What every format says of a run, whether it played one target or compared two.

use std::fmt;

use crate::triage::{Fault, Listed};
use crate::wording::{counted, few, name_of};
use crate::{
    Change, DiffReport, Difference, EarlierFinding, EarlierState, Finding, KnownEntry, KnownState, Note,
    Report, ScenarioResult, SlowCase, Status,
};

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub report: &'a Report,
    pub diff: Option<&'a DiffReport>,
}

impl<'a> From<&'a Report> for Run<'a> {
    fn from(report: &'a Report) -> Self {
        Run { report, diff: None }
    }
}

impl<'a> From<&'a DiffReport> for Run<'a> {
    fn from(diff: &'a DiffReport) -> Self {
        Run { report: &diff.report, diff: Some(diff) }
    }
}

/// The line that goes with the verdict. Only `subject` holds another program's text.
pub(crate) struct Summary {
    pub subject: String,
    pub result: String,
    pub extent: String,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} ({})", self.subject, self.result, self.extent)
    }
}

/// How one written scenario went.
pub(crate) struct ScenarioRow<'a> {
    pub source: &'a str,
    pub status: Status,
    /// Its status, or in a `diff` its result.
    pub word: String,
    pub why: &'a str,
    /// The steps that were skipped or refused.
    pub undone: Vec<String>,
}

fn undone(result: &ScenarioResult) -> Vec<String> {
    let lists = [("skipped", &result.skipped), ("refused", &result.refused)].into_iter();
    let lines = lists.flat_map(|(label, steps)| steps.iter().map(move |step| format!("{label} {step}")));
    few(lines.collect::<Vec<_>>().into_iter())
}

fn noted(Note { invariant, symptom, why, occurrences }: &Note) -> String {
    let why = if why.is_empty() { String::new() } else { format!("; {why}") };
    format!("{invariant}: {symptom} ({}{why})", counted(*occurrences, "case"))
}

impl<'a> Run<'a> {
    pub(crate) fn decision(self) -> Option<&'a crate::Decision> {
        self.diff?.decision.as_ref()
    }

    /// The verdict, or the answer of an upgrade check.
    pub(crate) fn word(self) -> String {
        self.decision().map_or(self.report.verdict.word().into(), |own| own.answer.word().to_uppercase())
    }

    fn count(self, status: Status) -> usize {
        self.report.findings.iter().filter(|finding| finding.status() == status).count()
    }

    fn gone(self) -> impl Iterator<Item = &'a KnownEntry> {
        self.report.known_entries.iter().filter(|entry| entry.state == KnownState::Gone)
    }

    fn earlier(self, state: EarlierState) -> Vec<String> {
        let line = |EarlierFinding { folder, invariant, symptom, why, .. }: &EarlierFinding| {
            let why = why.as_ref().map(|why| format!("; {why}")).unwrap_or_default();
            format!("{invariant}: {symptom} ({folder}{why})")
        };
        self.report.earlier.iter().filter(|own| own.state == state).map(line).collect()
    }

    pub(crate) fn summary(self) -> Summary {
        let report = self.report;
        let noun = if report.seed.is_some() { "case" } else { "scenario" };
        let noun = if report.workload.is_some() { "trace" } else { noun };
        let (mut subject, mut result) =
            (name_of(&report.target), counted(self.count(Status::Failed), "new finding"));
        if let Some((fail_on, count @ 1..)) = report.fail_on.zip(Some(self.count(Status::Tolerated))) {
            result += &format!(", {count} tolerated below {fail_on}");
        }
        let mut extent = Vec::new();
        if let Some(diff) = self.diff {
            let is_empty = !diff.counts.keys().any(|change| change.is_compared());
            let counts = diff.counts.iter().map(|(change, count)| format!("{change} {count}"));
            let counts: Vec<String> =
                is_empty.then(|| "nothing was compared".into()).into_iter().chain(counts).collect();
            subject += &format!(" against {}", name_of(&diff.against));
            result += &format!("; {}", counts.join(", "));
            extent.push(counted(diff.counts.values().sum::<u64>(), noun));
        } else {
            let against = report.campaign.as_ref().and_then(|own| own.against.as_ref());
            subject.extend(against.map(|against| format!(" against {against}")));
            let others = [
                (self.count(Status::Unconfirmed), "unconfirmed"),
                (self.count(Status::Inherited), "inherited"),
                (self.count(Status::Known), "known"),
                (self.earlier(EarlierState::Healed).len(), "healed"),
                (self.gone().count(), "gone"),
            ];
            result.extend(
                others
                    .iter()
                    .filter(|(count, _)| *count > 0)
                    .map(|(count, word)| format!(", {count} {word}")),
            );
            if !report.checked_something() && report.findings.is_empty() {
                result = "nothing was checked".into();
            }
            let unsupported =
                report.scenarios.iter().filter(|result| result.status == Status::Unsupported).count();
            // Only a certificate has both generated cases and written ones, and it counts the former.
            let unsupported = match report.seed {
                Some(_) => report.unsupported_cases + unsupported as u64,
                None => report.unsupported_cases.max(unsupported as u64),
            };
            extent.extend([counted(report.cases, noun), counted(report.steps, "step")]);
            extent.extend((unsupported > 0).then(|| format!("{} unsupported", counted(unsupported, noun))));
        }
        extent.push(counted(report.refused, "refused action"));
        extent.extend(report.seed.map(|seed| format!("seed {seed}")));
        let mut extent = report.postmortem.as_ref().map_or(extent, crate::Postmortem::extent);
        extent.push(format!("{:.1} s", report.seconds));
        Summary { subject, result, extent: extent.join(", ") }
    }

    /// New ones, known ones and healed ones, each with the gravest first.
    pub(crate) fn faults(self) -> Vec<Fault<'a>> {
        let label = |status| match (status, self.diff) {
            (Status::Unconfirmed, _) => "unconfirmed",
            (Status::Inherited, _) => "inherited",
            (Status::Tolerated, None) => "tolerated",
            (Status::Tolerated, Some(_)) => "broke, tolerated",
            (Status::Known, None) => "known",
            (Status::Known, Some(_)) => "broke, known",
            (_, None) => "failed",
            (_, Some(_)) => "broke",
        };
        let mut faults = Fault::all_of(&self.report.findings, false, label);
        faults.extend(self.diff.iter().flat_map(|diff| Fault::all_of(&diff.healed, true, |_| "healed")));
        faults
    }

    pub(crate) fn findings(self) -> Vec<Listed<'a>> {
        self.faults().into_iter().flat_map(|fault| fault.0).collect()
    }

    pub(crate) fn differences(self) -> &'a [Difference] {
        self.diff.map_or(&[], |diff| &diff.differences)
    }

    pub(crate) fn scenarios(self) -> Vec<ScenarioRow<'a>> {
        let why = |why: &'a Option<String>| why.as_deref().unwrap_or_default();
        let plain = self.report.scenarios.iter().map(|result| ScenarioRow {
            source: &result.source,
            status: result.status,
            word: result.status.to_string(),
            why: why(&result.why),
            undone: undone(result),
        });
        let compared = self.diff.iter().flat_map(|diff| &diff.comparisons).map(|compared| {
            let own = self
                .report
                .findings
                .iter()
                .filter(|finding| finding.source.as_ref() == Some(&compared.source));
            let status = match compared.change {
                Change::Broke => own.map(Finding::status).min().unwrap_or(Status::Known),
                Change::Healed | Change::Differs | Change::Same => Status::Passed,
                Change::Undecided | Change::Inconclusive => Status::Inconclusive,
                Change::Unsupported => Status::Unsupported,
            };
            let (source, word) = (&compared.source, compared.change.to_string());
            ScenarioRow { source, status, word, why: why(&compared.why), undone: Vec::new() }
        });
        plain.chain(compared).collect()
    }

    /// What limits the meaning of the verdict, each with a label. Only a target's own words have several lines.
    pub(crate) fn remarks(self) -> Vec<(&'static str, String)> {
        let of_site = self.report.site.iter().flat_map(crate::site::remarks);
        self.closing_remarks().into_iter().chain(of_site).collect()
    }

    /// Without those on a site, with which a terminal begins.
    pub(crate) fn closing_remarks(self) -> Vec<(&'static str, String)> {
        let report = self.report;
        let (mut remarks, mut avoided) = (Vec::new(), report.target.avoid.clone());
        if let Some(diff) = self.diff {
            remarks.extend(diff.on_both.iter().map(|note| ("on both", noted(note))));
            remarks.extend(diff.undecided.iter().map(|note| ("undecided", noted(note))));
            avoided.extend(
                diff.against.avoid.iter().filter(|avoid| !report.target.avoid.contains(avoid)).cloned(),
            );
        }
        remarks.extend(self.gone().map(|KnownEntry { file, entry, invariant, symptom, .. }| {
            ("gone", format!("entry {entry} of {file} no longer reproduces: {invariant}: {symptom}"))
        }));
        remarks.extend(self.earlier(EarlierState::Healed).into_iter().map(|text| ("healed", text)));
        let slow = report.slow_cases.iter().map(|SlowCase { case, seconds, steps, replay }| {
            let replay = replay.as_ref().map(|command| format!("; replay: {command}")).unwrap_or_default();
            format!("case {case} was ended after {seconds:.1} s, in step {steps}{replay}")
        });
        for (label, texts) in [
            ("not seen again", self.earlier(EarlierState::NotSeen)),
            ("not replayed", self.earlier(EarlierState::NotPlayed)),
            ("slow", slow.collect()),
        ] {
            remarks.extend(few(texts.into_iter()).into_iter().map(|text| (label, text)));
        }
        let label = if self.diff.is_some() { "avoided on both" } else { "avoided" };
        remarks.extend(avoided.iter().map(|avoid| {
            (label, format!("`{}` while a job is {}: {}", avoid.verb, avoid.while_job, avoid.why))
        }));
        let against = self.diff.map(|diff| ("quirks of --against", &diff.against));
        for (label, declared) in [("quirks", &report.target)].into_iter().chain(against) {
            let names = Vec::from_iter(declared.quirks.iter().map(String::as_str)).join(", ");
            remarks.extend((!names.is_empty()).then_some((label, names)));
        }
        remarks.extend((report.unsaved > 0).then(|| {
            let more = counted(report.unsaved, "more violation");
            ("not saved", format!("{more} that no finding explains, as a run saves only so many"))
        }));
        remarks.extend(few(report.script_reached.iter().cloned()).into_iter().map(|deed| {
            ("script", format!("{deed}, in a sandbox without the network and the data of this machine"))
        }));
        remarks.extend(report.postmortem.iter().flat_map(crate::Postmortem::remarks));
        for (label, texts) in [("unsupported", &report.unsupported_reasons), ("problem", &report.problems)] {
            remarks.extend(few(texts.iter().cloned()).into_iter().map(|text| (label, text)));
        }
        remarks
    }
}
