//! `--site` with its accounts and its jobs, and its refusal where a scenario has the cluster.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use schedcheck::InputError;
use schedcheck::site::{self, Database, Imported, Release, Scale};
use schedcheck::trace::Trace;
use schedcheck::trace::site::add_own_jobs;
use schedcheck_models::{Focus, Offer, SiteNote};

use super::FuzzOptions;
use super::target::TargetSpec;

/// About how many a trace is played on. Each is a daemon, and slows every step.
const NODES_ON_SLURM: usize = 128;

#[derive(Args)]
pub struct SiteOptions {
    /// Take the cluster from this file, its includes and the gres.conf beside it
    #[arg(long, value_name = "SLURM_CONF")]
    pub site: Option<PathBuf>,
    /// How many of the site's nodes of each kind to keep [default: 4, or fewer on a site of many kinds]
    #[arg(long, value_name = "N|all", requires = "site")]
    pub site_nodes: Option<Scale>,
    /// The site's accounts: the file of `sacctmgr dump`, or the output of `sacctmgr -P show qos`; may be repeated
    #[arg(long, value_name = "DUMP", requires = "site")]
    pub accounts: Vec<PathBuf>,
    /// The site's own jobs: the output of sacct
    #[arg(long, value_name = "TRACE", requires = "site")]
    pub jobs_from: Option<PathBuf>,
}

#[derive(Args)]
pub struct NoSite {
    #[arg(long, hide = true, value_name = "SLURM_CONF", value_parser = refuse)]
    site: Option<PathBuf>,
}

fn refuse(_: &str) -> Result<PathBuf, &'static str> {
    Err(
        "only fuzz and diff, and replay, take --site. A scenario, and so a saved finding, has its own cluster",
    )
}

/// A Slurm that does not answer has no release here. The run then ends with the cause.
fn releases(target: &TargetSpec) -> Vec<Release> {
    let declared = target
        .releases()
        .iter()
        .filter_map(|place| TargetSpec::Slurm(place.clone()).new_target().describe().ok());
    declared.filter_map(|declared| declared.version.parse().ok()).collect()
}

/// The options that every one of the targets takes.
fn common_offers(targets: &[&TargetSpec]) -> Vec<Offer> {
    let mut each = targets.iter().map(|target| target.new_target().describe().unwrap_or_default().options);
    let mut offers = each.next().unwrap_or_default().to_vec();
    each.for_each(|own| {
        offers.retain(|offer| own.iter().any(|it| (it.holder, &it.key) == (offer.holder, &offer.key)))
    });
    offers
}

/// Sites that are read alike, for a trace to be played on.
pub struct ForTrace<const N: usize> {
    pub sites: [Imported; N],
    pub release: Option<Release>,
    pub scale: Scale,
    pub database: Database,
}

impl SiteOptions {
    /// Unless `--site-nodes` says otherwise, all keep the same part of their nodes.
    pub fn for_trace<const N: usize>(
        &self,
        confs: [&Path; N],
        trace: &Trace,
        target: &TargetSpec,
    ) -> Result<ForTrace<N>, InputError> {
        let (releases, database) = (releases(target), self.database(Some(trace))?);
        let load = |scale| {
            confs
                .iter()
                .map(|conf| site::load_with(&releases, conf, scale, &database))
                .collect::<Result<Vec<_>, _>>()
        };
        let scale = match self.site_nodes {
            Some(scale) => scale,
            None if releases.is_empty() => Scale::All,
            None => {
                let nodes = load(Scale::Small)?.iter().map(|site| site.report.nodes).max().unwrap_or(1);
                NonZeroUsize::new(nodes.div_ceil(NODES_ON_SLURM)).map_or(Scale::All, Scale::OneIn)
            }
        };
        let mut sites = load(scale)?.into_iter();
        let sites = confs.map(|_| sites.next().expect("there is a site for each file"));
        Ok(ForTrace { sites, release: releases.first().copied(), scale, database })
    }

    /// With what the jobs of the trace name.
    fn database(&self, trace: Option<&Trace>) -> Result<Database, InputError> {
        let mut database = Database::load(&self.accounts)?;
        database
            .add_owners(trace.iter().flat_map(|trace| &trace.details).map(|details| details.owner.clone()));
        Ok(database)
    }
}

/// Says why no job of the trace is left, after what the reader and the site have left out.
pub fn has_no_job(file: &Path, trace: &Trace, notes: &[SiteNote]) -> InputError {
    let odd = trace.oddities.iter().map(|(oddity, count)| format!("; {}: {count}", oddity.what()));
    let notes = notes.iter().map(|note| format!("; {} {}", note.settings.join(", "), note.why));
    InputError::new(file, format!("it has no job to play{}", odd.chain(notes).collect::<String>()))
}

/// Reads the site as each Slurm among the targets does, with its accounts and its own jobs.
pub fn load(fuzz: &FuzzOptions, targets: &[&TargetSpec]) -> Result<Option<Arc<Imported>>, InputError> {
    let options = &fuzz.site;
    let Some(file) = &options.site else { return Ok(None) };
    if fuzz.focus == Some(Focus::Bluegene) {
        return Err(InputError::new(
            file,
            "--site makes no Blue Gene, so --focus bluegene has nothing to check",
        ));
    }
    let releases: Vec<Release> = targets.iter().copied().flat_map(releases).collect();
    let trace = options.jobs_from.as_deref().map(Trace::load_with_details).transpose()?;
    let database = options.database(trace.as_ref())?;
    let mut imported = site::load_with(&releases, file, options.site_nodes.unwrap_or_default(), &database)?;
    if let Some((trace, file)) = trace.as_ref().zip(options.jobs_from.as_deref()) {
        let earlier = imported.report.notes.len();
        add_own_jobs(&mut imported, trace, &common_offers(targets));
        if imported.own_jobs.is_empty() {
            return Err(has_no_job(file, trace, &imported.report.notes[earlier + 1..]));
        }
    }
    Ok(Some(Arc::new(imported)))
}
