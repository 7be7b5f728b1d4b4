//! What is read of a site.

use super::accounts::Database;

/// What a site's files hold. One that it lacks is empty.
#[derive(Clone, Copy, Default)]
pub struct Texts<'a> {
    pub slurm_conf: &'a str,
    pub gres_conf: &'a str,
    pub topology_conf: &'a str,
    /// It is not read, and gets a note.
    pub has_topology_yaml: bool,
    pub database: Option<&'a Database>,
}
