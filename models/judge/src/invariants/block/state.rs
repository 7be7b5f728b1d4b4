//! `block.state`: a job waits for its block to boot and no longer, and errors come and go as commanded.
//!
//! When an idle block is freed is the scheduler's choice, so that is judged only after a command to do it.

use std::collections::{BTreeMap, BTreeSet};

use super::subjects;
use crate::catalog::{BlockExcuse, Id, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::JobChange;
use crate::world::machine::{Block, Machine};
use crate::{Job, JobId, World};
use schedcheck_models::BlockState::{Boot, Ready, Term};
use schedcheck_models::{Action, BlockView, IoNode, JobState, JobView, Layout, Name, NameMap, Seconds, Verb};

#[derive(Default)]
pub(super) struct Boots {
    /// The earliest time at which the boot of each booting block can have begun.
    boots: NameMap<Seconds>,
    configuring: BTreeMap<JobId, Wait>,
    /// When a command on blocks was last accepted.
    commanded: Option<Seconds>,
}

struct Wait {
    /// The latest time from which the job's block has had to be freed and booted.
    since: Seconds,
    /// In a row, at the least.
    failed_boots: u32,
}

impl Boots {
    pub fn check(
        &mut self,
        scene: &Scene,
        machine: &Machine,
        concerned: &BTreeSet<Name>,
        verdicts: &mut Verdicts,
    ) {
        let world = scene.world;
        if scene.accepted().any(|action| action.io_node().is_some()) {
            self.commanded = Some(world.now);
        }
        let loses = world.promises.crash_loses;
        let may_be_undone = loses > Seconds::ZERO
            && scene.actions.contains(&Action::Crash)
            && self.commanded.is_some_and(|time| scene.change.then <= time + loses)
            && world.excuses(BlockExcuse::UndoneByCrash);
        for (name, before) in machine.changed.iter().filter(|_| !may_be_undone) {
            let began = self.boots.remove(name).unwrap_or(scene.change.then);
            let Some(block) = machine.blocks.get(name) else {
                if let Some(before) = before {
                    verdicts.check(
                        scene.blame(Id::BlockState),
                        &subjects(&before.site),
                        may_vanish(scene, machine, before),
                    );
                }
                continue;
            };
            let (subjects, commands) = (&subjects(&block.view.site), commands(scene, machine, block));
            if subjects.iter().any(|&subject| world.is_unsure(subject)) {
                continue;
            }
            let id = if commands.is_empty() { scene.blame(Id::BlockState) } else { Id::BlockState };
            verdicts.check(
                id,
                subjects,
                error_is_as_commanded(scene, before.as_ref(), &block.view, &commands),
            );
            let began = match (&commands[..], before) {
                ([Action::FailBoot(_)], Some(BlockView { state: Boot, .. })) => scene.change.then,
                _ => began,
            };
            self.boots.extend((block.view.state == Boot).then_some((*name, began)));
            if let Some(before) =
                before.as_ref().or((!scene.actions.is_empty()).then_some(&BlockView::default()))
            {
                let verdict = takes_its_time(world, machine, before, &block.view, began)
                    .and_then(|()| is_freed(scene, machine, before, &block.view, &commands));
                verdicts.check(Id::BlockState, subjects, verdict);
            }
        }
        for (job, changed) in scene.jobs() {
            self.follow_job(scene, job, changed, verdicts);
        }
        for (job, _) in scene.started().filter(|_| machine.grid.config.layout == Layout::Dynamic) {
            verdicts.check(Id::BlockState, &[job.subject()], avoids_errors(machine, job));
        }
        for &name in concerned {
            for job in machine.tenants(name).map(|id| &world.jobs[id]).filter(|job| job.is(JobState::Running))
            {
                verdicts.check(
                    Id::BlockState,
                    &[job.subject()],
                    follows_block(job, machine.blocks.get(&name)),
                );
            }
        }
        self.configuring.retain(|&id, wait| {
            let job = &world.jobs[id];
            let verdict = wait.follow(scene, machine, job);
            let goes_on = verdict.is_ok() && job.is(JobState::Running) && job.view.is_configuring();
            verdicts.check(Id::BlockState, &[job.subject()], verdict);
            goes_on
        });
    }

    fn follow_job(&mut self, scene: &Scene, job: &Job, changed: &JobChange, verdicts: &mut Verdicts) {
        let world = scene.world;
        if world.is_unsure(job.subject()) {
            self.configuring.remove(&job.id);
        } else if changed.started(job) {
            self.configuring.remove(&job.id);
            let wait = Wait { since: world.now, failed_boots: 0 };
            self.configuring.extend(job.view.is_configuring().then_some((job.id, wait)));
        } else if let Some(before) = changed.before.as_ref().filter(|_| changed.was(JobState::Running))
            && job.is(JobState::Running)
        {
            verdicts.check(scene.blame(Id::BlockState), &[job.subject()], keeps_block(before, &job.view));
        }
    }
}

impl Wait {
    fn follow(&mut self, scene: &Scene, machine: &Machine, job: &Job) -> Verdict {
        let (world, config, name) = (scene.world, &machine.grid.config, job.name());
        let earlier = scene
            .jobs()
            .find(|(other, _)| other.id == job.id)
            .and_then(|(_, changed)| changed.before.as_ref());
        let shown =
            earlier.filter(|view| view.state == JobState::Running).unwrap_or(&job.view).block.as_ref();
        let block = shown.and_then(|shown| machine.blocks.get(&shown.name?));
        let commands = block.map(|block| commands(scene, machine, block)).unwrap_or_default();
        let failed = commands.iter().any(|action| matches!(action, Action::FailBoot(_)));
        let was_booting = block.and_then(|block| machine.changed.get(&block.view.block)?.as_ref());
        if failed && scene.actions.len() == 1 && was_booting.is_some_and(|before| before.state == Boot) {
            self.failed_boots += 1;
        }
        if failed {
            self.since = world.now;
        }
        if scene.rebuilt && world.excuses(BlockExcuse::BootRestarted) {
            (self.since, self.failed_boots) = (world.now, 0);
        }
        if let Some(block) = block.filter(|_| self.failed_boots >= config.boot_attempts()) {
            let (site, count) = (&block.view.site, self.failed_boots);
            require!(
                site.midplanes.iter().all(|&midplane| world.node(midplane).is_none_or(|view| view.drain)),
                Symptom::FailedBootsDrainNothing,
                "the midplanes of {site} are drained, as it has failed to boot {count} times",
                "they are not"
            );
        }
        let due = self.since + config.term + config.boot;
        require!(
            !job.is(JobState::Running)
                || !job.view.is_configuring()
                || world.now <= due + world.patience() + world.patience(),
            Symptom::BlockNeverBoots,
            "the block of {name} is ready by {due}",
            "the job is still configuring"
        );
        Ok(())
    }
}

/// The accepted actions of this moment that name one of the block's I/O nodes.
fn commands<'a>(scene: &Scene<'a>, machine: &Machine, block: &Block) -> Vec<&'a Action> {
    let names = |at: IoNode| block.footprint.as_ref().is_ok_and(|own| machine.grid.has_io_node(own, at));
    scene.accepted().filter(|action| action.io_node().is_some_and(names)).collect()
}

