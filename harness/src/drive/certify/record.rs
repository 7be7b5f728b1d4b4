//! Plays a syllabus on a target, and saves each history.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use schedcheck_models::{InputError, Target};

use super::baseline::Baseline;
use super::flaws::failure;
use super::secrets::Secrets;
use super::syllabus::{Exercise, Syllabus};
use crate::drive::NewTarget;
use crate::drive::setup::{Event, Setup};
use crate::interrupt;

pub(super) struct Recorder<'a> {
    pub syllabus: &'a Syllabus,
    pub baseline: Option<(Baseline<'a>, NewTarget<'a>)>,
    pub secrets: &'a Secrets,
    pub root: &'a Path,
}

impl Recorder<'_> {
    fn record(&self, exercise: &Exercise, target: &mut dyn Target) -> Result<(), String> {
        // An adapter's failure is never played over, or a scheduler that sometimes takes its adapter down would pass.
        let (scenario, outcome) = self.syllabus.play(exercise, target);
        if let Some(error) = failure(&outcome) {
            return Err(format!("{}: {error}", exercise.name()));
        }
        let mut plays = self.baseline.as_ref().map_or(Vec::new(), |(baseline, new_target)| {
            baseline.record(exercise, (&scenario, &outcome), (*new_target, target))
        });
        plays.push((exercise.path(), outcome));
        plays.into_iter().try_for_each(|(name, mut outcome)| {
            outcome
                .history
                .iter_mut()
                .for_each(|history| self.secrets.hide_in_history(Arc::make_mut(history)));
            let path = self.root.join(name);
            let save = || {
                fs::create_dir_all(path.parent().unwrap_or(self.root))?;
                fs::write(&path, serde_json::to_vec(&outcome.history)?)
            };
            save().map_err(|error| InputError::new(&path, error).to_string())
        })
    }

    /// An error says why the histories are not whole, which tells nothing about the scheduler.
    pub fn record_all(&self, setup: &Setup) -> Result<(), String> {
        let (exercises, next, problem) = (&self.syllabus.exercises, AtomicUsize::new(0), OnceLock::new());
        let (_, error) = setup.on_targets(exercises.len() as u64, |target, _| {
            while problem.get().is_none() && !interrupt::is_requested() {
                let Some(exercise) = exercises.get(next.fetch_add(1, Relaxed)) else { break };
                if let Err(why) = self.record(exercise, target) {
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
}
