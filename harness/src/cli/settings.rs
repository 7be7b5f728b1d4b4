//! `--slurm`: settings of slurm.conf for every cluster of a run.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Once;

use clap::Args;
use schedcheck::InputError;
use schedcheck::scenario::Written;
use schedcheck::slurm::{Overrides, set};
use schedcheck_models::{Cluster, printable};
use schedcheck_slurm::overrides::advice::{UnknownOption, unknown_options};

#[derive(Args)]
pub struct Settings {
    /// A setting of slurm.conf for every cluster, as `schedcheck list options` has them; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting, requires = "target", conflicts_with = "site")]
    slurm: Vec<(String, String)>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as in slurm.conf, such as KillWait=10")?;
    Ok((key.into(), value.into()))
}

static WARNED: Once = Once::new();

fn warn(source: &str, UnknownOption { message, .. }: &UnknownOption) {
    eprintln!("warning: {}", printable(&format!("{source}: {message}")));
}

impl Settings {
    /// Items of one list are joined.
    pub fn checked(&self) -> Result<BTreeMap<String, String>, InputError> {
        let (refuse, mut all) =
            (|cause: String| InputError::new(Path::new("--slurm"), cause), BTreeMap::new());
        for (key, value) in &self.slurm {
            if set(&mut all, key, value) {
                return Err(refuse(format!("{} is given twice", key.escape_debug())));
            }
        }
        let cluster = Cluster { slurm: all, ..Cluster::default() };
        Overrides::of(&cluster).map(drop).map_err(|bad| refuse(bad.cause))?;
        let unknown = unknown_options(&cluster);
        if let Some(slip) = unknown.iter().find(|own| own.is_slip) {
            return Err(refuse(slip.message.clone()));
        }
        WARNED.call_once(|| unknown.iter().for_each(|own| warn("--slurm", own)));
        Ok(cluster.slurm)
    }

    pub fn apply(&self, scenarios: &mut [Written]) -> Result<(), InputError> {
        for Written { source, scenario } in &*scenarios {
            unknown_options(&scenario.cluster)
                .iter()
                .filter(|own| !own.is_slip)
                .for_each(|own| warn(source, own));
        }
        for (key, value) in self.checked()? {
            scenarios.iter_mut().for_each(|own| _ = set(&mut own.scenario.cluster.slurm, &key, &value));
        }
        Ok(())
    }
}
