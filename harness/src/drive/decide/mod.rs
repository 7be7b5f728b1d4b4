//! A site's upgrade check: whether its files load, its jobs fare alike and the upgrade itself holds, as one decision.

mod cases;
mod cast;
mod own_jobs;
mod probes;
mod reach;
mod rehearsal;
mod settings;

use std::ffi::OsStr;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use schedcheck_models::Target;
use schedcheck_reports::{Answer, Decision, DiffReport};
use schedcheck_slurm::site::{AsWritten, Imported};

use super::campaign::Campaign;
use super::diff::{self, Against, Cases};
use super::setup::Setup;
use crate::interrupt;
use crate::out::OutDir;

/// Makes the command of one release's adapter, with further options.
pub type Adapter = Arc<dyn Fn(&[&OsStr]) -> Command + Send + Sync>;

pub struct Upgrade<'a> {
    /// The campaign's site.
    pub site: &'a Imported,
    pub written: &'a AsWritten,
    /// Why the releases make different clusters of the files, if they do. The site is then as the old one reads it.
    pub misread: Option<String>,
    pub has_script: bool,
    pub has_accounts: bool,
    /// Of the old release and of the new.
    pub adapters: [Adapter; 2],
    /// The target that makes every hop, and the output folder as opened for it.
    pub hops: (&'a (dyn Fn() -> Box<dyn Target> + Sync), &'a OutDir),
    pub patience: Option<Duration>,
}

/// `setup` is of the new release.
pub fn decide(setup: &Setup, against: &Against, campaign: &Campaign, upgrade: &Upgrade) -> DiffReport {
    let (began, mut decision) = (Instant::now(), Decision::default());
    let works = settings::check(upgrade, &mut decision);
    let played = works.as_ref().is_some_and(|works| own_jobs::compare(upgrade, works, &mut decision));
    rehearsal::rehearse(setup, against, upgrade, &mut decision);
    // An upgrade that cannot go ahead is not worth a longer wait than was asked for.
    let is_settled = decision.reasons.iter().any(|reason| reason.allows == Answer::NoGo);
    let overrun = if is_settled { Duration::ZERO } else { campaign.time.unwrap_or_default() };
    let mut compared = diff::diff_within(setup, against, Cases::Generated(campaign), overrun);
    cases::weigh(&mut compared, upgrade, played, &mut decision);
    decision.faults = reach::faults(&upgrade.site.site, [&compared.against, &compared.report.target]);
    if interrupt::is_requested() {
        decision.because(Answer::CannotTell, "A signal interrupted the check.".into(), Vec::new(), None);
    }
    decision.conclude();
    compared.report.verdict = decision.answer.verdict();
    compared.report.seconds = began.elapsed().as_secs_f64();
    DiffReport { decision: Some(decision), ..compared }
}

/// Does the work for the old release and for the new one at once.
fn on_both<T: Send>(work: impl Fn(usize) -> T + Sync) -> [T; 2] {
    std::thread::scope(|scope| {
        let old = scope.spawn(|| work(0));
        let new = work(1);
        [old.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), new]
    })
}

/// For an adapter's `--own-settings`.
fn as_file(written: &AsWritten) -> Result<tempfile::NamedTempFile, String> {
    let file = tempfile::NamedTempFile::new().map_err(|error| format!("cannot make a file: {error}"))?;
    let text = serde_json::to_vec(written).map_err(|error| error.to_string())?;
    std::fs::write(&file, text).map(|()| file).map_err(|error| format!("cannot write a file: {error}"))
}
