//! The way in for a person.

use schedcheck_models::Entrance;
use schedcheck_sandbox::visit::on_the_clock;

use super::Live;
use crate::Outcome;

const COMMANDS: [&str; 12] = [
    "sacct", "sacctmgr", "sbatch", "scancel", "scontrol", "sdiag", "sinfo", "sprio", "squeue", "sreport",
    "sshare", "strigger",
];

impl Live {
    pub fn serve_visitors(&mut self) -> Outcome {
        self.machine.serve_visitors()
    }

    /// `process` has made the namespaces.
    pub fn entrance(&self, process: i32) -> Entrance {
        let own =
            COMMANDS.iter().filter_map(|&name| Some((name.into(), self.install.words_for_visitor(name)?)));
        let date = ("date".into(), on_the_clock(None, &[], "/bin/date".as_ref()));
        Entrance { process, commands: own.chain([date]).collect(), daemons: self.machine.living_daemons() }
    }
}