fn may_vanish(scene: &Scene, machine: &Machine, before: &BlockView) -> Verdict {
    let resumed = scene.accepted().any(|action| match action {
        Action::ResumeBlock(at) => before.site.midplanes.contains(&at.midplane),
        _ => false,
    });
    require!(
        !before.error
            || resumed
            || before.state == Term && scene.world.excuses_from(Id::BlockState, BlockExcuse::BeingFreed),
        Symptom::BlockInErrorDestroyed,
        ("{} stays until its error is cleared", before.site),
        "it is gone"
    );
    let job = machine.tenants(before.block).next().map(|id| scene.world.jobs[id].name());
    let Some(job) = job else { return Ok(()) };
    fail!(Symptom::BlockInUseDestroyed, ("{} stays while {job} is on it", before.site), "it is gone")
}

fn error_is_as_commanded(
    scene: &Scene,
    before: Option<&BlockView>,
    view: &BlockView,
    commands: &[&Action],
) -> Verdict {
    let (site, was) = (&view.site, before.is_some_and(|before| before.error));
    let wanted = commands.iter().fold(was, |so_far, action| match action {
        Action::BlockError(_) => true,
        Action::ResumeBlock(_) => false,
        _ => so_far,
    });

    let is_dynamic =
        scene.world.cluster.bluegene.as_ref().is_some_and(|config| config.layout == Layout::Dynamic);
    let missed = || match before {
        None => scene.world.excuses(BlockExcuse::NewerThanCommand),
        Some(before) => {
            is_dynamic
                && before.state == Term
                && scene.world.excuses_from(Id::BlockState, BlockExcuse::BeingFreed)
        }
    };
    require!(
        view.error || !wanted || !was && missed(),
        Symptom::ErrorNotShown,
        "{site} is in error",
        "it is not"
    );
    require!(wanted || !view.error, Symptom::ErrorWithoutACause, "{site} is not in error", "it is");
    Ok(())
}

