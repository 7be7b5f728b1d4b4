//! Makes up buffer pools, requests for buffers and health checks, and what then happens to them.

use super::{Choices, Draw, Swarm};
use crate::{Job, World};
use schedcheck_models::{
    Action, BufferId, BufferPool, BufferRequest, Bytes, Capabilities, Cluster, EndHealthCheck, EndStage,
    Feature, Name, OutsideBuffer, Pace, PoolSpace, Regranulation, Request, Seconds,
};

/// Which of the two features a case about Cray has: at least one that the target declares.
pub(super) struct Mix {
    buffers: bool,
    checks: bool,
}

impl Mix {
    pub fn choose(choices: &mut Choices, capabilities: &Capabilities) -> Mix {
        let (buffers, checks) = choices.one_of([(true, false), (true, false), (true, true), (false, true)]);
        let lacks = |feature| !capabilities.features.contains(&feature);
        Mix { buffers: buffers || lacks(Feature::HealthCheck), checks: checks || lacks(Feature::BurstBuffer) }
    }

    /// What ends runs and rebuilds tables is common. Policy, which only orders the queue, is rare.
    pub fn chance(&self, feature: Feature, usual: u64) -> u64 {
        use Feature::{
            Backfill, BurstBuffer, Cancel, Consumable, Crash, Epilog, Gres, HealthCheck, Hold, Memory,
            NodeState, Reconfigure, Requeue, Restart, Suspend,
        };
        match feature {
            BurstBuffer => 100 * u64::from(self.buffers),
            HealthCheck => 100 * u64::from(self.checks),
            Cancel | Restart => 65,
            Requeue | Reconfigure | NodeState | Hold => 35,
            Epilog | Memory | Gres | Suspend | Crash => 20,
            Consumable | Backfill => usual,
            _ => usual / 6,
        }
    }
}

fn granularity(choices: &mut Choices, swarm: &Swarm) -> Bytes {
    if swarm.wide {
        return Bytes(choices.near_power([31, 32, 52]));
    }
    let mebibytes = choices.between(1, 1 << 18);
    choices.one_of([Bytes(1000), Bytes::mebibytes(16), Bytes::mebibytes(1024), Bytes::mebibytes(mebibytes)])
}

pub(super) fn add_pools(choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
    if !swarm.has(Feature::BurstBuffer) {
        return;
    }
    let tool = swarm.buffer_tool.as_ref();
    let reported = tool.map_or(&[][..], |tool| &tool.pools);
    let count = choices.one_of([1, 1, 2, 3]);
    if !reported.is_empty() {
        let first = choices.between(1, reported.len() as u64) as usize;
        cluster.pools.extend(reported.iter().cycle().skip(first - 1).take(reported.len().min(count)));
    }
    for number in (1..=count).filter(|_| reported.is_empty()) {
        let granularity = granularity(choices, swarm);
        let many = choices.near_power([16, 31, 32]).min(BufferPool::MAX.0 / granularity.0);
        cluster.pools.push(BufferPool {
            name: Name::new(&format!("pool{number}")),
            granularity,
            granules: if choices.percent(10) { many } else { choices.between(2, 8) },
            surplus: (choices.percent(10) && tool.is_none()).into(),
        });
    }
    if cluster.users.is_empty() && choices.percent(40) {
        cluster.users = vec!["u1".into(), "u2".into()];
    }
}

