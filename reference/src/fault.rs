//! Faults that can be planted in the reference, to show that the invariants catch them.

use std::fmt;
use std::str::FromStr;

use schedcheck_models::ParseError;

macro_rules! faults {
    ($($variant:ident = $name:literal, $trips:literal, $about:literal;)+) => {
        /// One bug. Search for a variant's name to find the line that plants it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Fault {
            $(#[doc = $about] $variant),+
        }

        impl Fault {
            pub const ALL: &[Fault] = &[$(Fault::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Fault::$variant => $name),+
                }
            }

            /// What goes wrong, in one sentence.
            pub fn about(self) -> &'static str {
                match self {
                    $(Fault::$variant => $about),+
                }
            }

            /// The id of the invariant that must catch this, or a prefix such as `plan.`.
            pub fn trips(self) -> &'static str {
                match self {
                    $(Fault::$variant => $trips),+
                }
            }
        }
    };
}

faults! {
    CompletingSlip = "completing-slip", "plan.",
        "Backfill leaves completing nodes out of its plan.";
    SuspendedUnderflow = "suspended-underflow", "counter.",
        "A reconfigure or restart rebuilds the counters without a suspended job's memory and GRES.";
    IdleShownMixed = "idle-shown-mixed", "node.state",
        "Without node sharing, an idle node shows as mixed while a job completes there.";
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Fault {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let wanted = text.trim().to_ascii_lowercase().replace('_', "-");
        Fault::ALL.iter().copied().find(|fault| fault.name() == wanted).ok_or_else(|| {
            ParseError(format!(
                "`{}` is not a fault: `schedcheck list faults` names them",
                text.escape_debug()
            ))
        })
    }
}
