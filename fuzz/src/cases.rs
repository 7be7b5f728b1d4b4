//! Cases on the reference, where no invariant may break.

use std::sync::LazyLock;

use schedcheck::runner::{self, Outcome};
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::Focus;
use schedcheck_models::{Capabilities, Target, Violation};
use schedcheck_reference::{Fault, Reference};

static FAULT: LazyLock<Option<Fault>> = LazyLock::new(|| {
    let name = std::env::var("SCHEDCHECK_FAULT").ok()?;
    Some(name.parse().unwrap_or_else(|_| {
        // A panic would be saved as a crash.
        eprintln!("error: SCHEDCHECK_FAULT names no planted fault; see `schedcheck list faults`");
        std::process::exit(2)
    }))
});

/// The one that SCHEDCHECK_FAULT plants.
pub fn fault() -> Option<Fault> {
    *FAULT
}

pub(crate) fn reference(fault: Option<Fault>) -> (Reference, Capabilities) {
    let mut target = Reference::new(fault);
    let capabilities = target.describe().expect("the reference describes itself");
    (target, capabilities)
}

/// A failed `expect` is no flaw of the reference.
pub(crate) fn flaw(outcome: &Outcome) -> Option<&Violation> {
    outcome.violations.iter().find(|violation| violation.invariant != Violation::EXPECT)
}

/// Plays the case that `schedcheck fuzz --focus AREA --bytes FILE` makes of the same bytes.
pub fn area(focus: Focus, bytes: &[u8]) {
    let (mut target, capabilities) = reference(fault());
    let generator = Generator::new(Choices::from_bytes(bytes), &capabilities, Some(focus));
    let (_, outcome) = runner::generate(&mut target, &capabilities, generator, &mut |_| true);
    if let Some(Violation { invariant, signature, .. }) = flaw(&outcome) {
        panic!(
            "{invariant}: {}\nshrink: schedcheck fuzz --target {} --focus {focus} --bytes FILE",
            signature.symptom, capabilities.name
        );
    }
    assert_eq!(outcome.error, None);
}
