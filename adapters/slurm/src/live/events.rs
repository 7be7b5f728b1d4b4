//! Follows an event's recipe in `options/events.txt`.

use std::fs;

use nix::sys::stat::Mode;
use schedcheck_models::{Event, Reply, Seconds, TargetError};

use super::Live;
use super::actions::reply;
use crate::command::CommandLine;
use crate::files::make_folder;
use crate::names::node_list;
use crate::spelling::{EPOCH, instant};
use crate::{Outcome, failed, options};
use schedcheck_sandbox::namespaces::{RUN, path};

/// A step's task reads this pipe, and so runs until it is killed.
const NEVER: &str = "never";
const ARCHIVE: &str = "archive";

impl Live {
    pub(super) fn event(&mut self, event: &Event) -> Outcome<Reply> {
        let Some((recipe, value)) = options::recipe(event) else {
            return Err(TargetError::Unsupported("an event is exactly one row of the table".into()));
        };
        if let Some(node) = event.nodes.iter().find(|&&node| self.cluster.node_names().all(|own| own != node))
        {
            return Ok(Reply::Refused(format!("the configuration has no `{node}`")));
        }
        self.thaw(&event.nodes)?;
        make_folder(ARCHIVE)?;
        _ = nix::unistd::mkfifo(&path(NEVER), Mode::from_bits_truncate(0o644));
        for command in recipe.split(" ; ") {
            let answer = match command.strip_prefix('@') {
                Some(name) => self.built_in(name, event, value)?,
                None => self.follow(command, event, value)?,
            };
            if !answer.is_accepted() {
                return Ok(answer);
            }
        }
        Ok(Reply::Accepted)
    }

    /// An error says what the event lacks.
    fn words(&mut self, command: &str, event: &Event, value: &str) -> Outcome<Result<Vec<String>, String>> {
        let now = Seconds(self.machine.now().saturating_sub(EPOCH));
        let shown = self.show()?;
        let number = shown
            .records
            .iter()
            .find(|(_, job)| Some(*job) == event.job)
            .map(|(number, _)| number.to_string());
        let gaps = [
            ("{job}", event.job.and_then(|job| shown.handles.get(&job)).map(|handle| handle.id.to_string())),
            ("{number}", number),
            ("{aside}", shown.asides.first().map(u32::to_string)),
            ("{nodes}", node_list(&event.nodes).ok()),
            ("{zero}", Some(instant(Seconds::ZERO))),
            ("{now}", Some(instant(now))),
            ("{run}", Some(RUN.into())),
            ("{options}", Some(value.replace('+', " "))),
            ("{value}", Some(value.into())),
        ];
        let fill = |text: String, (gap, filling): &(&str, Option<String>)| match filling {
            None if text.contains(gap) => Err("Slurm has no such job or node".to_string()),
            _ => Ok(text.replace(gap, filling.as_deref().unwrap_or_default())),
        };
        Ok(gaps
            .iter()
            .try_fold(command.to_string(), fill)
            .map(|text| text.split(' ').map(String::from).collect()))
    }

    fn follow(&mut self, command: &'static str, event: &Event, value: &str) -> Outcome<Reply> {
        let (is_of_user, command) =
            command.strip_prefix("user ").map_or((false, command), |rest| (true, rest));
        let (is_left, command) = command.strip_suffix(" &").map_or((false, command), |rest| (true, rest));
        let (program, rest) = command.split_once(' ').unwrap_or((command, ""));
        if self.install.program(program).is_none() {
            return Err(TargetError::Unsupported(format!("this Slurm has no {program}")));
        }
        let words = match self.words(rest, event, value)? {
            Ok(words) => words,
            Err(cause) => return Ok(Reply::Refused(cause)),
        };
        let owner = self
            .show()?
            .observation
            .jobs
            .iter()
            .find(|view| Some(view.job) == event.job)
            .map(|view| view.terms.user);
        let uid = owner
            .or(self.cluster.users.first().copied())
            .and_then(|user| self.uids.get(&user).copied())
            .filter(|_| is_of_user);
        if is_left {
            return self
                .machine
                .leave_running(self.install.command(program).args(words), uid)
                .map(|()| Reply::Accepted);
        }
        self.run(&CommandLine { program, words }, uid).map(|printed| reply(&printed))
    }

    fn built_in(&mut self, name: &str, event: &Event, value: &str) -> Outcome<Reply> {
        match name {
            "stop-slurmd" => self.kill_nodes(&event.nodes),
            "start-slurmd" => self.start_nodes(&event.nodes),
            "start-smaller-slurmd" => self.start_smaller_nodes(&event.nodes),
            "freeze-slurmd" => self.freeze(&event.nodes),
            "prolog" => self.set_prolog(&event.nodes, value),
            // A backup has a file of its own, and would pass the bad one on to the nodes.
            "bad-reconfigure" if self.cluster.backup => {
                return Ok(Reply::Refused("the cluster has a backup".into()));
            }
            "bad-reconfigure" => self.reconfigure_badly(&value.replace('+', " ")),
            // A controller rightly does not start on a file that names a QOS which is gone.
            "keep-configured-qos" => {
                let is_named = self
                    .cluster
                    .partitions
                    .iter()
                    .any(|own| own.qos.is_some_and(|qos| qos.as_str() == value));
                return Ok(if is_named {
                    Reply::Refused("slurm.conf names it".into())
                } else {
                    Reply::Accepted
                });
            }
            "load-archives" => self.load_archives(),
            _ => Err(TargetError::Adapter(format!("the table of events names `@{name}`"))),
        }?;
        Ok(Reply::Accepted)
    }

    fn load_archives(&mut self) -> Outcome {
        let mut files: Vec<_> = fs::read_dir(path(ARCHIVE))
            .map_err(failed("list the archives"))?
            .flatten()
            .map(|file| file.path())
            .collect();
        files.sort();
        for file in files {
            let words =
                ["-i", "archive", "load", &format!("File={}", file.display())].map(String::from).into();
            self.run(&CommandLine { program: "sacctmgr", words }, None)?;
            _ = fs::remove_file(file);
        }
        Ok(())
    }
}
