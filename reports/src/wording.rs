//! Phrases that every format shares.

use schedcheck_models::{Capabilities, Violation};

use crate::{Against, Difference, Finding, Report, Reruns};

const MOST_ITEMS: usize = 8;

pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// With commas between the thousands.
pub fn grouped<N: Into<u128>>(number: N) -> String {
    match number.into() {
        small @ ..1_000 => small.to_string(),
        large => format!("{},{:03}", grouped::<u128>(large / 1_000), large % 1_000),
    }
}

/// The first few items, and how many more there are.
pub fn few(items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = items.len().checked_sub(MOST_ITEMS).filter(|more| *more > 0);
    items.take(MOST_ITEMS).chain(more.map(|more| format!("and {more} more"))).collect()
}

pub fn cut(text: &str, most_chars: usize) -> String {
    text.char_indices().nth(most_chars).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}

pub fn name_of(target: &Capabilities) -> String {
    format!("{} {}", target.name, target.version).trim().into()
}

pub fn headline(violation: &Violation) -> String {
    format!("{}: {}", violation.invariant, violation.signature.symptom)
}

fn examined(mut text: String, steps: usize, shrunk_from: Option<usize>, reruns: Option<Reruns>) -> String {
    text.extend(shrunk_from.map(|length| format!("; shrunk from {} to {steps}", counted(length, "step"))));
    text.extend(
        reruns.map(|reruns| format!("; came back in {} of {}", reruns.seen, counted(reruns.runs, "rerun"))),
    );
    text
}

pub fn sightings(finding: &Finding) -> String {
    let Finding { occurrences, case, seconds, .. } = finding;
    let place = match &finding.source {
        _ if finding.earlier => {
            format!("in an earlier run, and in {} of this one", counted(*occurrences, "case"))
        }
        Some(source) => format!("in {source}"),
        None => format!("in {}, first in case {case} after {seconds:.1} s", counted(*occurrences, "case")),
    };
    examined(place, finding.steps, finding.shrunk_from, finding.reruns)
        + &finding.against.as_ref().map(on_other).unwrap_or_default()
}

fn on_other(Against { target, seen, runs, why, undecided, .. }: &Against) -> String {
    let counts = match runs {
        0 => format!("; {target} did not play it"),
        _ => format!("; {target} showed it in {seen} of {}", counted(*runs, "play")),
    };
    let why = why.as_deref().and_then(|why| why.lines().next()).map(|why| format!(" ({why})"));
    counts + &why.unwrap_or_default() + if *undecided { "; that is too little to tell" } else { "" }
}

pub fn difference_sightings(difference: &Difference) -> String {
    let place = match &difference.source {
        Some(source) => format!("in {source}"),
        None => format!("in {}, shown for case {}", counted(difference.occurrences, "case"), difference.case),
    };
    examined(place, difference.steps, difference.shrunk_from, difference.reruns)
}

/// The line of a dead scheduler's log that says why it ended in this `kind` of way.
pub fn last_words<'a>(log: &'a str, kind: &str) -> &'a str {
    let cause = kind.rsplit(": ").next().unwrap_or(kind);
    let lines = || log.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    let fatal = || lines().find(|line| line.contains("fatal"));
    lines().find(|line| line.contains(cause)).or_else(fatal).or_else(|| lines().next()).unwrap_or("no answer")
}

pub fn date_of(report: &Report) -> Option<String> {
    report.date.as_ref().map(|date| format!("{} UTC", date.replacen('T', " ", 1)))
}
