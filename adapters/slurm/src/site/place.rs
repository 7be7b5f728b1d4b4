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
    CgroupConf,
    Included(Rc<Place>),
}

impl File {
    pub fn name(&self) -> &'static str {
        match self {
            File::SlurmConf => "slurm.conf",
            File::GresConf => "gres.conf",
            File::TopologyConf => "topology.conf",
            File::CgroupConf => "cgroup.conf",
            File::Included(place) => place.file.name(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Place {
    pub file: File,
    pub line: usize,
}

impl Place {
    /// Where no message has named slurm.conf before it.
    pub fn with_file(&self) -> String {
        let is_unnamed = self.file.name() == File::SlurmConf.name();
        format!("{self}{}", if is_unnamed { " of slurm.conf" } else { "" })
    }

    pub fn error(&self, cause: impl fmt::Display) -> SiteError {
        SiteError(format!("{self}: {cause}"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        match &self.file {
            File::SlurmConf => Ok(()),
            File::Included(place) => write!(f, " of the file included at {place}"),
            file => write!(f, " of {}", file.name()),
        }
    }
}
