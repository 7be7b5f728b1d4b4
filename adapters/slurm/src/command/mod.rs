//! Actions as command lines. An error is a reason to refuse an action that Slurm cannot be told.

mod size;

use schedcheck_models::{
    Action, Array, Bytes, Cluster, Hostlist, JobUpdate, Name, PartitionUpdate, Request, Reservation,
    ReservationUpdate, Seconds, those,
};

use super::config::Outset;
use super::dialect::Dialect;
use super::names::{Names, node_list};
use super::read::Handles;
use super::{scripts, spelling};
use schedcheck_sandbox::namespaces::RUN;

pub struct CommandLine {
    pub program: &'static str,
    pub words: Vec<String>,
}

impl CommandLine {
    fn new(program: &'static str, words: &[&str]) -> Self {
        CommandLine { program, words: words.iter().map(|word| word.to_string()).collect() }
    }

    /// Submits this script, if there is one, in the place of the usual one.
    pub fn with_script(mut self, script: Option<String>) -> Self {
        self.words.pop_if(|_| script.is_some());
        self.word_some(script)
    }

    fn scontrol(words: &[&str]) -> Self {
        Self::new("scontrol", words)
    }

    fn add(mut self, words: Vec<String>) -> Self {
        self.words.extend(words);
        self
    }

    fn set(self, key: &str, value: impl ToString) -> Self {
        self.set_some(key, Some(value))
    }

    fn set_some(self, key: &str, value: Option<impl ToString>) -> Self {
        self.word_some(value.map(|value| format!("{key}={}", value.to_string())))
    }

    fn set_unless_empty(self, key: &str, value: String) -> Self {
        self.set_some(key, Some(value).filter(|value| !value.is_empty()))
    }

    fn word_some(mut self, word: Option<impl Into<String>>) -> Self {
        self.words.extend(word.map(Into::into));
        self
    }
}

pub struct Translator<'a> {
    pub dialect: &'a Dialect,
    pub cluster: &'a Cluster,
    pub outset: &'a Outset,
    pub names: &'a Names,
    pub jobs: &'a Handles,
}

type Translated = Result<CommandLine, String>;

