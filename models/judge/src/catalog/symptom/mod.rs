//! What an invariant can find wrong, and how grave that is.

/// Runs the body for every value of each gap.
macro_rules! for_every {
    ($body:expr;) => { $body };
    ($body:expr; $gap:ident: $kind:ty, $($others:tt)*) => {
        for &$gap in <$kind>::ALL {
            for_every!($body; $($others)*);
        }
    };
}

macro_rules! symptoms {
    (@ids [$($id:ident),*]) => { &[$(Id::$id),*] };
    ($($ids:tt {
        $($variant:ident $(($($gap:ident: $kind:ty),+))? = $spelling:literal, $severity:expr;)+
    })+) => {
        /// What is wrong. `Display` spells it as [`schedcheck_models::Signature::symptom`] stores it.
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Symptom {
            $($($variant $(($($kind),+))?,)+)+
            /// The target's own word for an underflow.
            Complaint(String),
            /// The target's own word for how it died.
            Death(String),
            /// A kind of subject, a role and a field in which twins differ.
            TwinField(String),
        }

        impl Symptom {
            /// All but those in a target's own words.
            #[allow(clippy::vec_init_then_push)]
            pub(super) fn closed() -> Vec<Symptom> {
                let mut all = Vec::new();
                $($(for_every!(all.push(Symptom::$variant $(($($gap),+))?); $($($gap: $kind,)+)?);)+)+
                all
            }

            #[allow(unused_variables)]
            pub fn severity(&self) -> Severity {
                match *self {
                    $($(Symptom::$variant $(($($gap),+))? => $severity,)+)+
                    Symptom::Complaint(_) => Severity::Policy,
                    Symptom::Death(_) => Severity::Crash,
                    Symptom::TwinField(ref words) => crate::twins::severity(words),
                }
            }

            pub(crate) fn invariants(&self) -> &'static [Id] {
                match self {
                    $($(Symptom::$variant { .. })|+ => symptoms!(@ids $ids),)+
                    Symptom::Complaint(_) => &[Id::NoUnderflow],
                    Symptom::Death(_) => &[Id::Alive],
                    Symptom::TwinField(_) => &[],
                }
            }
        }

        impl std::fmt::Display for Symptom {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                match self {
                    $($(Symptom::$variant $(($($gap),+))? => write!(f, $spelling),)+)+
                    Symptom::Complaint(words) | Symptom::Death(words) | Symptom::TwinField(words) => f.write_str(words),
                }
            }
        }
    };
}

pub(super) mod parts;
mod table;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schedcheck_models::{Severity, Violation};

use super::invariant::Id;
pub use table::Symptom;

/// By invariant and spelling. A failed `expect` has no invariant.
static SPELLED: LazyLock<BTreeMap<Option<Id>, BTreeMap<String, Symptom>>> = LazyLock::new(|| {
    let mut spelled: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for symptom in Symptom::closed() {
        let ids = symptom.invariants();
        for id in ids.iter().copied().map(Some).chain(ids.is_empty().then_some(None)) {
            spelled.entry(id).or_default().insert(symptom.to_string(), symptom.clone());
        }
    }
    spelled
});

impl Symptom {
    /// From the words of a stored file, in any letter case. Absent if that invariant has no such symptom.
    pub fn read(invariant: &str, spelling: &str) -> Option<Symptom> {
        let id = if invariant == Violation::EXPECT { None } else { Some(Id::named(invariant)?) };
        let spelling = spelling.trim();
        match (SPELLED.get(&id).and_then(|own| own.get(&spelling.to_ascii_lowercase())), id) {
            (Some(symptom), _) => Some(symptom.clone()),
            (None, Some(Id::NoUnderflow)) => Some(Symptom::Complaint(spelling.into())),
            (None, Some(Id::Alive)) => Some(Symptom::Death(spelling.into())),
            (None, Some(id)) if id.is_of_twin() => Some(Symptom::TwinField(spelling.into())),
            (None, _) => None,
        }
    }
}

/// Of any violation or failed `expect`. One in words that this release lacks is as grave as its invariant can be,
/// and one of an unknown invariant is `work`, so that no threshold lets it through by mistake.
pub fn severity(violation: &Violation) -> Severity {
    let gravest =
        || SPELLED.get(&Some(Id::named(&violation.invariant)?))?.values().map(Symptom::severity).max();
    let own = Symptom::read(&violation.invariant, &violation.signature.symptom);
    violation
        .custom_severity
        .or(own.map(|symptom| symptom.severity()))
        .or_else(gravest)
        .unwrap_or(Severity::Work)
}

#[cfg(test)]
mod tests {
    use schedcheck_models::{Seconds, Signature};

    use super::*;
    use crate::INVARIANTS;

    #[test]
    fn each_symptom_reads_back_under_each_of_its_invariants() {
        for symptom in Symptom::closed() {
            for id in symptom.invariants() {
                let read = Symptom::read(id.invariant().id, &symptom.to_string().to_uppercase());
                assert_eq!(read.as_ref(), Some(&symptom));
            }
        }
        let closed = INVARIANTS.iter().filter(|invariant| !invariant.key.is_of_twin());
        assert_eq!(SPELLED.len(), closed.count(), "all but target.alive, and `expect`");
    }

    #[test]
    fn any_stored_violation_has_a_severity() {
        for (invariant, symptom, wanted) in [
            ("job.time-limit", "end too early", Severity::Work),
            ("accounting.jobs", "end too early", Severity::Books),
            ("target.alive", "slurmctld exited", Severity::Crash),
            ("counter.no-underflow", "cpu_cnt underflow", Severity::Policy),
            ("scenario.expect", "start", Severity::Policy),
            ("accounting.jobs", "words of another release", Severity::Books),
            ("twin.restart", "job fate state", Severity::Work),
            ("twin.names", "node note Reason", Severity::Display),
            ("no.such-invariant", "", Severity::Work),
        ] {
            let violation = Violation {
                invariant: invariant.into(),
                signature: Signature { symptom: symptom.into(), ..Signature::default() },
                step: None,
                time: Seconds::ZERO,
                subjects: Vec::new(),
                expected: String::new(),
                observed: String::new(),
                consequence: false,
                custom_severity: None,
            };
            assert_eq!(severity(&violation), wanted, "{invariant}: {symptom}");
        }
    }
}
