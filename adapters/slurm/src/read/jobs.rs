//! `show job`.

use std::sync::Arc;

use schedcheck_models::{Array, JobState, JobView, Name, NodeSetView, Resources, Seconds, Terms};

use super::record::{Record, counts, parse, ranges};
use super::{Handle, JobId, Read, Reader, Snapshot, job_state};

/// Old releases show this in an array's own record once its last waiting task has been cancelled.
const NO_TASK: &str = "4294967294";

/// The name of every job that an event makes. No alias is spelled so.
const ASIDE: &str = "x_aside";

/// The tasks of `3`, `0-4,7%2` or `1-9:2`.
fn tasks(text: &str) -> Read<Vec<u32>> {
    let list = text.split('%').next().unwrap_or_default();
    let (list, stride) = list.split_once(':').unwrap_or((list, "1"));
    let stride = parse::<std::num::NonZeroUsize>(stride)?.get();
    let (all, most) = (ranges(list)?.into_iter().flat_map(|range| range.step_by(stride)), Array::MAX_TASKS);
    let tasks: Vec<u32> = all.take(most as usize + 1).collect();
    if tasks.len() <= most as usize { Ok(tasks) } else { Err(format!("more than {most} tasks")) }
}

/// The first of `2` or `2-2`.
fn node_count(record: &Record) -> Read<u32> {
    parse(record.text("NumNodes")?.split('-').next().unwrap_or_default())
}