fn takes_its_time(
    world: &World,
    machine: &Machine,
    before: &BlockView,
    view: &BlockView,
    began: Seconds,
) -> Verdict {
    let ready = began + machine.grid.config.boot;
    require!(
        view.state != Ready || before.state == Ready || ready <= world.now + world.resolution(),
        Symptom::ReadyWithoutBooting,
        ("{} boots until {ready}", view.site),
        "it is ready"
    );
    Ok(())
}

fn is_freed(
    scene: &Scene,
    machine: &Machine,
    before: &BlockView,
    view: &BlockView,
    commands: &[&Action],
) -> Verdict {
    let told = matches!((commands, scene.actions), ([Action::FreeBlock(_)], [_]));
    let is_idle = || {
        let left = scene.jobs().filter_map(|(_, changed)| changed.before.as_ref()?.block.as_ref()?.name);
        machine.tenants(view.block).next().is_none() && !left.into_iter().any(|name| name == view.block)
    };
    require!(
        !(told && before.state == Ready && view.state == Ready && is_idle()),
        Symptom::NoEffect(Verb::FreeBlock),
        ("{} is freed", view.site),
        "it is ready"
    );
    Ok(())
}

fn keeps_block(before: &JobView, view: &JobView) -> Verdict {
    let place = |view: &JobView| {
        view.block.as_ref().map(|shown| (shown.name, shown.site.clone(), shown.sub_block.clone()))
    };
    let name = view.job;
    require!(
        place(before) == place(view),
        Symptom::JobChangedItsBlock,
        "{name} stays on its block",
        "it shows another"
    );
    require!(
        before.is_configuring() || !view.is_configuring(),
        Symptom::BlockRebootedUnderItsJob,
        "the block of {name} stays ready",
        "the job is configuring again"
    );
    Ok(())
}

/// A dynamic block in error keeps its nodes, so no new block may take its place.
fn avoids_errors(machine: &Machine, job: &Job) -> Verdict {
    let Some(seat) = machine.seats.get(&job.id) else { return Ok(()) };
    for (other, its) in machine.near(&seat.block).filter(|(other, _)| other.view.error) {
        let before = machine.changed.get(&other.view.block).map_or(Some(&other.view), Option::as_ref);
        let kept_nodes = before.is_some_and(|before| before.error && before.state != Term);
        require!(
            !kept_nodes || its.shared_midplane(&seat.block).is_none(),
            Symptom::JobOnABlockInError,
            ("no job starts on {}, which is in error", other.view.site),
            ("{} did", job.name())
        );
    }
    Ok(())
}

fn follows_block(job: &Job, block: Option<&Block>) -> Verdict {
    let Some(BlockView { site, state, error, .. }) = block.map(|block| &block.view) else { return Ok(()) };
    let (name, configuring) = (job.name(), job.view.is_configuring());
    require!(!error, Symptom::JobOnABlockInError, "no job runs on {site}, which is in error", "{name} does");
    require!(
        configuring || *state == Ready,
        Symptom::JobRunsBeforeItsBlockIsReady,
        "{name} is configuring, as {site} is in the state {state}",
        "its script runs"
    );
    require!(
        !configuring || *state != Ready,
        Symptom::ConfiguringOnAReadyBlock,
        "the script of {name} runs, as {site} is ready",
        "the job is configuring"
    );
    Ok(())
}
