//! Collects what was overridden, narrowed or left out.

use std::collections::{BTreeMap, BTreeSet};

use schedcheck_models::{SiteNote, Treatment};

use super::keys;
use super::place::Place;
use super::release::{Release, Span};
use super::setting::{Setting, Settings};
use super::stand_ins::is_policy;

const MOST_PLACES: usize = 8;

/// Beside the policy, these decide when or where jobs run. A reader should see them apart from the plumbing.
const BEARS_ON_JOBS: [&str; 7] = [
    "BurstBuffer",
    "CliFilterPlugins",
    "DownNodes",
    "Federation",
    "NodeFeaturesPlugins",
    "SuspendTime",
    "Topology",
];

pub const NOT_MODELLED: &str = "can change a schedule, but schedcheck does not model it";
pub const STAND_IN: &str = "stands for a name that is a host's too, or is no plain word";
const NOT_DETECTED: &str = "needs the hardware; a GPU is bound to a socket only by its Cores";
const PLUMBING: &str = "is not on the allow-list; the private cluster has its own, or none";
const MET_BY_NO_CASE: [(&[&str], &str); 4] = [
    (&["DefaultTime", "DefCpuPerGPU"], "no generated job meets it, as each states its own time and CPUs"),
    (&["AllowGroups", "AllocNodes"], "every user is let in, from any host"),
    (&["AccountingStorageEnforce"], "cases with accounts enforce associations, limits and QOS"),
    (&["AccountingStorageTRES"], "cases keep count of each resource that they limit"),
];

/// The reasons for leaving something out that can change no schedule.
const HARMLESS: [&str; 8] = [
    PLUMBING,
    "no effect",
    "Slurm ignores",
    "has no nodes",
    "has no Nodes",
    "no job asks for",
    "no job of the run is given",
    "does not know; check its spelling",
];

/// Whether a note leaves out what can change a schedule. Any does whose reason does not deny it.
pub fn bears_on_jobs(note: &SiteNote) -> bool {
    note.treatment == Treatment::LeftOut && !HARMLESS.iter().any(|words| note.why.contains(words))
}

/// Whether the key has no bearing on a schedule. `owner` is empty for the cluster's own settings.
pub fn is_plumbing(key: &str, owner: &str) -> bool {
    let bears =
        is_policy(key) || keys::kind(key).is_some() || BEARS_ON_JOBS.iter().any(|stem| key.starts_with(stem));
    (owner.is_empty() && !bears)
        || ["NodeAddr", "NodeHostname", "BcastAddr", "Port", "Reason", "Hidden", "LinkSpeed"].contains(&key)
}

/// A setting is always one of schedcheck's own words, or a number.
pub struct Notes {
    /// The one as which the files are being read.
    pub release: Release,
    by_reason: BTreeMap<(Treatment, String), BTreeSet<String>>,
    by_release: BTreeMap<&'static str, Span>,
    unknown: Places,
    refused: BTreeMap<Release, Places>,
}

/// Only the first few are kept.
#[derive(Default)]
struct Places(Vec<String>);

impl Places {
    fn add(&mut self, place: String) {
        if self.0.len() <= MOST_PLACES && !self.0.contains(&place) {
            self.0.push(if self.0.len() == MOST_PLACES { "and more".into() } else { place });
        }
    }
}

impl Notes {
    pub fn new(release: Release) -> Notes {
        let (by_reason, by_release, unknown, refused) = Default::default();
        Notes { release, by_reason, by_release, unknown, refused }
    }

    fn add(&mut self, treatment: Treatment, setting: &str, why: &str) {
        self.by_reason.entry((treatment, why.into())).or_default().insert(setting.into());
    }

    pub fn overridden(&mut self, setting: &str, why: &str) {
        self.add(Treatment::Overridden, setting, why);
    }

    pub fn narrowed(&mut self, setting: &str, why: &str) {
        self.add(Treatment::Narrowed, setting, why);
    }

    pub fn left_out(&mut self, setting: &str, why: &str) {
        self.add(Treatment::LeftOut, setting, why);
    }

    /// The release does not start with this, but what it means is plain.
    pub fn refused(&mut self, what: &str, place: &Place) {
        self.refused.entry(self.release).or_default().add(format!("{what} at {place}"));
    }

    /// Only these releases start with the setting.
    pub fn only_in(&mut self, span: Span, setting: &Setting) {
        if !span.contains(&self.release) {
            self.refused(setting.key, &setting.place);
        }
    }

    /// Whether the release is one of those that give the setting a certain meaning.
    pub fn is_read_as_in(&mut self, span: Span, setting: &'static str) -> bool {
        self.overridden(setting, &format!("is read as Slurm {} reads it; releases differ", self.release));
        self.by_release.entry(setting).or_insert(span).contains(&self.release)
    }

    pub fn read_otherwise_by(&self, other: Release) -> Vec<&'static str> {
        let differs = |span: &Span| span.contains(&other) != span.contains(&self.release);
        self.by_release.iter().filter(|(_, span)| differs(span)).map(|(&setting, _)| setting).collect()
    }

    /// A plugin's name in lower case, without its kind. Slurm finds it only as `kind/name`.
    pub fn plugin(&mut self, setting: &Setting, kind: &str) -> String {
        let name = setting.value.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        if *setting.value != format!("{kind}/{name}") {
            self.refused(setting.key, &setting.place);
        }
        name
    }

    /// All that nothing took. `owner` is empty for the cluster's own settings.
    pub fn leave_out(&mut self, settings: Settings, owner: &str) {
        for key in settings.0.into_keys() {
            if let Some((_, why)) = MET_BY_NO_CASE.iter().find(|(keys, _)| keys.contains(&key)) {
                self.overridden(&format!("{owner}{key}"), why);
                continue;
            }
            let why = match key {
                _ if is_plumbing(key, owner) => PLUMBING,
                "AutoDetect" => NOT_DETECTED,
                _ => NOT_MODELLED,
            };
            self.left_out(&format!("{owner}{key}"), why);
        }
    }

    /// A key or an option that is only counted, and never named.
    pub fn unknown(&mut self, place: &Place) {
        self.unknown.add(place.to_string());
    }

    pub fn finish(&mut self) -> Vec<SiteNote> {
        let note = |treatment, settings, why| SiteNote { treatment, settings, why };
        let refused = std::mem::take(&mut self.refused).into_iter().map(|(release, places)| {
            let why = format!("Slurm {release} does not start with this; the run has what it stands for");
            note(Treatment::Overridden, places.0, why)
        });
        let named = std::mem::take(&mut self.by_reason).into_iter();
        let named = named.map(|((treatment, why), settings)| note(treatment, Vec::from_iter(settings), why));
        let unknown = Some(std::mem::take(&mut self.unknown.0)).filter(|places| !places.is_empty());
        let why = "has a key or an option that schedcheck does not know; check its spelling";
        refused
            .chain(named)
            .chain(unknown.map(|places| note(Treatment::LeftOut, places, why.into())))
            .collect()
    }
}
