//! Makes a cell, as its installer and then an administrator would.

use std::collections::BTreeMap;
use std::fs;

use schedcheck_models::{Cluster, Name, NodeGroup, TargetError};
use schedcheck_sandbox::log::Trace;
use schedcheck_sandbox::namespaces::{self, path};

use super::{Live, insist};
use crate::cell::{Cell, failed};
use crate::names::{EPOCH, HOST, HOSTS_QUEUE, MASTER, QUEUE, USER};
use crate::read::queues::{self, Queues};
use crate::reproducer::Journal;
use crate::{DEFAULTS, Outcome, config};

/// Each has a daemon, which every tick wakes.
const MOST_NODES: usize = 1024;
const LONGEST_HOST_NAME: usize = 63;
/// The seconds that a cell may take to come up, before time zero.
const EARLY: u64 = 60;
/// An execd tries to reach a lost master every 30 s.
const PAUSES_TO_REGISTER: [u64; 12] = [1, 1, 1, 5, 5, 5, 5, 5, 2, 1, 1, 5];
const FIRST_UID: u32 = 2000;
const FOLDERS: [&str; 5] = ["default/common", "qmaster/job_scripts", "execd", "tmp", "waiting"];

fn template(name: &str) -> Outcome<String> {
    fs::read_to_string(format!("{DEFAULTS}/{name}")).map_err(failed(&format!("read {DEFAULTS}/{name}")))
}

impl Live {
    pub fn start(cluster: &Cluster, trace: Trace, journal: Journal) -> Outcome<Live> {
        if cluster.node_names().count() > MOST_NODES {
            return Err(TargetError::Unsupported(format!("it has more than {MOST_NODES} nodes")));
        }
        crate::request::check_quotas(cluster, [].into_iter())?;
        let users = Vec::from_iter(cluster.users.iter().map(|&name| USER.spell(name)).zip(FIRST_UID..));
        journal.boot(&users);
        namespaces::set_users("admin", users.iter().map(|(name, uid)| (name.as_str(), *uid)))
            .map_err(failed("make the users"))?;
        let mut live = Live {
            cell: Cell::new(EARLY, trace, journal)?,
            cluster: cluster.clone(),
            queue_template: String::new(),
            requests: BTreeMap::new(),
            tasks: BTreeMap::new(),
            reservations: BTreeMap::new(),
            objects: None,
            jobs: BTreeMap::new(),
            accounted: 0,
        };
        live.install()?;
        live.cell.launch_master()?;
        live.describe_cluster()?;
        cluster.node_names().try_for_each(|name| live.cell.launch(&HOST.spell(name)))?;
        live.start_scheduling(EPOCH - EARLY / 2)?;
        live.cell.come_to_rest()?;
        live.cell.journal.line("begin");
        live.cell.go_to(EPOCH)?;
        Ok(live)
    }

    /// One that the cluster does not have has no account either.
    pub(super) fn uid(&self, user: Name) -> u32 {
        let users = &self.cluster.users;
        FIRST_UID + users.iter().position(|&own| own == user).unwrap_or(users.len()) as u32
    }

    fn install(&mut self) -> Outcome {
        self.cell.journal.line(&format!("folder {}", FOLDERS.join(" ")));
        FOLDERS
            .iter()
            .try_for_each(|name| fs::create_dir_all(path(name)))
            .map_err(failed("make a folder"))?;
        self.cell.write("wait", config::WAIT)?;
        self.cell.write("default/common/act_qmaster", &format!("{MASTER}\n"))?;
        self.cell.write("default/common/bootstrap", &config::bootstrap(&template("default-bootstrap")?))?;
        self.cell
            .write("default/common/configuration", &config::global(&template("default-configuration")?))?;
        let resources = |folder| format!("{DEFAULTS}/util/resources/{folder}");
        let commands: [&[&str]; _] = [
            &["spoolinit", "classic", "libspoolc", &config::spool(), "init"],
            &["spooldefaults.bin", "complexes", &resources("centry")],
            &["spooldefaults.bin", "usersets", &resources("usersets")],
            &["spooldefaults.bin", "managers", "root"],
        ];
        commands.into_iter().try_for_each(|words| insist(self.cell.run(words, None)?.into()))
    }

