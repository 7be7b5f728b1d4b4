//! Reads a site's slurm.conf and gres.conf as a cluster that generated cases can run on.
//!
//! Only what a module here takes by name reaches the cluster. No note and no error quotes the files,
//! because they hold host names, addresses, paths and passwords.

mod files;
mod gres;
mod keys;
mod layout;
mod nodes;
mod notes;
mod partitions;
mod policy;
mod records;
mod scheduler;
mod syntax;

use schedcheck_models::SiteReport;
use schedcheck_models::{Hostlist, SiteModel};

pub use self::files::load;
pub use self::layout::Scale;
use self::notes::Notes;
use self::records::Reader;
use schedcheck_models::write::cluster_lines;

/// Of all files together, counting a `DEFAULT` line or a node set each time that it is used.
pub const MAX_BYTES: usize = 16 << 20;
const MAX_INCLUDE_DEPTH: usize = 8;
const MAX_INCLUDES: usize = 1_000;
/// Of partitions, of node sets, and of licenses.
const MAX_NAMED: usize = 2_000;
const MAX_GRES_OF_NODE: usize = 32;
const MAX_HOSTLIST_NAMES: u64 = 4_000_000;

/// The place, if there is one, and the cause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SiteError(String);

type Result<T> = std::result::Result<T, SiteError>;

/// Gives the text of the file that an `Include` line names, or a cause that does not hold the name.
pub type Includes<'a> = dyn FnMut(&str) -> std::result::Result<String, String> + 'a;

#[derive(Debug, Clone, PartialEq)]
pub struct Imported {
    pub site: SiteModel,
    pub report: SiteReport,
}

/// Touches no file. `gres_conf` is empty where a site has none.
///
/// ```
/// use schedcheck_slurm::site::{Scale, parse};
///
/// let text = "NodeName=c[1-100] CPUs=8\nPartitionName=batch Nodes=ALL\n";
/// let imported = parse(text, "", &mut |_| Err("there is no such file".into()), Scale::Small).unwrap();
/// assert_eq!((imported.report.nodes, imported.report.kept_nodes), (100, 4));
/// ```
pub fn parse(slurm_conf: &str, gres_conf: &str, includes: &mut Includes, scale: Scale) -> Result<Imported> {
    Hostlist::within_total(MAX_HOSTLIST_NAMES, || {
        let notes = &mut Notes::default();
        let mut conf = Reader::new(includes, notes).read(slurm_conf, gres_conf)?;
        let mut inventory = nodes::inventory(&mut conf, notes)?;
        gres::add_types(&mut conf, &mut inventory, notes)?;
        let members = partitions::read(&mut conf, &inventory, notes)?;
        let mut site = policy::read(&mut conf, &members, notes)?;
        let report = layout::lay_out(&mut site, &inventory, members, scale, notes);
        notes.leave_out(conf.settings, "");
        let report =
            SiteReport { cluster_lines: cluster_lines(&site.cluster), notes: notes.finish(), ..report };
        Ok(Imported { site, report })
    })
}
