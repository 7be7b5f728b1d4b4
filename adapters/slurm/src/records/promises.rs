//! What Slurm promises at a site.

use schedcheck_models::{Cluster, Name, NodeGroup, Planned, Promises, Seconds};

use super::site::{SCHEDULER, Site};
use crate::config::{Config, Registry};
use crate::dialect::Dialect;
use crate::names::Names;
use crate::overrides;
use crate::site::Release;

/// Without a version, or with one that is too old, the nearest that is known.
fn dialect(version: Option<&str>) -> &'static Dialect {
    let newest = Release::NEWEST.to_string();
    let known = Dialect::of(version.unwrap_or(&newest)).or_else(|_| Dialect::of("15.08"));
    known.expect("the table has that release")
}

/// What the adapter would promise under the site's parameters, and the release's quirks.
pub fn promises(site: &Site, version: Option<&str>) -> Result<(Promises, Vec<&'static str>), String> {
    let Cluster { backfill, window, resolution, preempt, ref slurm, .. } = site.cluster;
    let mut slurm = slurm.clone();
    slurm
        .retain(|key, _| [SCHEDULER, "OverTimeLimit", "ResvOverRun", "CompleteWait"].contains(&key.as_str()));
    if !site.pace.is_empty() {
        overrides::set(&mut slurm, SCHEDULER, &site.pace);
    }
    let nodes = vec![NodeGroup::new([Name::new("n1")].into_iter().collect())];
    let cluster =
        Cluster { nodes, backfill, window, resolution, preempt, slurm, ..Cluster::default() }.complete();
    let mut promises =
        Config::new(&cluster, &Names::default(), &mut Registry::new(&cluster), dialect(version))?.promises;
    if site.overtime > Seconds::ZERO {
        let least = site.overtimes.values().copied().fold(site.overtime, Seconds::min);
        (promises.leeway.overtime, promises.planned) = (least, Planned::None);
    }
    Ok((promises, dialect(version).quirks.concat()))
}
