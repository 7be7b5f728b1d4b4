//! The files that a command line names. Every path is an input, but those of the options here.

use std::path::PathBuf;

use clap::ArgMatches;
use schedcheck::{InputError, OutDir, refuse_overlap};

use super::target::TargetSpec;

const OUT: &str = "out";
const STARTS: &str = "starts";
/// The shards of `merge`, of which it reads the reports.
const SHARDS: &str = "folders";

pub fn protect_inputs(line: &ArgMatches) -> Result<(), InputError> {
    let Some((_, options)) = line.subcommand() else { return Ok(()) };
    let paths = |id: &str| options.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten().cloned();
    let ids = options.ids().map(|id| id.as_str()).filter(|id| ![OUT, STARTS].contains(id));
    let mut inputs: Vec<PathBuf> = ids.clone().flat_map(paths).collect();
    let targets = ids.filter_map(|id| options.try_get_one::<TargetSpec>(id).ok().flatten());
    inputs.extend(targets.flat_map(files_of_adapter));
    inputs.extend(paths(SHARDS).flat_map(|shard| OutDir::replaced_in(&shard)));
    inputs.extend(paths("site").map(|slurm_conf| slurm_conf.with_file_name("gres.conf")));
    let reports = paths(OUT).flat_map(|out| OutDir::replaced_in(&out)).map(|file| ("--out", file));
    let outputs: Vec<_> = reports.chain(paths(STARTS).map(|file| ("--starts", file))).collect();
    refuse_overlap(&inputs, &outputs)
}

/// The words of an `exec:` command line that name files, such as the adapter's script.
fn files_of_adapter(target: &TargetSpec) -> Vec<PathBuf> {
    let TargetSpec::Exec(command) = target else { return Vec::new() };
    let words = command.split(['"', '\'']).flat_map(|part| part.split([' ', '=']).chain([part]));
    words.map(PathBuf::from).filter(|path| path.is_file()).collect()
}