impl Reader<'_> {
    /// One record can stand for several waiting tasks of an array.
    pub(super) fn add_jobs(&self, record: &Record, snapshot: &mut Snapshot) -> Read<()> {
        let own_number = record.parse("JobId")?;
        if record.optional("JobName") == Some(ASIDE) {
            snapshot.asides.push(own_number);
            snapshot.asides.sort_unstable();
            return Ok(());
        }
        let view = self.job(record)?;
        let ids = match record.optional("ArrayTaskId") {
            None => vec![JobId { number: own_number, task: None }],
            Some(NO_TASK) => {
                snapshot.emptied.push((record.parse("ArrayJobId")?, view));
                return Ok(());
            }
            Some(list) => {
                let number = record.parse("ArrayJobId")?;
                tasks(list)?.into_iter().map(|task| JobId { number, task: Some(task) }).collect()
            }
        };
        // Slurm keeps a failed record of some submissions that it refuses. The reply has told of those.
        if view.state.has_ended() && ids.iter().all(|id| self.accepted.get(&view.job) != Some(&id.number)) {
            return Ok(());
        }
        for id in ids {
            let job = id.task.map_or(view.job, |task| Name::new(&format!("{}_{task}", view.job)));
            snapshot.observation.jobs.push(JobView { job, ..view.clone() });
            snapshot.handles.insert(job, Handle { id, cpus_each: view.terms.each.cpus });
            snapshot.records.push((own_number, job));
            snapshot.by_number.entry(own_number).or_insert(job);
        }
        Ok(())
    }

    /// Such a record stands for the tasks that it had, which are those without a record of their own.
    pub(super) fn add_emptied(&self, snapshot: &mut Snapshot) {
        for (number, view) in std::mem::take(&mut snapshot.emptied) {
            for (&job, &handle) in self.known.iter().filter(|(_, handle)| handle.id.number == number) {
                if snapshot.handles.insert(job, handle).is_none() {
                    snapshot.observation.jobs.push(JobView { job, ..view.clone() });
                }
            }
        }
    }

    fn job(&self, record: &Record) -> Read<JobView> {
        let number = record.parse("JobId")?;
        // The record of a job in its health check already reads as ended, or as waiting again.
        let is_cleaning = self.held_checks.as_ref().is_some_and(|held| held.contains(&number));
        let state = if is_cleaning { JobState::Completing } else { job_state(record.text("JobState")?)? };
        let waits = state == JobState::Pending;
        let priority = record.parse("Priority")?;
        let mut view = JobView {
            job: self.names.original(record.text("JobName")?),
            state,
            held: waits && priority == 0,
            restarts: record.parse("Restarts")?,
            priority,
            terms: Arc::new(self.terms(record, state)?),
            start: record.instant("StartTime")?,
            ..JobView::default()
        };
        if waits {
            view.begin = record.instant("EligibleTime")?.filter(|&begin| begin > self.now);
            view.reason = record.text("Reason").ok().map(Arc::from);
            view.accruing = record.instant("AccrueTime")?.is_some();
            view.planned = record.hosts("SchedNodeList")?;
        } else if state != JobState::Suspended {
            view.end = record.instant("EndTime")?;
        }
        if state == JobState::Running {
            view.preempted = record.instant("PreemptTime")?;
        }
        if state.is_on_nodes() {
            view.nodes = NodeSetView {
                names: record.hosts("NodeList")?,
                count: Some(node_count(record)?),
                indices: None,
            };
            view.shares = record
                .sections(|key, _| key == "Nodes")
                .iter()
                .map(|share| self.share(record, share, &view.terms))
                .collect::<Read<_>>()?;
        }
        if state.is_active() && self.cluster.by_cpu {
            view.spare_cpus = self.spare_cpus(record, &view.shares)?;
        }
        if state == JobState::Completing && self.held_checks.is_some() {
            // select/cray frees nothing before the check has ended.
            view.cleaning.clone_from(&view.shares);
        }
        if is_cleaning {
            view.nodes = NodeSetView::default();
        }
        if matches!(state, JobState::Completed | JobState::Failed) {
            view.exit = Some(parse(record.text("ExitCode")?.split(':').next().unwrap_or_default())?);
        }
        Ok(view)
    }

    fn terms(&self, record: &Record, state: JobState) -> Read<Terms> {
        let name = |key| record.optional(key).map(|word| self.names.original(word));
        let nodes = match record.tres(self.dialect.job_resources, "node") {
            // Here NumNodes counts the nodes that have not finished.
            Some(all) if state == JobState::Completing => parse(all)?,
            _ => node_count(record)?,
        };
        let (sharing, exclusive) = self.dialect.exclusive;
        let user = record.text("UserId")?.split('(').next().unwrap_or_default();
        let mut gres =
            counts(record.optional(self.dialect.word("TresPerNode")), |kind| self.names.original_gres(kind))?;
        let shaped = name("JobName").and_then(|request| self.shaped.get(&request));
        let shape = shaped.map(|own| self.shape(record, own.has_gpus_per_node.then_some(&mut gres)));
        let has_accounts = self.cluster.has_accounts();
        let qos: Vec<Name> =
            record.list("QOS").filter(|_| has_accounts).map(|word| self.names.original(word)).collect();
        Ok(Terms {
            nodes,
            block: None,
            shape: shape.transpose()?.map(Arc::new),
            each: Resources {
                cpus: record.parse("MinCPUsNode")?,
                memory: record
                    .parse("MinMemoryNode")
                    .or_else(|_| record.parse("MinMemoryCPU"))
                    .or_else(|_| record.parse("MinMemoryTRES"))?,
                gres,
            },
            licenses: counts(record.optional("Licenses"), |word| self.names.original(word))?,
            exclusive: exclusive.contains(&record.text(self.dialect.word(sharing))?),
            nodelist: record.hosts("ReqNodeList")?,
            exclude: record.hosts("ExcNodeList")?,
            limit: match record.text("TimeLimit")? {
                "Partition_Limit" => Seconds::UNLIMITED,
                limit => parse(limit)?,
            },
            min_limit: record.optional("TimeMin").map(parse).transpose()?,
            deadline: record.instant("Deadline")?,
            partitions: record.list("Partition").map(|word| self.names.original(word)).collect(),
            user: self.names.original(user),
            account: name("Account").filter(|_| has_accounts),
            qos: qos.first().copied(),
            several_qos: if qos.len() > 1 { qos } else { Vec::new() },
            reservation: name("Reservation"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::tasks;

    #[test]
    fn more_tasks_than_any_array_has_are_refused() {
        assert_eq!(tasks("0-99999%2").map(|tasks| tasks.len()), Ok(100_000));
        assert!(["0-99999,7", "0-4294967295"].iter().all(|text| tasks(text).is_err()));
    }
}
