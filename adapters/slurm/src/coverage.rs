//! Which basic blocks of an instrumented Slurm ran. The shim marks them, and binutils tells where they are.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// Names the folder of the marks, to the adapter and to the shim.
pub const VARIABLE: &str = "SCHEDCHECK_MARKS";

const CALL: &str = "<__sanitizer_cov_trace_pc";
/// Beside slurmctld, the plugins that schedule and keep the books.
const PLUGINS: [&str; 6] =
    ["select_", "sched_", "priority_", "preempt_", "topology_", "accounting_storage_mysql"];

/// One program or plugin, and the address and source file of each of its blocks.
struct Module {
    name: String,
    blocks: Vec<(usize, String)>,
}

pub struct Meter {
    modules: Vec<Module>,
    marks: TempDir,
}

pub struct Counted {
    pub module: String,
    pub file: String,
    pub blocks: u64,
    pub ran: u64,
}

fn output(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().display().to_string();
    let output =
        command.output().map_err(|error| format!("cannot run {program}: {error}. Install binutils"))?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() { Ok(stdout) } else { Err(stderr.trim().into()) }
}

/// A block goes by the address to which its call returns.
fn addresses(code: &str) -> Vec<usize> {
    let address = |line: &str| usize::from_str_radix(line.split_once(':')?.0.trim(), 16).ok();
    let is_call = |line: &str| {
        line.contains(CALL) && line.split_whitespace().any(|word| word == "bl" || word.starts_with("call"))
    };
    code.lines()
        .zip(code.lines().skip(1))
        .filter(|(line, _)| is_call(line))
        .filter_map(|(_, next)| address(next))
        .collect()
}

fn module(file: &Path) -> Result<Module, String> {
    let addresses = addresses(&output(Command::new("objdump").args(["-d", "--no-show-raw-insn"]).arg(file))?);
    let listed = || -> std::io::Result<Stdio> {
        let mut list = tempfile::tempfile()?;
        list.write_all(addresses.iter().map(|at| format!("{:x}\n", at - 1)).collect::<String>().as_bytes())?;
        list.rewind().map(|()| list.into())
    };
    let list = listed().map_err(|error| error.to_string())?;
    let places = output(Command::new("addr2line").args(["-s", "-e"]).arg(file).stdin(list))?;
    let files = places.lines().map(|place| place.split(':').next().unwrap_or_default().to_string());
    let name = file.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(Module { name, blocks: addresses.into_iter().zip(files).collect() })
}

impl Meter {
    /// Of the Slurm under this prefix. The marks are kept in a folder under `scratch`, which the sandbox must not hide.
    pub fn new(prefix: &Path, scratch: &Path) -> Result<Meter, String> {
        let plugins =
            ["lib/slurm", "lib64/slurm"].iter().flat_map(|folder| fs::read_dir(prefix.join(folder)));
        let is_counted = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(".so") && PLUGINS.iter().any(|start| name.starts_with(start))
        };
        let plugins = plugins.flatten().flatten().map(|entry| entry.path()).filter(is_counted);
        let controller = module(&prefix.join("sbin/slurmctld"))?;
        if controller.blocks.is_empty() {
            return Err("its slurmctld was not compiled with -fsanitize-coverage=trace-pc".into());
        }
        let modules = [Ok(controller)].into_iter().chain(plugins.map(|file| module(&file)));
        let modules: Vec<Module> = modules.collect::<Result<_, _>>()?;
        let made = || -> std::io::Result<TempDir> {
            let marks = tempfile::Builder::new()
                .prefix("schedcheck-marks")
                .tempdir_in(std::path::absolute(scratch)?)?;
            modules.iter().try_for_each(|module| fs::write(marks.path().join(&module.name), ""))?;
            Ok(marks)
        };
        let marks =
            made().map_err(|error| format!("cannot make a folder in {}: {error}", scratch.display()))?;
        Ok(Meter { modules, marks })
    }

    pub fn folder(&self) -> &Path {
        self.marks.path()
    }

    /// By module and source file.
    pub fn count(&self) -> Result<Vec<Counted>, String> {
        let mut counts: BTreeMap<(&str, &str), (u64, u64)> = BTreeMap::new();
        for Module { name, blocks } in &self.modules {
            let marks = fs::read(self.folder().join(name))
                .map_err(|error| format!("the marks of {name}: {error}"))?;
            for (at, file) in blocks {
                let (all, ran) = counts.entry((name, file)).or_default();
                (*all, *ran) = (*all + 1, *ran + u64::from(marks.get(*at).is_some_and(|&mark| mark != 0)));
            }
        }
        if counts.values().all(|&(_, ran)| ran == 0) {
            return Err(format!(
                "no block was marked in {}. The sandbox must see that folder, and the build must take \
                 __sanitizer_cov_trace_pc from a shared library",
                self.folder().display()
            ));
        }
        let counted = |((module, file), (blocks, ran)): ((&str, &str), _)| Counted {
            module: module.into(),
            file: file.into(),
            blocks,
            ran,
        };
        Ok(counts.into_iter().map(counted).collect())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_is_the_address_after_a_call_of_the_marker() {
        let code = "0000 <__sanitizer_cov_trace_pc@plt>:\n  10:\tjmp    *0x2(%rip)  # <__sanitizer_cov_trace_pc>\n  \
                    1a:\tcall   10 <__sanitizer_cov_trace_pc@plt>\n  1f:\tcall   20 <other@plt>\n  24:\tret";
        assert_eq!(super::addresses(code), [0x1f]);
    }
}
