//! The least that a [`Target`] can be: whole nodes, first come, first served. It declares no feature.

use std::sync::Arc;

use schedcheck_models::{
    Action, Capabilities, Cluster, Finish, JobState, JobView, NodeState, NodeView, Observation, Promises,
    Reply, Request, Resources, Seconds, Target, TargetError, Terms,
};

#[derive(Default)]
pub struct Fifo {
    /// Plants a bug: a job that fits passes one that does not.
    jumps_queue: bool,
    cluster: Cluster,
    /// The scheduler keeps its state in the form in which it shows it.
    state: Observation,
}

impl Fifo {
    pub fn with_bug() -> Fifo {
        Fifo { jumps_queue: true, ..Fifo::default() }
    }

    /// A target fills in the defaults itself, and the judge checks its reading.
    fn terms(&self, request: &Request) -> Terms {
        Terms {
            nodes: request.nodes.unwrap_or(1),
            each: Resources {
                cpus: request.cpus.unwrap_or(1),
                memory: Request::DEFAULT_MEMORY,
                ..Resources::default()
            },
            exclusive: request.exclusive,
            limit: request.limit.unwrap_or(Request::DEFAULT_LIMIT),
            partitions: vec![self.cluster.partitions[0].name],
            user: request.user.unwrap_or(self.cluster.users[0]),
            ..Terms::default()
        }
    }

    fn apply(&mut self, action: &Action) -> Reply {
        let running = |job: &JobView| Some(job.job) == action.job() && job.state == JobState::Running;
        match (action, self.state.jobs.iter().position(running)) {
            (Action::Submit(request), _) => {
                let terms = Arc::new(self.terms(request));
                if terms.nodes as usize > self.state.nodes.len() {
                    return Reply::Refused("there are not so many nodes".into());
                }
                let priority = u64::MAX - self.state.jobs.len() as u64;
                self.state.jobs.push(JobView { job: request.job, priority, terms, ..JobView::default() });
            }
            (Action::Finish(Finish { exit, .. }), Some(index)) => {
                self.state.jobs[index].exit = Some(*exit);
                self.end(index, if *exit == 0 { JobState::Completed } else { JobState::Failed });
            }
            _ => return Reply::Refused("the job is not running".into()),
        }
        Reply::Accepted
    }

    fn end(&mut self, index: usize, state: JobState) {
        let job = &mut self.state.jobs[index];
        (job.state, job.end) = (state, Some(self.state.now));
        let freed = std::mem::take(&mut job.nodes).names;
        for node in self.state.nodes.iter_mut().filter(|node| freed.contains(&node.node)) {
            node.state = NodeState::Idle;
        }
    }

    fn schedule(&mut self) {
        let Observation { now, jobs, nodes, .. } = &mut self.state;
        for job in jobs.iter_mut().filter(|job| job.state == JobState::Pending) {
            let wanted = job.terms.nodes as usize;
            let mut idle: Vec<_> =
                nodes.iter_mut().filter(|node| node.state == NodeState::Idle).take(wanted).collect();
            if idle.len() == wanted {
                idle.iter_mut().for_each(|node| node.state = NodeState::Allocated);
                job.nodes.names = idle.iter().map(|node| node.node).collect();
                (job.state, job.start, job.end) =
                    (JobState::Running, Some(*now), Some(*now + job.terms.limit));
            } else if !self.jumps_queue {
                break;
            }
        }
    }
}

impl Target for Fifo {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        Ok(Capabilities { name: "fifo".into(), deterministic: true, ..Capabilities::default() })
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let nodes = cluster.nodes.iter().flat_map(|group| {
            group.names.iter().map(|&node| NodeView {
                node,
                capacity: group.capacity(),
                ..NodeView::default()
            })
        });
        self.state = Observation { nodes: nodes.collect(), ..Observation::default() };
        self.cluster = cluster.clone();
        Ok((Promises::default(), self.state.clone()))
    }

    /// schedcheck steps to the end of each time limit, so nothing falls due on the way to `at`.
    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.state.now = self.state.now.max(at);
        let now = Some(self.state.now);
        while let Some(index) = self.state.jobs.iter().position(|job| job.state.is_active() && job.end <= now)
        {
            self.end(index, JobState::Timeout);
        }
        let replies = actions.iter().map(|action| self.apply(action)).collect();
        self.schedule();
        Ok((replies, self.state.clone()))
    }
}