    fn describe_cluster(&mut self) -> Outcome {
        let cluster = &self.cluster.clone();
        insist(self.cell.run(&["qconf", "-as", MASTER], None)?.into())?;
        let scheduler = config::scheduler(&self.read(&["qconf", "-ssconf"])?, cluster);
        insist(self.configure("-Msconf", "scheduler", &scheduler)?)?;
        self.declare_complexes()?;
        insist(self.configure("-Me", "object", &config::global_host(cluster))?)?;
        cluster.nodes.iter().try_for_each(|group| self.declare_hosts(group))?;
        self.queue_template = self.read(&["qconf", "-sq"])?;
        let environment = template("util/resources/pe/mpi")?;
        let mut objects = vec![
            ("-Ap", config::parallel_environment(&environment, HOSTS_QUEUE)),
            ("-Aq", config::hosts_queue(&self.queue_template, cluster)),
        ];
        for partition in &cluster.partitions {
            objects.push(("-Ap", config::parallel_environment(&environment, &QUEUE.spell(partition.name))));
            objects.push(("-Aq", config::queue(&self.queue_template, cluster, partition)));
        }
        objects.extend(config::accounts(cluster));
        objects.extend(Some(("-Arqs", config::quota_sets(cluster))).filter(|(_, text)| !text.is_empty()));
        objects.iter().try_for_each(|(option, text)| insist(self.configure(option, "object", text)?))
    }

    pub(super) fn declare_complexes(&mut self) -> Outcome {
        let complexes = config::complexes(&self.read(&["qconf", "-sc"])?, &self.cluster);
        insist(self.configure("-Mc", "complexes", &complexes)?)
    }

    pub(super) fn declare_hosts(&mut self, group: &NodeGroup) -> Outcome {
        let all = group.capacity();
        if all.gres.values().chain([&all.cpus, &(all.memory.0 >> 20)]).any(|&count| count > i32::MAX as u64) {
            let why = "Grid Engine counts in 32 bits the slots of a parallel job that fit on a host";
            return Err(TargetError::Unsupported(why.into()));
        }
        for &name in group.names.iter() {
            if HOST.spell(name).len() > LONGEST_HOST_NAME {
                return Err(TargetError::Unsupported(format!("the name {name} is too long for a host")));
            }
            self.cell.add_host(&HOST.spell(name))?;
            insist(self.configure("-Ae", "object", &config::host(name, group))?)?;
        }
        Ok(())
    }

    /// A pass that saw only some of the hosts would leave its mark, and which those are is a race.
    pub(super) fn start_scheduling(&mut self, until: u64) -> Outcome {
        self.await_hosts(until)?;
        insist(self.cell.run(&["qconf", "-at", "scheduler"], None)?.into())
    }

    /// Ticks until the master has heard of every execd that runs. One that stays away is shown as it is.
    /// They take a varying time, so the clock then goes on to `until`.
    pub(super) fn await_hosts(&mut self, until: u64) -> Outcome {
        self.cell.journal.line("await_hosts");
        for seconds in PAUSES_TO_REGISTER {
            self.cell.go_to(self.cell.now() + seconds)?;
            let hosts = Queues::read(&self.read_xml(&queues::COMMAND)?).hosts;
            let mut unknown =
                hosts.iter().filter(|(_, host)| host.states.iter().any(|state| state.contains('u')));
            if unknown.all(|(&name, _)| self.cell.pid_of(&HOST.spell(name)).is_none()) {
                break;
            }
        }
        self.cell.go_to(until.max(self.cell.now()))
    }
}