impl Draw<'_> {
    pub fn add_cray(&mut self, request: &mut Request) {
        if self.swarm.has(Feature::HealthCheck) {
            request.health_check = self.pace(60);
        }
        if !self.world.cluster.pools.is_empty() && request.array.is_none() && self.choices.percent(65) {
            request.buffer = self.buffer_request();
        }
    }

    fn pace(&mut self, chance: u64) -> Pace {
        let timed = Pace::Timed(Seconds(self.choices.one_of([10, 300, 1800])));
        self.choices
            .maybe(chance, |choices| choices.one_of([Pace::Held, Pace::Held, timed]))
            .unwrap_or_default()
    }

    /// A pool, left unnamed if it is the first, and a size that leans toward the edges of its granules.
    fn space(&mut self) -> Option<(Option<Name>, Bytes)> {
        let pools = &self.world.cluster.pools;
        let pool = self.choices.pick(pools)?.name;
        let PoolSpace { granularity: Bytes(grain), total, free } =
            self.world.buffers.real_pools.get(&pool)?.space;
        let all = self.choices.one_of([total, total, free]).0 / grain.max(1);
        let granules = if self.is_invalid(4) { all + 1 } else { self.choices.part_of(all) };
        let any = self.choices.between(0, grain.saturating_sub(1));
        let short = self.choices.one_of([0, 0, 1, grain.saturating_sub(1), any]);
        let size = granules.saturating_mul(grain).saturating_sub(short).clamp(1, BufferPool::MAX.0);
        // A tool's pools are fixed, so their granules do not lead to the sizes at which a narrow number ends.
        let is_wide = self.swarm.buffer_tool.is_some() && self.choices.percent(35);
        let wide = is_wide.then(|| self.choices.near_power([31, 32, 32, 33, 40, 48, 53]));
        let size = wide.filter(|&wide| wide <= total.0).unwrap_or(size);
        Some((Some(pool).filter(|&pool| pool != pools[0].name), Bytes(size)))
    }

    fn has_persistent_buffers(&self) -> bool {
        self.swarm.buffer_tool.as_ref().is_none_or(|tool| tool.plugin.has_persistent_buffers())
    }

    /// Mostly one that is there, but any that was ever named may come.
    fn persistent(&mut self) -> Option<Name> {
        let (buffers, any) = (&self.world.buffers, self.choices.percent(25));
        let is_there = |name: Name| buffers.real.contains_key(&BufferId::Persistent(name));
        let fits = |name: &Name| any && *name != Name::undefined() || is_there(*name);
        self.choices.pick(&buffers.persistent.keys().copied().filter(fits).collect::<Vec<_>>())
    }

    fn buffer_request(&mut self) -> Option<BufferRequest> {
        let (pool, size) = self.space()?;
        let pool = if self.is_invalid(3) { Some(Name::undefined()) } else { pool };
        let mut request = BufferRequest { size: Some(size), pool, ..BufferRequest::default() };
        match self.choices.between(0, 9) {
            _ if !self.has_persistent_buffers() => {}
            0 | 1 => {
                let again = self.persistent().filter(|_| self.choices.percent(20));
                request.create = Some(again.unwrap_or_else(|| self.fresh_name("buf")));
            }
            2 => request.uses = self.persistent(),
            3 | 4 => request.destroy = self.persistent(),
            _ => {}
        }
        if request.uses.or(request.destroy).is_some() && self.choices.percent(70) {
            (request.size, request.pool) = (None, None);
        }
        (request.stage_in, request.stage_out, request.teardown) =
            (self.pace(30), self.pace(30), self.pace(25));
        Some(request)
    }

    /// Mostly a job for which the action means something.
    fn job_that(&mut self, usual: impl Fn(&Job) -> bool) -> Option<&Job> {
        let any = self.choices.percent(8);
        let jobs: Vec<&Job> = self.world.jobs.iter().filter(|job| job.shown && (any || usual(job))).collect();
        let job = self.pinned.or_else(|| self.choices.pick(&jobs))?;
        *self.last_job = Some(job.id);
        Some(job)
    }

    pub fn end_stage(&mut self) -> Option<Action> {
        let world = self.world;
        let job = self.job_that(|job| world.open_stage(job.name()).is_some())?.name();
        Some(Action::EndStage(EndStage { job, fails: self.choices.percent(25) }))
    }

    pub fn end_health_check(&mut self) -> Option<Action> {
        let job = self.job_that(|job| job.view.is_cleaning())?;
        let (job, held) = (job.name(), job.view.occupied());
        let fails = self.swarm.has(Feature::NodeState) && self.choices.percent(30);
        let down = if fails { self.choices.some_of(&held, 2) } else { Vec::new() };
        Some(Action::EndHealthCheck(EndHealthCheck { job, down: down.into_iter().collect() }))
    }

    pub fn create_buffer(&mut self) -> Option<Action> {
        let (pool, size) = self.space().filter(|_| self.has_persistent_buffers())?;
        let users = &self.world.cluster.users;
        let user = self.choices.pick(users).filter(|&user| user != users[0]);
        Some(Action::CreateBuffer(OutsideBuffer { name: self.fresh_name("buf"), size, pool, user }))
    }

    pub fn destroy_buffer(&mut self) -> Option<Action> {
        self.persistent().map(Action::DestroyBuffer)
    }

    pub fn set_granularity(&mut self) -> Option<Action> {
        let pool =
            self.choices.pick(&self.world.cluster.pools).filter(|_| self.swarm.buffer_tool.is_none())?;
        let Bytes(grain) = pool.granularity;
        let grain = self.choices.one_of([grain / 2, grain + grain / 2, grain * 2, grain]).max(1);
        Some(Action::SetGranularity(Regranulation { pool: pool.name, granularity: Bytes(grain) }))
    }
}

/// Ends every health check and every stage that waits.
pub(super) fn heal(world: &World) -> impl Iterator<Item = Action> {
    world.jobs.iter().filter(|job| job.shown).flat_map(|job| {
        let check = job.view.is_cleaning().then(|| Action::EndHealthCheck(job.name().into()));
        check.into_iter().chain(world.open_stage(job.name()).map(|_| Action::EndStage(job.name().into())))
    })
}

/// The same space, with no slow stage and no persistent buffer.
pub(super) fn probe(request: BufferRequest) -> Option<BufferRequest> {
    request.size.map(|size| BufferRequest {
        size: Some(size),
        pool: request.pool,
        ..BufferRequest::default()
    })
}
