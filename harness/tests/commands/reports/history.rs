//! A recorded case is judged the same with no target, and a finding keeps one in which it showed.

use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck::runner::{judge_again, record_generated};
use schedcheck_judge::*;
use schedcheck_models::*;
use schedcheck_reference::Reference;
use schedcheck_reports::History;

fn recorded(fault: Option<&str>, focus: Focus, case: u64) -> (Vec<Violation>, History) {
    let mut target = Reference::new(fault.map(|fault| fault.parse().unwrap()));
    let capabilities = target.describe().unwrap();
    let generator = Generator::new(Choices::for_case(1, case), &capabilities, Some(focus));
    let (_, outcome) = record_generated(&mut target, &capabilities, generator, &mut |_| false);
    let saved = serde_json::to_string(&outcome.history.unwrap()).unwrap();
    (outcome.violations, serde_json::from_str(&saved).unwrap())
}

fn is_whole(history: &History) -> bool {
    judge_again(history, &mut |_| false).history.as_deref() == Some(history)
}

#[test]
fn a_saved_history_is_judged_as_its_case_was() {
    for (fault, focus) in [
        ("requeue-crashes", Focus::Scheduling),
        ("event-left-open", Focus::Accounting),
        ("buffer-size-32-bit", Focus::Cray),
        ("busy-midplane-looks-free", Focus::Bluegene),
    ] {
        let is_violated = |case| {
            let (violations, history) = recorded(Some(fault), focus, case);
            assert_eq!(judge_again(&history, &mut |_| false).violations, violations, "{fault} {case}");
            assert!(is_whole(&history), "{fault} {case}");
            !violations.is_empty()
        };
        assert!((0..1_000).any(is_violated), "{fault} never showed");
    }
}

#[test]
fn a_history_with_a_call_too_few_or_too_many_is_not_whole() {
    let (_, history) = recorded(None, Focus::Accounting, 0);
    let edits: [fn(&mut History); 5] = [
        |history| drop(history.exchanges.pop()),
        |history| drop(history.exchanges.remove(1)),
        |history| history.exchanges.push(history.exchanges[1].clone()),
        |history| history.exchanges[1].step = None,
        |history| history.exchanges.iter_mut().for_each(|exchange| exchange.readings.clear()),
    ];
    assert!(is_whole(&history));
    for (number, edit) in edits.into_iter().enumerate() {
        let mut edited = history.clone();
        edit(&mut edited);
        assert!(!is_whole(&edited), "edit {number}");
    }
}

#[test]
fn a_finding_keeps_a_history_in_which_it_showed() {
    // The fault shows in the first cluster only, in the first few, or in all.
    for faulty in [1, 10, usize::MAX] {
        let target = || crate::diff::unsteady(faulty);
        let campaign =
            Campaign { seed: 32, cases: Some(1), focus: Some(Focus::Scheduling), ..Campaign::default() };
        let finding = fuzz(&Setup::new(&target), &campaign).findings.remove(0);
        let again = judge_again(&finding.histories[0], &mut |_| true).violations.remove(0);
        assert_eq!(Violation { step: finding.violation.step, ..again }, finding.violation, "{faulty}");
    }
}
