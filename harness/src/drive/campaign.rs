//! Which cases a campaign plays, and its bounds.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{Capabilities, Cluster, Feature, Features, Focus};
use schedcheck_reports::{CampaignPart, SiteReport};
use schedcheck_slurm::overrides::{USUAL_SCHEDULERS, set};
use schedcheck_slurm::site::Imported;

use super::demands::Origin;
use super::setup::Setup;

/// After this many cases in a row that the target could not play, more are pointless.
pub(super) const MOST_FAILURES: u32 = 5;
pub(super) const MOST_UNSUPPORTED: u32 = 1_000;
pub(super) const LEAST_SHRINKING: Duration = Duration::from_secs(5);
/// How many of the cases that the target could not play are described in the report.
pub(super) const MOST_LISTED: usize = 20;

#[derive(Debug, Clone, Default)]
pub struct Campaign {
    pub seed: u64,
    /// The campaign is cases 0 to `cases - 1`, over all its shards. Without it and `time`, it never ends.
    pub cases: Option<u64>,
    /// `fuzz` ends within this. A `diff` starts no case after it, and may shrink for a quarter as long again.
    pub time: Option<Duration>,
    pub focus: Option<Focus>,
    pub shard: Shard,
    /// The cluster of every case. Without it, each makes up its own.
    pub site: Option<Arc<Imported>>,
    /// The same, without a site's files.
    pub cluster: Option<Arc<Cluster>>,
    /// A seed for each step of case 0.
    pub first_steps: Option<Arc<[u64]>>,
    /// The choices of every case in place of the seed's, such as a crash file of libFuzzer.
    pub bytes: Option<Arc<[u8]>>,
    /// Settings of slurm.conf for every case.
    pub slurm: BTreeMap<String, String>,
}

/// Spelled `I/N`, from `1/N`: every Nth case, starting with the Ith.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    first: u64,
    count: u64,
}

impl Default for Shard {
    fn default() -> Self {
        Shard { first: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(own, all)| own.parse::<u32>().ok().zip(all.parse::<u32>().ok()));
        let (own, count) =
            numbers.filter(|(own, all)| (1..=*all).contains(own)).ok_or("write I/N, with I from 1 to N")?;
        Ok(Shard { first: u64::from(own - 1), count: count.into() })
    }
}

pub(super) fn with_settings(mut generator: Generator, settings: &BTreeMap<String, String>) -> Generator {
    settings.iter().for_each(|(key, value)| _ = set(generator.parameters(), key, value));
    generator
}

impl Campaign {
    pub(super) fn own_cluster(&self) -> Option<&Cluster> {
        self.site.as_ref().map(|imported| &imported.site.cluster).or(self.cluster.as_deref())
    }

    /// The number of this shard's `nth` case, from zero.
    pub(super) fn case_number(&self, nth: u64) -> u64 {
        self.shard.first + nth * self.shard.count
    }

    pub(super) fn part(&self, setup: &Setup) -> CampaignPart {
        CampaignPart {
            schedcheck: env!("CARGO_PKG_VERSION").into(),
            options: setup.out.map(|out| out.options().into()).unwrap_or_default(),
            known: setup.known.checksum(),
            against: None,
            focus: self.focus.map(|focus| focus.to_string()),
            cases: self.cases.map(|cases| cases.to_string()),
            shards: vec![self.shard.first as u32 + 1],
            shard_count: self.shard.count as u32,
        }
    }

    /// Absent if the cases do not come from it.
    pub fn used_seed(&self) -> Option<u64> {
        self.bytes.is_none().then_some(self.seed)
    }

    pub(super) fn case_name(&self, case: u64) -> String {
        self.used_seed().map_or("from-bytes".into(), |seed| format!("seed-{seed}-case-{case}"))
    }

    pub(super) fn generator(&self, case: u64, capabilities: &Capabilities) -> Generator {
        self.generator_of(self.focus, case, capabilities)
    }

