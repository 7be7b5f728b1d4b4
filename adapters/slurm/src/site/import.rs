//! The steps from the files' text to a cluster, for each release that will run it.

use schedcheck_models::write::cluster_lines;
use schedcheck_models::{Hostlist, Scenario, SiteModel, SiteReport};

use super::accounts::{self, Database, Terms};
use super::conf::Conf;
use super::key::SiteKey;
use super::layout::lay_out;
use super::limits::MAX_HOSTLIST_NAMES;
use super::notes::Notes;
use super::place::{Result, SiteError};
use super::records::{Includes, Reader};
use super::release::Release;
use super::texts::Texts;
use super::thinning::{Scale, thin};
use super::{gres_conf, nodes, partitions, policy, switches, unused};

#[derive(Debug, Clone, PartialEq)]
pub struct Imported {
    pub site: SiteModel,
    pub report: SiteReport,
    pub key: SiteKey,
    /// The jobs of the site's trace, with which a campaign begins. An import leaves it empty.
    pub own_jobs: Vec<Scenario>,
}

/// Reads a site without a topology.conf as the newest release does, and touches no file.
///
/// ```
/// use schedcheck_slurm::site::{Scale, parse};
///
/// let text = "NodeName=c[1-100] CPUs=8\nPartitionName=batch Nodes=ALL\n";
/// let imported = parse(text, "", &mut |_| Err("there is no such file".into()), Scale::Small).unwrap();
/// assert_eq!((imported.report.nodes, imported.report.kept_nodes), (100, 4));
/// ```
pub fn parse(slurm_conf: &str, gres_conf: &str, includes: &mut Includes, scale: Scale) -> Result<Imported> {
    parse_for(&[], &Texts { slurm_conf, gres_conf, ..Texts::default() }, includes, scale)
}

/// Reads the files as these releases do, or as the newest if there is none.
///
/// All get the same cluster, so it is an error if they read different ones: a run would hide that change.
pub fn parse_for(
    releases: &[Release],
    texts: &Texts,
    includes: &mut Includes,
    scale: Scale,
) -> Result<Imported> {
    let first = releases.first().copied().unwrap_or(Release::NEWEST);
    let notes = &mut Notes::new(first);
    if releases.is_empty() {
        let why = format!("no target is a Slurm, so the files are read as Slurm {first} reads them");
        notes.overridden("the release", &why);
    }
    if texts.has_topology_yaml {
        notes.left_out("topology.yaml", "takes the place of topology.conf from Slurm 25.05, but is not read");
    }
    let mut imported = read(texts, includes, scale, notes)?;
    for &other in releases.iter().filter(|&&other| other != first) {
        notes.release = other;
        if read(texts, includes, scale, notes)?.site != imported.site {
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

fn read(texts: &Texts, includes: &mut Includes, scale: Scale, notes: &mut Notes) -> Result<Imported> {
    Hostlist::within_total(MAX_HOSTLIST_NAMES, || {
        assemble(Reader::new(includes, notes).read(texts)?, texts.database, scale, notes)
    })
}

/// The first half of an import.
pub(super) fn sorted(texts: &Texts, includes: &mut Includes, notes: &mut Notes) -> Result<Conf> {
    Hostlist::within_total(MAX_HOSTLIST_NAMES, || Reader::new(includes, notes).read(texts))
}

/// The second half.
pub(super) fn build(
    conf: Conf,
    database: Option<&Database>,
    scale: Scale,
    notes: &mut Notes,
) -> Result<Imported> {
    Hostlist::within_total(MAX_HOSTLIST_NAMES, || assemble(conf, database, scale, notes))
}

fn assemble(
    mut conf: Conf,
    database: Option<&Database>,
    scale: Scale,
    notes: &mut Notes,
) -> Result<Imported> {
    let enforces_limits = accounts::enforces_limits(&conf);
    let mut inventory = nodes::inventory(&mut conf, notes)?;
    gres_conf::describe(&mut conf, &mut inventory, notes)?;
    let mut members = partitions::read(&mut conf, &inventory, notes)?;
    let mut site = policy::read(&mut conf, &inventory, &mut members, notes)?;
    let tree = switches::read(&mut conf, &inventory, site.cluster.select, notes)?;
    let kept = thin(&inventory, &members, &tree, scale, notes);
    let mut key = SiteKey::of(&inventory, &members, &kept.nodes);
    let gates = members.iter_mut().map(|own| std::mem::take(&mut own.gate)).collect();
    let report = lay_out(&mut site, &inventory, members, &tree, kept, notes);
    let terms = Terms { gates, enforces_limits, has_every_node: report.kept_nodes == report.nodes };
    key.owners = accounts::add(database, terms, &conf, &mut site, notes);
    unused::add(&mut site);
    notes.leave_out(conf.settings, "");
    let report = SiteReport { cluster_lines: cluster_lines(&site.cluster), ..report };
    Ok(Imported { site, report, key, own_jobs: Vec::new() })
}
