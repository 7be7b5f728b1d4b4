//! Every excuse has a row in which it applies, and one just outside it in which its invariant fires.

use std::collections::BTreeSet;

use schedcheck_judge::{Excuse, Invariant, Tally};

use super::case::Case;
use super::{TABLES, play};

/// A change that nothing explains is laid to a restart or a refusal, if the moment had nothing else.
fn fires(tally: &Tally, invariant: &Invariant) -> bool {
    let answering = [invariant.id, "state.preserved", "state.refusal"];
    tally.iter().any(|(other, count)| answering.contains(&other.id) && count.violated > 0)
}

/// Just outside a quirk is the same row without it. Just outside another excuse is a row of the same paragraph.
#[test]
fn every_excuse_has_a_row_inside_it_and_one_just_outside() {
    let mut proven = BTreeSet::new();
    for table in TABLES {
        let mut cases = Case::all_in(table);
        for paragraph in cases.chunk_by_mut(|a, b| a.paragraph == b.paragraph) {
            if paragraph.iter().all(|case| case.by.is_empty()) {
                continue;
            }
            let tallies: Vec<Tally> = paragraph.iter().map(|case| play::verdict(case).1).collect();
            for (case, tally) in paragraph.iter_mut().zip(&tallies) {
                for (invariant, excuse, _) in tally.excuses() {
                    if !case.by.iter().any(|name| name == excuse.name()) || fires(tally, invariant) {
                        continue;
                    }
                    let has_outside = match case.quirks.take(excuse.name()) {
                        Some(quirk) => {
                            let without = play::verdict(case).1;
                            case.quirks.insert(quirk);
                            fires(&without, invariant)
                        }
                        None => tallies.iter().any(|other| fires(other, invariant)),
                    };
                    proven.extend(has_outside.then_some(excuse));
                }
            }
        }
    }
    // tests/twins proves these, which take two plays or a table of options.
    let is_of_twins = |excuse: &Excuse| {
        excuse.name().starts_with("option-on-") || excuse.invariants().all(|own| own.id.starts_with("twin."))
    };
    // tests/postmortem proves those of a history with gaps.
    let is_elsewhere = |excuse: &Excuse| is_of_twins(excuse) || excuse.name().starts_with("gap-");
    let unproven: Vec<Excuse> =
        Excuse::all().filter(|excuse| !proven.contains(excuse) && !is_elsewhere(excuse)).collect();
    assert!(
        unproven.is_empty(),
        "these lack a quiet row `[by NAME]`, or a firing one beside it: {unproven:?}"
    );
}

/// Most releases are not at hand, and a misspelt name would show only on them.
#[test]
fn some_release_of_slurm_declares_each_quirk() {
    let dialects = include_str!("../../../../adapters/slurm/src/dialect.rs");
    for quirk in Excuse::all().filter(|excuse| excuse.is_quirk()) {
        assert!(dialects.contains(&format!("\"{quirk}\"")), "{quirk}");
    }
}
