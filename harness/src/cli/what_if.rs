//! `diff --against-site`: reads two configurations and a trace, and compares the waits under both.

use std::path::Path;
use std::process::ExitCode;

use schedcheck::drive::{self, Setup, WhatIf};
use schedcheck::trace::Trace;
use schedcheck::trace::site::SiteJobs;
use schedcheck::{InputError, site};

use super::site::{ForTrace, has_no_job};
use super::{FuzzOptions, Shared, play};

pub fn what_if(old_conf: &Path, fuzz: Option<&FuzzOptions>, shared: &Shared) -> Result<ExitCode, InputError> {
    let given =
        fuzz.and_then(|fuzz| Some((fuzz, fuzz.site.site.as_deref()?, fuzz.site.jobs_from.as_deref()?)));
    let (fuzz, new_conf, file) =
        given.ok_or_else(|| InputError::new(old_conf, "--against-site needs --site and --jobs-from"))?;
    let (trace, confs) = (Trace::load_with_details(file)?, [old_conf, new_conf]);
    let ForTrace { sites: [old, new], release, scale, database } =
        fuzz.site.for_trace(confs, &trace, &shared.target)?;
    let jobs = &SiteJobs::keeping_the_load(&old, &trace);
    if jobs.jobs.is_empty() {
        return Err(has_no_job(file, &trace, &jobs.notes));
    }
    // A target that does not answer ends the run with the cause.
    let declared = shared.target.new_target().describe().unwrap_or_default();
    let changes =
        site::differences(release, confs, scale, &database, |site| WhatIf::seen(site, jobs, &declared))?;
    let question =
        WhatIf { source: &file.to_string_lossy(), trace: &trace, old: &old, new: &new, jobs, changes };
    play::drive(shared, Some(2 * jobs.jobs.len() as u64), None, |setup| {
        drive::what_if(
            &Setup { shrink_time: fuzz.shrink_time.unwrap_or(setup.shrink_time), ..setup },
            question,
        )
    })
}
