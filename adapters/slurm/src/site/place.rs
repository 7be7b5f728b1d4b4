//! Where in the files something stands, and the errors that say so.

use std::fmt;
use std::rc::Rc;

/// The place, if there is one, and the cause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SiteError(pub(super) String);

pub type Result<T> = std::result::Result<T, SiteError>;

/// An included file is known by the line that includes it, because its path is the site's own.
#[derive(Debug, Clone)]
pub enum File {
    SlurmConf,
    GresConf,
    TopologyConf,
    Included(Rc<Place>),
}

#[derive(Debug, Clone)]
pub struct Place {
    pub file: File,
    pub line: usize,
}

impl Place {
    pub fn error(&self, cause: impl fmt::Display) -> SiteError {
        SiteError(format!("{self}: {cause}"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        match &self.file {
            File::SlurmConf => Ok(()),
            File::GresConf => f.write_str(" of gres.conf"),
            File::TopologyConf => f.write_str(" of topology.conf"),
            File::Included(place) => write!(f, " of the file included at {place}"),
        }
    }
}
