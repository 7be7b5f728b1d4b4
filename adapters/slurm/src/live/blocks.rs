//! Steps that act on the blocks of a Blue Gene.

use schedcheck_models::{Action, BlockState, IoNode, JobView, Layout, Reply, TargetError};

use super::Live;
use super::actions::reply;
use crate::bluegene::command;
use crate::bluegene::read::Blocks;
use crate::command::CommandLine;
use crate::{Outcome, failed};

/// The emulation looks at a block that it frees after this many seconds, at most four times in a row.
const FREE_POLL_SECONDS: u64 = 3;
const MOST_POLLS: u32 = 8;

impl Live {
    pub(super) fn act_on_blocks(&mut self, action: &Action, at: IoNode) -> Outcome<Reply> {
        let Some(machine) = self.cluster.bluegene.clone() else {
            return Ok(Reply::Refused("the cluster is no Blue Gene".into()));
        };
        if matches!(action, Action::BlockError(_)) && machine.layout != Layout::Dynamic {
            return Err(TargetError::Unsupported(
                "listed blocks overlap that of the whole machine, and Slurm keeps only one of them in error"
                    .into(),
            ));
        }
        let show =
            CommandLine { program: "scontrol", words: ["-o", "show", "block"].map(String::from).into() };
        let printed = self.run(&show, None)?;
        let (shown, _) = Blocks::read(&machine, &printed.stdout).map_err(failed("read the blocks"))?;
        let (blocks, state) = match command::updates(action, at, &shown) {
            Ok(updates) => updates,
            Err(cause) => return Ok(Reply::Refused(cause)),
        };
        for block in blocks {
            let words = vec!["update".into(), format!("BlockName={block}"), format!("State={state}")];
            if let refusal @ Reply::Refused(_) =
                reply(&self.run(&CommandLine { program: "scontrol", words }, None)?)
            {
                return Ok(refusal);
            }
        }
        Ok(Reply::Accepted)
    }

    /// Gives the emulation the seconds that it sleeps while it frees the blocks in a job's way.
    pub(super) fn await_blocks(&mut self) -> Outcome {
        if !self.install.dialect.is_bluegene() {
            return Ok(());
        }
        for _ in 0..MOST_POLLS {
            let seen = &self.show()?.observation;
            if !seen.jobs.iter().any(JobView::is_configuring)
                && seen.blocks.iter().all(|view| view.state != BlockState::Term)
            {
                break;
            }
            self.machine.jump_to(self.machine.now() + FREE_POLL_SECONDS);
            self.machine.round()?;
            self.shown = None;
        }
        Ok(())
    }
}
