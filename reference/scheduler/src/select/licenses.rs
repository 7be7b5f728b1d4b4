//! Licenses, which belong to the cluster and to no node.

use std::collections::BTreeMap;

use schedcheck_models::{Counts, LicenseView, Name, Seconds};

use super::{Complaints, Sign};
use crate::JobId;

#[derive(Debug)]
pub struct License {
    pub view: LicenseView,
    /// What each job holds, by the time at which it is sure to give it back.
    returns: BTreeMap<(Seconds, JobId), u64>,
    changed: bool,
}

impl License {
    pub fn free(&self) -> u64 {
        self.view.total.saturating_sub(self.view.used)
    }

    pub fn free_by(&self, time: Seconds) -> u64 {
        self.returns
            .range(..=(time, JobId::MAX))
            .fold(self.free(), |sum, (_, count)| sum.saturating_add(*count))
    }
}

#[derive(Debug, Default)]
pub struct Licenses(Vec<License>);

impl Licenses {
    pub fn new(totals: &Counts) -> Licenses {
        let views = totals.iter().map(|(&license, &total)| LicenseView { license, total, used: 0 });
        Licenses(views.map(|view| License { view, returns: BTreeMap::new(), changed: true }).collect())
    }

    pub fn get(&self, name: Name) -> Option<&License> {
        self.0.iter().find(|license| license.view.license == name)
    }

    pub fn book(&mut self, job: JobId, counts: &Counts, leaves: Seconds, sign: Sign, log: &mut Complaints) {
        for license in &mut self.0 {
            let Some(&count) = counts.get(&license.view.license) else { continue };
            match sign {
                Sign::Add => license.returns.insert((leaves, job), count),
                Sign::Remove => license.returns.remove(&(leaves, job)),
            };
            if !sign.apply(&mut license.view.used, count) {
                log.underflow("license", format_args!("{}", license.view.license), None);
            }
            license.changed = true;
        }
    }

    pub fn views(&mut self, all: bool) -> Vec<LicenseView> {
        let view =
            |license: &mut License| (std::mem::take(&mut license.changed) || all).then_some(license.view);
        self.0.iter_mut().filter_map(view).collect()
    }
}
