//! `diff --site` between two releases of Slurm: gathers what the upgrade check needs.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use schedcheck::drive::decide::{self, Adapter, Upgrade};
use schedcheck::drive::diff::Against;
use schedcheck::drive::{Campaign, Setup};
use schedcheck::site::{AsWritten, Database};
use schedcheck::slurm::Location;
use schedcheck::{InputError, OutDir};
use schedcheck_reports::DiffReport;

use super::adapters::slurm_adapter_with;
use super::target::TargetSpec;
use super::{FuzzOptions, Shared};

/// With the other stages, the check then ends within ten minutes.
const DEFAULT_TIME: Duration = Duration::from_secs(240);
pub const SHRINK_TIME: Duration = Duration::from_secs(20);

pub struct Check {
    pub campaign: Campaign,
    written: AsWritten,
    misread: Option<String>,
    has_accounts: bool,
    /// From the old release to the new.
    releases: Vec<Location>,
}

impl Check {
    /// Nothing, unless a site is to go from one Slurm to another.
    pub fn of(
        fuzz: Option<&FuzzOptions>,
        [old, new]: [&TargetSpec; 2],
        via: &[TargetSpec],
    ) -> Result<Option<Check>, InputError> {
        let all = Vec::from_iter([old].into_iter().chain(via).chain([new]));
        let slurm =
            |spec: &&TargetSpec| if let TargetSpec::Slurm(dir) = spec { Some(dir.clone()) } else { None };
        let site = fuzz.and_then(|fuzz| Some((fuzz, fuzz.site.site.as_deref()?)));
        let Some(((fuzz, file), releases)) = site.zip(all.iter().map(slurm).collect()) else {
            let cause = "it takes --site, and each release is slurm or slurm:DIR";
            return if via.is_empty() { Ok(None) } else { Err(InputError::new(Path::new("--via"), cause)) };
        };
        let (mut campaign, misread) = match super::play::campaign_of(fuzz, &[old, new]) {
            Ok(campaign) => (campaign, None),
            Err(error) => (super::play::campaign_of(fuzz, &[old])?, Some(error.to_string())),
        };
        if fuzz.time.is_none() && fuzz.cases.is_none() {
            campaign.time = campaign.time.min(Some(DEFAULT_TIME));
        }
        let written = schedcheck::site::as_written(file)?;
        Ok(Some(Check {
            campaign,
            written,
            misread,
            has_accounts: Database::load(&fuzz.site.accounts)?.has_dump(),
            releases,
        }))
    }

    pub fn run(&self, setup: &Setup, against: &Against, shared: &Shared) -> Result<DiffReport, InputError> {
        let hops = TargetSpec::Upgrade(self.releases.clone());
        let out = OutDir::open(&shared.out, &hops.to_string())?
            .with_known(&shared.known)
            .with_foreign_code(super::foreign::given());
        let adapter = |dir: &Location| -> Adapter {
            let dir = dir.clone();
            Arc::new(move |options| slurm_adapter_with(&dir, &[], options))
        };
        let upgrade = Upgrade {
            site: self.campaign.site.as_ref().expect("a check has a site"),
            written: &self.written,
            misread: self.misread.clone(),
            has_script: shared.job_submit.is_some(),
            has_accounts: self.has_accounts,
            adapters: [0, self.releases.len() - 1].map(|place| adapter(&self.releases[place])),
            hops: (&hops.for_run(&shared.out, shared.patience), &out),
            patience: shared.patience,
        };
        Ok(decide::decide(setup, against, &self.campaign, &upgrade))
    }
}
