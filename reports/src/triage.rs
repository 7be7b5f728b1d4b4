//! The order in which every format lists findings, and which of them are symptoms of one fault.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schedcheck_models::Severity;

use crate::report::{Finding, Status};
use crate::sentence::sentence;

/// Known findings say so themselves. New ones count as one fault if one known entry would accept both, or if
/// the same steps end in both. One that a campaign had no time to shrink joins those with its symptom.
fn are_one_fault(earlier: &Finding, later: &Finding) -> bool {
    let (a, b) = (&earlier.violation, &later.violation);
    if earlier.recorded.is_some() {
        return earlier.known == later.known && earlier.fault.is_some() && earlier.fault == later.fault;
    } else if earlier.known || later.known {
        let is_same_entry = earlier.reason == later.reason && a.invariant == b.invariant;
        return earlier.known == later.known
            && earlier.fault == later.fault
            && (earlier.fault.is_some() || is_same_entry);
    }
    if earlier.inherited != later.inherited {
        return false;
    }
    let is_alike = a.invariant == b.invariant && a.signature.symptom == b.signature.symptom;
    (is_alike && (a.signature == b.signature || later.inherited || later.is_raw() || earlier.is_raw()))
        || (earlier.step_lines == later.step_lines && earlier.cluster_lines == later.cluster_lines)
}

/// Puts new findings before inherited and known ones and the gravest first, and gives each its `group` and `summary`.
/// Those below `fail_on` are tolerated.
pub fn triage(findings: &mut [Finding], fail_on: Option<Severity>) {
    for finding in findings.iter_mut() {
        finding.tolerated = !finding.known && !finding.inherited && Some(finding.severity()) < fail_on;
        finding.summary = sentence(finding);
    }
    findings.sort_by_cached_key(|own| {
        (own.known, own.inherited, Reverse(own.severity()), own.status(), own.is_raw(), own.case)
    });
    let mut groups = 0;
    for index in 0..findings.len() {
        let kin = findings[..index].iter().find(|earlier| are_one_fault(earlier, &findings[index]));
        groups += u32::from(kin.is_none());
        findings[index].group = kin.map_or(groups, |kin| kin.group);
    }
    findings.sort_by_cached_key(|own| (own.known, own.inherited, Reverse(own.severity()), own.group));
}

/// The number of the folder in which a scenario is saved: `findings/3/scenario.yaml` has 3.
pub(crate) fn folder_number(scenario: Option<&str>) -> Option<usize> {
    scenario?.split('/').nth(1)?.parse().ok()
}

/// A finding as a report lists it.
#[derive(Clone, Copy)]
pub(crate) struct Listed<'a> {
    pub finding: &'a Finding,
    /// Its status, or what a `diff` makes of it.
    pub label: &'static str,
    pub is_healed: bool,
    /// That of its folder. One that was not saved has a number past those.
    pub number: usize,
}

impl Listed<'_> {
    pub fn name(self) -> String {
        format!("{} {}", if self.is_healed { "healed" } else { "finding" }, self.number)
    }

    pub fn anchor(self) -> String {
        format!("finding-{}{}", if self.is_healed { "healed-" } else { "" }, self.number)
    }

    pub fn status(self) -> Status {
        if self.is_healed { Status::Passed } else { self.finding.status() }
    }

    pub fn is_new(self) -> bool {
        !self.finding.known && !self.finding.inherited
    }
}

/// The symptoms of one fault. There is at least one, and the gravest is first.
pub(crate) struct Fault<'a>(pub Vec<Listed<'a>>);

impl<'a> Fault<'a> {
    /// Of findings that [`triage`] has ordered.
    pub fn all_of(
        findings: &'a [Finding],
        is_healed: bool,
        label: impl Fn(Status) -> &'static str,
    ) -> Vec<Self> {
        let saved = |finding: &Finding| folder_number(finding.scenario.as_deref());
        let mut unsaved = findings.iter().filter_map(saved).max().unwrap_or(0).saturating_add(1)..;
        let mut groups: BTreeMap<u32, Vec<Listed>> = BTreeMap::new();
        for finding in findings {
            let number = saved(finding).or_else(|| unsaved.next()).unwrap_or_default();
            let listed = Listed { finding, label: label(finding.status()), is_healed, number };
            groups.entry(finding.group).or_default().push(listed);
        }
        groups.into_values().map(Fault).collect()
    }

    pub fn gravest(&self) -> Listed<'a> {
        self.0[0]
    }

    /// The name and the title that a known file gives it.
    pub fn known_as(&self) -> Option<String> {
        let Finding { fault, fault_title, .. } = self.gravest().finding;
        Some(Vec::from_iter([fault.as_deref()?].into_iter().chain(fault_title.as_deref())).join(": "))
    }

    pub fn title(&self) -> String {
        self.known_as().unwrap_or_else(|| self.gravest().finding.summary.clone())
    }

    /// One line of a ranked list.
    pub fn line(&self) -> String {
        let names = crate::wording::few(self.0.iter().map(|listed| listed.name()));
        format!("{} ({})", self.title(), names.join(", "))
    }
}
