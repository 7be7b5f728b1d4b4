//! The controller's side of a Blue Gene: what it cannot do, and the commands that act on blocks.

use std::sync::Arc;

use schedcheck_models::{
    Action, BlockState, Bytes, Cluster, IoNode, JobBlock, JobState, PreemptMode, Seconds, Select,
    TargetError, Terms,
};

use super::counters::Cause;
use super::job::Job;
use super::{Controller, Outcome, found, require};
use crate::JobId;
use crate::fault::Planted;
use crate::select::bluegene::{BlockId, Machine, Occupant, Seat};
use crate::select::{Nodes, Sign};

pub fn machine(
    cluster: &Cluster,
    nodes: &Nodes,
    fault: Planted,
) -> Result<Option<Box<Machine>>, TargetError> {
    let Some(config) = &cluster.bluegene else { return Ok(None) };
    let refuse = |why: &str| TargetError::Unsupported(why.into());
    if cluster.select == Select::WholeNode
        || cluster.partitions.iter().any(|partition| partition.exclusive)
        || cluster.preempt.is_some_and(|preempt| preempt.mode == PreemptMode::Suspend)
    {
        return Err(refuse("a Blue Gene gives jobs blocks and not whole nodes, and suspends none"));
    }
    let has_cpus = cluster.nodes.iter().all(|group| group.capacity().cpus == config.model.midplane_cpus());
    let machine = Machine::new(config, nodes, fault).filter(|_| has_cpus);
    Ok(Some(Box::new(machine.ok_or_else(|| refuse("the nodes and blocks are not those of a Blue Gene"))?)))
}

impl Controller {
    pub(super) fn check_machine_allows(&self, action: &Action) -> Outcome {
        let Some(machine) = &self.machine else { return Ok(()) };
        match action {
            Action::Suspend(_) => require(false, "a Blue Gene cannot suspend a job"),
            Action::AddNodes(_) | Action::RemoveNodes(_) => require(false, "a Blue Gene keeps its midplanes"),
            Action::Submit(request) => {
                require(request.health_check == Default::default(), "a Blue Gene has no node health check")
            }
            Action::Finish(finish) => {
                let occupant = machine.occupants.get(&self.job_id(finish.job)?);
                let running = occupant.filter(|occupant| occupant.state == JobState::Running);
                require(running.is_none_or(|own| machine.is_ready(own.block)), "the job is still configuring")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_block_terms(&self, terms: &Terms) -> Outcome {
        let is_plain = !terms.exclusive && terms.each.cpus == 1 && terms.each.memory == Bytes::ZERO;
        require(self.machine.is_none() || is_plain, "a job on a Blue Gene asks only for compute nodes")
    }

    /// The hardware and its blocks outlive a controller. Their jobs join them as each is booked.
    pub(super) fn reattach_machine(&mut self, old: Option<Box<Machine>>) {
        self.machine = old;
        self.machine.iter_mut().for_each(|machine| machine.reattach());
    }

    /// The block in which a job starts, which is made and booted if need be.
    pub(super) fn provide_block(&mut self, seat: Option<Seat>) -> Option<(BlockId, Seat)> {
        let (machine, seat) = self.machine.as_mut().zip(seat)?;
        Some((machine.provide(seat.shape, self.now), seat))
    }

    pub(super) fn book_block(&mut self, id: JobId, sign: Sign) {
        let Some(machine) = &mut self.machine else { return };
        let Job { state, run: Some(run), .. } = &self.jobs[id] else { return };
        if let Some((block, seat)) = run.block {
            machine.book(id, Occupant { block, seat, state: *state, leaves: run.leaves(*state) }, sign);
        }
    }

    pub(super) fn next_block_event(&self) -> Seconds {
        self.machine.as_ref().map_or(Seconds::UNLIMITED, |machine| machine.next_event())
    }

    pub(super) fn settle_blocks(&mut self) {
        let Some(machine) = &mut self.machine else { return };
        machine.settle(self.now).into_iter().for_each(|job| self.touch_job(job));
    }

    pub(super) fn block_view(&self, job: &Job) -> Option<Arc<JobBlock>> {
        let machine = self.machine.as_ref()?;
        match job.run.as_ref().filter(|_| job.state.is_on_nodes()) {
            Some(run) => {
                let (block, seat) = run.block?;
                Some(machine.job_view(&seat, Some(block), job.state == JobState::Running))
            }
            None => Some(machine.job_view(&job.estimate.as_ref()?.seat?, None, false)),
        }
    }

    /// The blocks that have this I/O node and that an action `suits`. It is refused if there is none.
    fn blocks_at(
        &mut self,
        at: IoNode,
        suits: fn(&Machine, BlockId) -> bool,
        otherwise: &'static str,
    ) -> Outcome<(&mut Machine, Vec<BlockId>)> {
        let midplane = found(self.nodes.id(at.midplane), "there is no such midplane")?;
        let machine = found(self.machine.as_deref_mut(), "the cluster is no Blue Gene")?;
        let mut blocks = machine.with_io_node(midplane, at.io_node);
        blocks.retain(|id| suits(machine, *id));
        require(!blocks.is_empty(), otherwise)?;
        Ok((machine, blocks))
    }

    fn requeue_running(&mut self, jobs: Vec<JobId>) {
        self.progress.is_stale = true;
        for id in jobs {
            if self.jobs[id].state == JobState::Running {
                self.end_run(id, JobState::Pending, Cause::Change);
            }
        }
    }

    pub(super) fn block_error(&mut self, at: IoNode) -> Outcome {
        let (machine, blocks) = self.blocks_at(at, |_, _| true, "no block has that I/O node")?;
        blocks.iter().for_each(|id| machine.set_error(*id, true));
        let jobs = blocks.iter().flat_map(|id| &machine[*id].jobs).copied().collect();
        self.requeue_running(jobs);
        Ok(())
    }

    pub(super) fn resume_block(&mut self, at: IoNode) -> Outcome {
        let (machine, blocks) = self.blocks_at(at, |all, id| all[id].error, "no block there is in error")?;
        blocks.iter().for_each(|id| machine.set_error(*id, false));
        self.progress.is_stale = true;
        Ok(())
    }

    pub(super) fn free_block(&mut self, at: IoNode) -> Outcome {
        let is_idle = |all: &Machine, id| {
            all[id].jobs.is_empty() && matches!(all[id].state, BlockState::Boot | BlockState::Ready)
        };
        let now = self.now;
        let (machine, blocks) = self.blocks_at(at, is_idle, "no idle block is booted there")?;
        blocks.iter().for_each(|id| machine.free(*id, now));
        Ok(())
    }

    pub(super) fn fail_boot(&mut self, at: IoNode) -> Outcome {
        let now = self.now;
        let is_booting = |all: &Machine, id| all[id].state == BlockState::Boot;
        let (machine, blocks) = self.blocks_at(at, is_booting, "no block boots there")?;
        if let Some(midplanes) = machine.fail_boot(blocks[0], now) {
            let jobs = machine[blocks[0]].jobs.iter().copied().collect();
            self.set_service(&midplanes, |node| node.drain = true);
            self.requeue_running(jobs);
        }
        Ok(())
    }
}
