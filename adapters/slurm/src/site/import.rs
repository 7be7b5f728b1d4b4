//! The steps from the files' text to a cluster, for each release that will run it.

use schedcheck_models::write::cluster_lines;
use schedcheck_models::{Hostlist, SiteModel, SiteReport};

use super::layout::{Scale, lay_out};
use super::limits::MAX_HOSTLIST_NAMES;
use super::notes::Notes;
use super::place::{Result, SiteError};
use super::records::{Includes, Reader};
use super::release::Release;
use super::{gres_conf, nodes, partitions, policy};

#[derive(Debug, Clone, PartialEq)]
pub struct Imported {
    pub site: SiteModel,
    pub report: SiteReport,
}

/// Reads the files as the newest release does, and touches none. `gres_conf` is empty where a site has none.
///
/// ```
/// use schedcheck_slurm::site::{Scale, parse};
///
/// let text = "NodeName=c[1-100] CPUs=8\nPartitionName=batch Nodes=ALL\n";
/// let imported = parse(text, "", &mut |_| Err("there is no such file".into()), Scale::Small).unwrap();
/// assert_eq!((imported.report.nodes, imported.report.kept_nodes), (100, 4));
/// ```
pub fn parse(slurm_conf: &str, gres_conf: &str, includes: &mut Includes, scale: Scale) -> Result<Imported> {
    parse_for(&[], slurm_conf, gres_conf, includes, scale)
}

/// Reads the files as these releases do, or as the newest if there is none.
///
/// All get the same cluster, so it is an error if they read different ones: a run would hide that change.
pub fn parse_for(
    releases: &[Release],
    slurm_conf: &str,
    gres_conf: &str,
    includes: &mut Includes,
    scale: Scale,
) -> Result<Imported> {
    let first = releases.first().copied().unwrap_or(Release::NEWEST);
    let notes = &mut Notes::new(first);
    if releases.is_empty() {
        let why = format!("no target is a Slurm, so the files are read as Slurm {first} reads them");
        notes.overridden("the release", &why);
    }
    let mut imported = read(slurm_conf, gres_conf, includes, scale, notes)?;
    for &other in releases.iter().filter(|&&other| other != first) {
        notes.release = other;
        if read(slurm_conf, gres_conf, includes, scale, notes)?.site != imported.site {
            return Err(SiteError(format!(
                "Slurm {first} and Slurm {other} make different clusters of this file, because of {}. Write \
                 out what the site means, so that both read it alike",
                notes.read_otherwise_by(first).join(" and ")
            )));
        }
    }
    imported.report.notes = notes.finish();
    Ok(imported)
}

fn read(
    slurm_conf: &str,
    gres_conf: &str,
    includes: &mut Includes,
    scale: Scale,
    notes: &mut Notes,
) -> Result<Imported> {
    Hostlist::within_total(MAX_HOSTLIST_NAMES, || {
        let mut conf = Reader::new(includes, notes).read(slurm_conf, gres_conf)?;
        let mut inventory = nodes::inventory(&mut conf, notes)?;
        gres_conf::add_types(&mut conf, &mut inventory, notes)?;
        let members = partitions::read(&mut conf, &inventory, notes)?;
        let mut site = policy::read(&mut conf, &inventory, &members, notes)?;
        let report = lay_out(&mut site, &inventory, members, scale, notes);
        notes.leave_out(conf.settings, "");
        let report = SiteReport { cluster_lines: cluster_lines(&site.cluster), ..report };
        Ok(Imported { site, report })
    })
}
