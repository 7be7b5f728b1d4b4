//! The settings that go into a cluster's `slurm` map as they are.

use schedcheck_models::{Cluster, Seconds};

use super::notes::{NOT_MODELLED, Notes};
use super::place::Result;
use super::setting::Settings;
use crate::overrides::forms::{self, ALLOWED};

/// Each with the value that needs no entry, and what another value takes from the checks.
const AS_THEY_ARE: [(&str, &str, Option<&str>); 10] = [
    ("CompleteWait", "0", Some("no job is owed a start for this long after another began to complete")),
    ("JobRequeue", "1", None),
    ("KillWait", "30", None),
    ("MaxJobCount", "10000", None),
    ("OverTimeLimit", "0", Some(SOFT_ENDS)),
    ("PreemptExemptTime", "0", Some("no preemption is owed before a job has run this long")),
    ("RequeueExit", "", None),
    ("RequeueExitHold", "", None),
    ("ResvOverRun", "0", Some(SOFT_ENDS)),
    ("ReturnToService", "", None),
];
const SOFT_ENDS: &str = "on Slurm, no planned start is checked, as jobs may pass their ends";
const DEPENDENCY_OPTIONS: [&str; 2] = ["kill_invalid_depend", "disable_remote_singleton"];

pub fn read(settings: &mut Settings, cluster: &mut Cluster, notes: &mut Notes) -> Result<()> {
    for (key, usual, effect) in AS_THEY_ARE {
        let Some(setting) = settings.take(key).filter(|setting| !setting.is(usual)) else { continue };
        let value = setting.value.trim_start_matches('+');
        // A value that has its form holds no text of the site's.
        if ALLOWED.iter().any(|(allowed, form)| *allowed == key && form.check(value).is_ok()) {
            cluster.slurm.insert(key.into(), value.to_ascii_uppercase());
            effect.into_iter().for_each(|effect| notes.narrowed(key, effect));
        } else {
            notes.left_out(key, NOT_MODELLED);
        }
    }
    if let Some(list) = settings.take("DependencyParameters") {
        let taken = Vec::from_iter(DEPENDENCY_OPTIONS.into_iter().filter(|option| list.has(option)));
        if taken.len() < list.items().count() {
            notes.left_out("some of DependencyParameters", NOT_MODELLED);
        }
        cluster.slurm.extend((!taken.is_empty()).then(|| (list.key.into(), taken.join(","))));
    }
    if let Some(age) = settings.take("MinJobAge") {
        cluster.min_job_age = forms::number(&age.value).filter(|&age| age > 0).map(Seconds);
    }
    Ok(())
}
