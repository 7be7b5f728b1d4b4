//! Collects what was overridden, narrowed or left out.

use std::collections::{BTreeMap, BTreeSet};

use schedcheck_models::{SiteNote, Treatment};

use super::records::Settings;
use super::syntax::Place;

const MOST_PLACES: usize = 8;

/// These decide when or where jobs run, so a reader should see them apart from the plumbing.
const POLICY: [&str; 24] = [
    "AccountingStorageEnforce",
    "AllowSpec",
    "BurstBuffer",
    "CompleteWait",
    "Def",
    "Dependency",
    "DownNodes",
    "FairShare",
    "JobRequeue",
    "JobSubmit",
    "KillWait",
    "MaxJobCount",
    "MaxMem",
    "MaxTasks",
    "MCS",
    "MinJobAge",
    "OverTimeLimit",
    "Preempt",
    "Priority",
    "Requeue",
    "ResvOverRun",
    "ReturnToService",
    "SchedulerTimeSlice",
    "Topology",
];

pub const NOT_MODELLED: &str = "can change a schedule, but schedcheck does not model it";
const PLUMBING: &str = "is not on the allow-list; the private cluster has its own, or none";

/// A setting is always one of schedcheck's own words, or a number.
#[derive(Default)]
pub struct Notes {
    by_reason: BTreeMap<(Treatment, &'static str), BTreeSet<String>>,
    unknown: Vec<String>,
}

impl Notes {
    fn add(&mut self, treatment: Treatment, setting: &str, why: &'static str) {
        self.by_reason.entry((treatment, why)).or_default().insert(setting.into());
    }

    pub fn overridden(&mut self, setting: &str, why: &'static str) {
        self.add(Treatment::Overridden, setting, why);
    }

    pub fn narrowed(&mut self, setting: &str, why: &'static str) {
        self.add(Treatment::Narrowed, setting, why);
    }

    pub fn left_out(&mut self, setting: &str, why: &'static str) {
        self.add(Treatment::LeftOut, setting, why);
    }

    /// All that nothing took. `owner` is empty for the cluster's own settings.
    pub fn leave_out(&mut self, settings: Settings, owner: &str) {
        for key in settings.0.into_keys() {
            let is_plumbing = match key {
                _ if owner.is_empty() => {
                    key.starts_with("Default") || !POLICY.iter().any(|stem| key.starts_with(stem))
                }
                "NodeAddr" | "NodeHostname" | "BcastAddr" | "Port" | "Reason" | "Hidden" | "AutoDetect" => {
                    true
                }
                _ => false,
            };
            self.left_out(&format!("{owner}{key}"), if is_plumbing { PLUMBING } else { NOT_MODELLED });
        }
    }

    /// A key or an option that is only counted, and never named.
    pub fn unknown(&mut self, place: &Place) {
        if self.unknown.len() <= MOST_PLACES {
            self.unknown.push(place.to_string());
            self.unknown.dedup();
        }
    }

    pub fn finish(&mut self) -> Vec<SiteNote> {
        let note = |treatment, settings, why: &str| SiteNote { treatment, settings, why: why.into() };
        let named = std::mem::take(&mut self.by_reason).into_iter();
        let named = named.map(|((treatment, why), settings)| note(treatment, Vec::from_iter(settings), why));
        if let Some(more) = self.unknown.get_mut(MOST_PLACES) {
            *more = "and more".into();
        }
        let unknown = Some(std::mem::take(&mut self.unknown)).filter(|places| !places.is_empty());
        let why = "has a key or an option that schedcheck does not know; check its spelling";
        named.chain(unknown.map(|places| note(Treatment::LeftOut, places, why))).collect()
    }
}
