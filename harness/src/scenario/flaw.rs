//! What the checks of a scenario find.

use crate::yaml::Place;

/// A value that must be changed or taken out.
#[derive(Debug)]
pub(crate) struct Flaw {
    pub place: Place,
    pub cause: String,
}
