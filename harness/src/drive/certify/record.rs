//! Plays a syllabus on a target, and saves each history.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Observation, Promises, Reply, Seconds, Target, TargetError,
};

use super::secrets::Secrets;
use super::syllabus::{Exercise, Syllabus};
use crate::drive::setup::{Event, Setup};
use crate::interrupt;
use crate::runner::Outcome;
use schedcheck_models::InputError;

/// Adds the vendor's parameters of slurm.conf to each cluster.
struct Configured<'a> {
    target: &'a mut dyn Target,
    slurm: &'a BTreeMap<String, String>,
}

pub(super) fn configured(cluster: &Cluster, slurm: &BTreeMap<String, String>) -> Cluster {
    let mut cluster = cluster.clone();
    for (key, value) in slurm {
        let own = cluster.slurm.get(key).filter(|_| key == "SchedulerParameters");
        cluster.slurm.insert(key.clone(), own.map_or(value.clone(), |own| format!("{own},{value}")));
    }
    cluster
}

impl Target for Configured<'_> {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.target.describe()
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.target.start(&configured(cluster, self.slurm))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.target.step(at, actions)
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.target.audit(audit)
    }
}

fn failure(outcome: &Outcome) -> Option<&TargetError> {
    let error = outcome.error.as_ref().filter(|error| !matches!(error, TargetError::Unsupported(_)));
    error.filter(|_| outcome.violations.is_empty())
}

fn record(
    syllabus: &Syllabus,
    exercise: &Exercise,
    target: &mut dyn Target,
    secrets: &Secrets,
    root: &Path,
) -> Result<(), String> {
    // A case is never played twice, or a scheduler that sometimes takes its adapter down would pass.
    let mut outcome = syllabus.play(exercise, target).1;
    if let Some(error) = failure(&outcome) {
        return Err(format!("{}: {error}", exercise.name()));
    }
    outcome.history.iter_mut().for_each(|history| secrets.hide_in_history(Arc::make_mut(history)));
    let path = root.join(exercise.path());
    let save = || {
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(&path, serde_json::to_vec(&outcome.history)?)
    };
    save().map_err(|error| InputError::new(&path, error).to_string())
}

/// An error says why the histories are not whole, which tells nothing about the scheduler.
pub(super) fn record_all(
    setup: &Setup,
    syllabus: &Syllabus,
    slurm: &BTreeMap<String, String>,
    secrets: &Secrets,
    root: &Path,
) -> Result<(), String> {
    let (next, problem) = (AtomicUsize::new(0), OnceLock::new());
    let (_, error) = setup.on_targets(syllabus.exercises.len() as u64, |target, _| {
        let target = &mut Configured { target, slurm };
        while problem.get().is_none() && !interrupt::is_requested() {
            let Some(exercise) = syllabus.exercises.get(next.fetch_add(1, Relaxed)) else { break };
            if let Err(why) = record(syllabus, exercise, target, secrets, root) {
                problem.get_or_init(|| why);
            }
            (setup.watch)(Event::CaseEnded);
        }
    });
    if interrupt::is_requested() {
        return Err("a signal interrupted the run".into());
    }
    problem.into_inner().or(error.map(|error| error.to_string())).map_or(Ok(()), Err)
}