    fn generator_of(&self, focus: Option<Focus>, case: u64, capabilities: &Capabilities) -> Generator {
        let choices =
            self.bytes.as_deref().map_or_else(|| Choices::for_case(self.seed, case), Choices::from_bytes);
        let generator = match (&self.site, &self.cluster) {
            (Some(imported), _) => Generator::on_site(choices, capabilities, focus, &imported.site),
            (None, Some(cluster)) => Generator::on_cluster(choices, capabilities, focus, cluster),
            (None, None) => Generator::new(choices, capabilities, focus),
        };
        let generator = match self.first_steps.as_ref().filter(|_| case == 0) {
            Some(seeds) => generator.with_steps(seeds),
            None => generator,
        };
        with_settings(generator, &self.slurm)
    }

    /// As `generator`, but two cases in seven get Slurm's default settings, if they are only about scheduling.
    /// Without a focus, two others are twins, which are never played on a Blue Gene.
    pub(super) fn tuned_generator(&self, case: u64, capabilities: &Capabilities) -> Generator {
        if self.focus.is_none() && !capabilities.bluegene.only && [3, 6].contains(&(case % 7)) {
            return self.generator_of(Some(Focus::Twins), case, capabilities);
        }
        let mut generator = self.generator(case, capabilities);
        let Cluster { accounting, health_check, pools, bluegene, .. } = generator.cluster();
        let is_plain = !accounting && !health_check && pools.is_empty() && bluegene.is_none();
        let is_tunable = is_plain
            && self.own_cluster().is_none()
            && self.slurm.is_empty()
            && generator.twin().is_none()
            && capabilities.name.eq_ignore_ascii_case("slurm");
        let usual = USUAL_SCHEDULERS.iter().zip([2, 5]).find(|&(_, place)| is_tunable && case % 7 == place);
        usual.into_iter().for_each(|(options, _)| {
            _ = generator.parameters().insert("SchedulerParameters".into(), options.to_string())
        });
        generator
    }

    /// The features of which a target needs one, if it declares none of them and so has little of the area.
    pub(super) fn lacked_for_area(&self, declared: &Features) -> Option<&'static [Feature]> {
        let needed = match self.focus? {
            // Its main invariants are those of the plan. A site without backfill has none.
            Focus::Scheduling if self.own_cluster().is_none() && self.bytes.is_none() => &[Feature::Backfill],
            focus => focus.needs_one_of(),
        };
        (!needed.is_empty() && !needed.iter().any(|feature| declared.contains(feature))).then_some(needed)
    }

    /// Why a target with these features cannot have the site's cluster, if it cannot.
    pub(super) fn site_problem(&self, declared: &Features) -> Option<String> {
        let needed = self.own_cluster()?.features();
        let lacking: Vec<&str> = needed.difference(declared).map(|feature| feature.word()).collect();
        let whose = if self.site.is_some() { "site" } else { "cluster" };
        (!lacking.is_empty()).then(|| format!("the {whose} is unsupported: it needs {}", lacking.join(", ")))
    }

    pub(super) fn origin(&self) -> Origin {
        if self.own_cluster().is_some() { Origin::Site } else { Origin::Generated }
    }

    pub(super) fn site_report(&self) -> Option<SiteReport> {
        self.site.as_ref().map(|imported| imported.report.clone())
    }

    /// How many cases this shard has.
    pub fn own_cases(&self) -> Option<u64> {
        self.cases.map(|cases| cases.saturating_sub(self.shard.first).div_ceil(self.shard.count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_slurm_gets_its_default_settings_and_in_two_cases_of_seven() {
        let settings = |name: &str| {
            let capabilities = Capabilities { name: name.into(), ..Capabilities::default() };
            let cases = (0..7).map(|case| Campaign::default().tuned_generator(case, &capabilities));
            Vec::from_iter(cases.flat_map(|own| own.cluster().slurm.clone().into_values()))
        };
        assert_eq!(settings("slurm"), USUAL_SCHEDULERS);
        assert_eq!(settings("other"), [""; 0]);
    }
}
