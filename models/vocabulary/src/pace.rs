//! How long a health check or a stage of a buffer takes.

use std::fmt;
use std::str::FromStr;

use super::Seconds;
use super::spelling::{ParseError, spelled};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Pace {
    #[default]
    Instant,
    /// Lasts until an action ends it, which also says whether it fails.
    Held,
    /// To a target, the same as `Held`: the runner sends that action after this long.
    Timed(Seconds),
}

impl Pace {
    pub fn waits(self) -> bool {
        self != Pace::Instant
    }

    /// When the runner ends what began at `since`.
    pub fn ends(self, since: Seconds) -> Option<Seconds> {
        match self {
            Pace::Timed(length) => Some(since + length),
            _ => None,
        }
    }
}

impl FromStr for Pace {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.trim().to_ascii_lowercase().as_str() {
            "instant" => Ok(Pace::Instant),
            "held" => Ok(Pace::Held),
            _ => text
                .parse()
                .map(Pace::Timed)
                .map_err(|_| ParseError::new(text, "a pace", "use instant, held or a time such as 5m")),
        }
    }
}

impl fmt::Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Pace::Instant => f.write_str("instant"),
            Pace::Held => f.write_str("held"),
            Pace::Timed(length) => length.fmt(f),
        }
    }
}

spelled!(Pace, "instant, held or a time such as 5m", deserialize_str);