impl Translator<'_> {
    /// For an action that is one command.
    pub fn translate(&self, action: &Action) -> Translated {
        let on_job = |verb, job| Ok(CommandLine::scontrol(&[verb, &self.id(job)?]));
        match action {
            Action::Submit(request) => self.submit(request),
            // Without --verbose, scancel keeps quiet about a job that has ended.
            Action::Cancel(job) => Ok(CommandLine::new("scancel", &["--verbose", &self.id(*job)?])),
            Action::Hold(job) => on_job("hold", *job),
            Action::Release(job) => on_job("release", *job),
            Action::Requeue(requeue) => {
                on_job(if requeue.hold { "requeuehold" } else { "requeue" }, requeue.job)
            }
            Action::Suspend(job) => on_job("suspend", *job),
            Action::Resume(job) => on_job("resume", *job),
            Action::Update(update) => self.update_job(update),
            Action::Down(nodes) => Ok(update_nodes(nodes, "DOWN")?.set("Reason", "scenario")),
            Action::Drain(nodes) => Ok(update_nodes(nodes, "DRAIN")?.set("Reason", "scenario")),
            Action::ResumeNode(nodes) => update_nodes(nodes, "RESUME"),
            Action::Reconfigure => Ok(CommandLine::scontrol(&["reconfigure"])),
            Action::UpdatePartition(update) => self.update_partition(update),
            Action::Reserve(reservation) => self.reserve(reservation),
            Action::UpdateReservation(update) => self.update_reservation(update),
            Action::DeleteReservation(name) => {
                Ok(CommandLine::scontrol(&["delete"]).set("ReservationName", self.names.word(*name)))
            }
            _ => Err(format!("`{}` is no command of Slurm", action.verb())),
        }
    }

    /// Gives a task of an array a record of its own, as any update does.
    pub fn single_out(&self, task: Name) -> Option<CommandLine> {
        let id = self.jobs.get(&task)?.id;
        id.task.map(|_| CommandLine::scontrol(&["update"]).set("JobId", id).set("Comment", "-"))
    }

    fn id(&self, job: Name) -> Result<String, String> {
        self.jobs
            .get(&job)
            .map(|handle| handle.id.to_string())
            .ok_or_else(|| format!("Slurm has no job `{job}`"))
    }

    /// An array's bare number stands for all its tasks.
    fn id_or_array(&self, name: Name) -> Result<String, String> {
        let is_its_task = |job: Name| Array::task_of(job).is_some_and(|(array, _)| array == name.as_str());
        let task = || self.jobs.iter().find(|(job, handle)| handle.id.task.is_some() && is_its_task(**job));
        self.id(name).or_else(|cause| task().map(|(_, handle)| handle.id.number.to_string()).ok_or(cause))
    }

    fn word(&self, name: Option<Name>) -> Option<Name> {
        name.map(|name| self.names.word(name))
    }

    fn submit(&self, request: &Request) -> Translated {
        if let Some(taken) = request.job_names().into_iter().find(|job| self.jobs.contains_key(job)) {
            return Err(format!("there is a job `{taken}` already"));
        }
        let dependencies =
            request.dependency.iter().map(|on| Ok(format!("{}:{}", on.after, self.id_or_array(on.job)?)));
        let dependencies = dependencies.collect::<Result<Vec<_>, String>>()?;
        Ok(CommandLine::new("sbatch", &["--parsable", "--output=/dev/null"])
            .set("--job-name", self.names.word(request.job))
            .set(self.dialect.word("--chdir"), format!("{RUN}/{}", scripts::working_folder(request)))
            .add(self.size_options(request))
            .set("--time", spelling::length(request.limit.unwrap_or(Request::DEFAULT_LIMIT)))
            .set_unless_empty("--gres", spelling::gres(&request.gres, self.names))
            .set_unless_empty("--licenses", spelling::licenses(&request.licenses, self.names))
            .set_unless_empty("--nodelist", node_list(&request.nodelist)?)
            .set_unless_empty("--exclude", node_list(&request.exclude)?)
            .set_unless_empty("--partition", self.names.list(&request.partition))
            .set_unless_empty("--dependency", dependencies.join(","))
            .set_some("--time-min", request.min_limit.map(spelling::length))
            .set_some("--begin", request.begin.map(spelling::instant))
            .set_some("--deadline", request.deadline.map(spelling::instant))
            .set_some("--account", self.word(request.account))
            .set_unless_empty("--qos", self.names.list(&request.qos))
            .set_some("--reservation", self.word(request.reservation))
            .set_some("--array", request.array)
            .word_some(request.exclusive.then_some("--exclusive"))
            .word_some(request.hold.then_some("--hold"))
            .add(self.shape_options(request))
            .word_some(Some(format!("{RUN}/{}", scripts::JOB))))
    }

    fn update_job(&self, update: &JobUpdate) -> Translated {
        let cpus_each = self.jobs.get(&update.job).map(|handle| handle.cpus_each);
        Ok(CommandLine::scontrol(&["update"])
            .set("JobId", self.id(update.job)?)
            .set_some("TimeLimit", update.limit.map(spelling::length))
            .set_some("NumNodes", update.nodes.map(|count| format!("{count}-{count}")))
            // Slurm derived both from the old count, and would keep them.
            .set_some("NumTasks", update.nodes)
            .set_some(
                "NumCPUs",
                update.nodes.zip(cpus_each).map(|(count, cpus)| u64::from(count).saturating_mul(cpus)),
            )
            .set_some("MinMemoryNode", update.memory.map(spelling::mebibytes))
            .set_some(
                "Licenses",
                update.licenses.as_ref().map(|counts| spelling::licenses(counts, self.names)),
            )
            .set_some("StartTime", update.begin.map(spelling::instant))
            .set_unless_empty("Partition", self.names.list(&update.partition))
            .set_some("Account", self.word(update.account))
            .set_some("QOS", self.word(update.qos)))
    }

    fn update_partition(&self, update: &PartitionUpdate) -> Translated {
        Ok(CommandLine::scontrol(&["update"])
            .set("PartitionName", self.names.word(update.name))
            .set_some("Nodes", update.nodes.as_ref().map(node_list).transpose()?)
            .set_some(self.dialect.word("PriorityTier"), update.tier)
            .set_some("MaxTime", update.max_time.map(spelling::length))
            .set_some("State", update.state.map(spelling::partition_state)))
    }

    fn reserve(&self, reservation: &Reservation) -> Translated {
        let first_user = &self.cluster.users[..self.cluster.users.len().min(1)];
        let users = if reservation.users.is_empty() { first_user } else { &reservation.users };
        let flags: Vec<_> = reservation.flags.iter().map(|&flag| spelling::reservation_flag(flag)).collect();
        Ok(CommandLine::scontrol(&["create", "reservation"])
            .set("ReservationName", self.names.word(reservation.name))
            .set("StartTime", reservation.start.map_or("now".into(), spelling::instant))
            .set("Duration", spelling::length(reservation.duration))
            .set("Users", self.names.list(users))
            .set_unless_empty("Nodes", node_list(&reservation.nodes)?)
            .set_some("NodeCnt", reservation.count)
            .set_unless_empty("Flags", flags.join(",")))
    }

    fn update_reservation(&self, update: &ReservationUpdate) -> Translated {
        Ok(CommandLine::scontrol(&["update"])
            .set("ReservationName", self.names.word(update.name))
            .set_some("Nodes", update.nodes.as_ref().map(node_list).transpose()?)
            .set_some("NodeCnt", update.count)
            .set_some("StartTime", update.start.map(spelling::instant))
            .set_some("Duration", update.duration.map(spelling::length))
            .set_unless_empty("Users", self.names.list(&update.users)))
    }
}

/// Why Slurm would take a value of the action for something else than it means.
pub fn misread(action: &Action) -> Option<&'static str> {
    let is_zero = |time: Option<Seconds>| time == Some(Seconds::ZERO);
    let (memory, instants, is_empty) = match action {
        Action::Submit(request) => (
            request.memory.or(request.memory_per_cpu).or(request.memory_per_gpu),
            [request.begin, request.deadline],
            is_zero(request.limit),
        ),
        Action::Update(update) => (update.memory, [update.begin, None], update.nodes == Some(0)),
        Action::Reserve(reservation) => {
            (None, [reservation.start, None], is_zero(Some(reservation.duration)))
        }
        Action::UpdateReservation(update) => (None, [update.start, None], false),
        _ => return None,
    };
    let mut causes = those([
        ("to Slurm, a memory of zero means all of a node's", memory == Some(Bytes(0))),
        ("Slurm has no word for a time that never comes", instants.contains(&Some(Seconds::UNLIMITED))),
        ("to Slurm, a length or a node count of zero means that none is given", is_empty),
    ]);
    causes.next()
}

fn update_nodes(nodes: &Hostlist, state: &str) -> Translated {
    Ok(CommandLine::scontrol(&["update"]).set("NodeName", node_list(nodes)?).set("State", state))
}
