//! Plays the nodes' part: their daemons start, die and hang, and they switch off and on as the controller asks.

use std::fs;

use nix::sys::signal::Signal;
use schedcheck_models::{Hostlist, Name, NameMap, NameSet};

use super::Live;
use crate::files::{make_folder, write};
use crate::programs::{Daemon, EPILOG, JOB, POWER_OFF, POWER_ON, PROLOG};
use crate::reproducer::journal;
use crate::{Outcome, failed};
use schedcheck_sandbox::namespaces::path;

/// A copy of the configuration in which every node has one CPU, one mebibyte and no GRES.
const SMALLER: &str = "smaller";

#[derive(Default)]
pub(super) struct Hardware {
    /// Their daemons are stopped until the actions of the next step are over.
    pub frozen: Vec<Name>,
    /// An event has ended their daemons, so they do not boot.
    dead: NameSet,
    booted: NameMap<u64>,
}

/// The nodes that a stub has been given since the last call.
fn asked_of(stub: &str) -> Vec<Name> {
    let file = path(format!("{stub}.asked"));
    let Ok(text) = fs::read_to_string(&file) else { return Vec::new() };
    _ = fs::remove_file(file);
    journal::only_for_reading();
    text.lines().filter_map(|line| line.parse::<Hostlist>().ok()).flat_map(|nodes| nodes.to_vec()).collect()
}

impl Live {
    pub(super) fn start_nodes(&mut self, nodes: &[Name]) -> Outcome {
        self.start_nodes_with(nodes, &[])
    }

    fn start_nodes_with(&mut self, nodes: &[Name], options: &[&str]) -> Outcome {
        for &node in nodes {
            let daemon = Daemon::Node(node.as_str());
            self.hardware.dead.remove(&node);
            if self.machine.pid_of(&daemon).is_none() {
                make_folder(&format!("spool/{node}"))?;
                let mut slurmd = self.install.command("slurmd");
                slurmd.args(["-D", "-N", node.as_str()]).args(options).args(self.dynamic_options(node));
                slurmd
                    .envs(self.hardware.booted.get(&node).map(|time| ("SCHEDCHECK_BOOT", time.to_string())));
                self.machine.launch(daemon, &mut slurmd)?;
            }
        }
        self.machine.settle()
    }

    pub(super) fn start_smaller_nodes(&mut self, nodes: &[Name]) -> Outcome {
        journal::only_for_reading();
        make_folder(SMALLER)?;
        let least = |word: &str| match word.split_once('=') {
            Some((key @ ("CPUs" | "Sockets" | "CoresPerSocket" | "ThreadsPerCore" | "RealMemory"), _)) => {
                format!("{key}=1")
            }
            Some(("Gres" | "CpuSpecList", _)) => String::new(),
            _ => word.into(),
        };
        let files = fs::read_dir(path("")).map_err(failed("list the configuration"))?.flatten();
        for name in files
            .filter_map(|file| file.file_name().into_string().ok())
            .filter(|name| name.ends_with(".conf"))
        {
            let text =
                fs::read_to_string(path(&name)).ok().filter(|_| name != "gres.conf").unwrap_or_default();
            let lines = text.lines().map(|line| Vec::from_iter(line.split(' ').map(least)).join(" ") + "\n");
            write(&format!("{SMALLER}/{name}"), lines.collect::<String>())?;
        }
        self.start_nodes_with(nodes, &["-f", &path(SMALLER).join("slurm.conf").to_string_lossy()])
    }

    /// Their jobs go on.
    pub(super) fn kill_nodes(&mut self, nodes: &[Name]) -> Outcome {
        self.hardware.dead.extend(nodes);
        nodes.iter().try_for_each(|node| self.machine.stop(&Daemon::Node(node.as_str()), Signal::SIGKILL))
    }

    /// For a node that is removed.
    pub(super) fn scrap(&mut self, node: Name) -> Outcome {
        self.kill_nodes(&[node])?;
        // A node of the same name that is added later must not find this one's jobs.
        _ = fs::remove_dir_all(path("spool").join(node.as_str()));
        Ok(())
    }

    pub(super) fn freeze(&mut self, nodes: &[Name]) -> Outcome {
        self.hardware.frozen.extend(nodes);
        nodes.iter().try_for_each(|node| self.machine.signal(&Daemon::Node(node.as_str()), Signal::SIGSTOP))
    }

    pub(super) fn thaw(&mut self, nodes: &[Name]) -> Outcome {
        let thawed: Vec<Name> = self.hardware.frozen.extract_if(.., |node| nodes.contains(node)).collect();
        thawed.iter().try_for_each(|node| self.machine.signal(&Daemon::Node(node.as_str()), Signal::SIGCONT))
    }

    /// A controller that stops, or a node that reconfigures, waits on the real clock for what hangs.
    pub(super) fn let_nodes_answer(&mut self) -> Outcome {
        let nodes: Vec<Name> = self.cluster.node_names().collect();
        self.thaw(&nodes)?;
        self.end_scripts_on(PROLOG, &nodes)
    }

    /// `how` is `fails`, `hangs` or `works`. A prolog that hangs already goes on.
    pub(super) fn set_prolog(&mut self, nodes: &[Name], how: &str) -> Outcome {
        journal::only_for_reading();
        nodes
            .iter()
            .try_for_each(|node| write(&format!("spool/{node}/{PROLOG}"), how.to_ascii_lowercase() + "\n"))?;
        self.end_scripts_on(PROLOG, nodes)
    }

    /// A node that is switched off or rebooted loses all its processes.
    pub(super) fn switch_power(&mut self) -> Outcome {
        let (off, mut on) = (asked_of(POWER_OFF), asked_of(POWER_ON));
        on.retain(|node| !self.hardware.dead.contains(node));
        let lost = [&off[..], &on].concat();
        if lost.is_empty() {
            return Ok(());
        }
        lost.iter().try_for_each(|node| self.machine.stop(&Daemon::Node(node.as_str()), Signal::SIGKILL))?;
        [PROLOG, JOB, EPILOG].iter().try_for_each(|script| self.end_scripts_on(script, &lost))?;
        self.machine.jump_to(self.machine.now() + 1);
        self.hardware.booted.extend(on.iter().map(|&node| (node, self.machine.now())));
        self.start_nodes(&on)?;
        self.machine.round()
    }
}
