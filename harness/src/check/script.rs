//! A check's Lua file: reading it, and running it afresh for each case.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mlua::{Function, Table, Value};
use schedcheck_judge::{Check, Checks, Rule, Sight, Tests};
use schedcheck_models::{InputError, JobState, NodeState, hint::hint};
use sha2::{Digest, Sha256};

use super::machine::{Fault, Machine};
use crate::yaml::read_text;

thread_local! {
    /// A Lua state takes as long to make as a case takes to play, so cases hand them on.
    static IDLE: RefCell<Vec<Machine>> = const { RefCell::new(Vec::new()) };
}

struct Script {
    file: PathBuf,
    text: String,
    compiled: Vec<u8>,
}

struct LuaCheck {
    script: Arc<Script>,
    /// Absent before the first moment, and after an error.
    running: Option<(Function, Machine)>,
}

impl Script {
    fn error(&self, Fault { line, cause }: Fault) -> InputError {
        let text = |line: usize| self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        match line {
            Some(line) => InputError::in_line(&self.file, line, text(line), cause),
            None => InputError::new(&self.file, cause),
        }
    }

    fn machine(&self) -> Result<Machine, InputError> {
        let idle = IDLE.with_borrow_mut(Vec::pop);
        idle.map_or_else(Machine::new, Ok).map_err(|error| InputError::new(&self.file, error))
    }

    fn begin(&self) -> Result<(Table, Function, Machine), InputError> {
        let machine = self.machine()?;
        let globals = machine.begin(&self.compiled).map_err(|fault| self.error(fault))?;
        let check = globals.raw_get("check").map_err(|_| {
            InputError::new(&self.file, "it defines no `function check(cluster)`, or a local one")
        })?;
        Ok((globals, check, machine))
    }

    fn rule(&self) -> Result<Rule, InputError> {
        let (globals, _, _machine) = self.begin()?;
        let refuse = |key: &str, cause: String| {
            let line = self.text.lines().position(|line| line.trim_start().starts_with(key));
            self.error(Fault { line: line.map(|index| index + 1), cause })
        };
        let text = |key: &str| match globals.raw_get(key) {
            Ok(Value::Nil) => Ok(None),
            Ok(Value::String(text)) => Ok(Some(text.to_string_lossy())),
            _ => Err(refuse(key, format!("`{key}` must be a text in quotes"))),
        };
        let name = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let rule = Rule::new(&name, &text("rule")?.unwrap_or(format!("Each `expect` of {name} holds.")));
        let severity = text("severity")?.map(|word| word.parse()).transpose();
        Ok(Rule {
            severity: severity
                .map_err(|error| refuse("severity", format!("{error}")))?
                .unwrap_or(rule.severity),
            version: format!("{:x}", Sha256::digest(&self.text)),
            ..rule
        })
    }
}

impl Check for LuaCheck {
    fn check(&mut self, cluster: &Sight, tests: &mut Tests) -> Result<(), String> {
        let (check, machine) = match &self.running {
            Some(running) => running,
            None => {
                let (_, check, machine) = self.script.begin().map_err(|error| error.to_string())?;
                self.running.insert((check, machine))
            }
        };
        let judged = machine.judge(check, cluster, tests);
        judged.map_err(|fault| {
            self.running = None;
            self.script.error(fault).to_string()
        })
    }
}

impl Drop for LuaCheck {
    fn drop(&mut self) {
        IDLE.with_borrow_mut(|idle| idle.extend(self.running.take().map(|(_, machine)| machine)));
    }
}

/// A state that does not exist, such as Slurm's own `RUNNING`, equals none, so a rule about it would always hold.
fn wrong_state(text: &str) -> Option<Fault> {
    let mut states = Vec::from_iter(JobState::ALL.iter().map(|state| state.word()));
    states.extend(NodeState::ALL.iter().map(|state| state.word()));
    fn compared(rest: &str) -> Option<&str> {
        let rest = rest.trim_start().strip_prefix(['=', '~'])?.strip_prefix('=')?;
        rest.trim_start().strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    }
    text.lines().zip(1..).find_map(|(line, number)| {
        let code = line.split("--").next()?;
        let word = code.split(".state").skip(1).filter_map(compared).find(|word| !states.contains(word))?;
        let cause = format!("no job or node has the state `{word}`; {}", hint(word, &states));
        Some(Fault { line: Some(number), cause })
    })
}

fn read(file: &Path) -> Result<Script, InputError> {
    let text = read_text(file)?.replace("\r\n", "\n").replace('\r', "\n");
    let script = Script { file: file.into(), text, compiled: Vec::new() };
    // As `lua` does, this passes over a first line such as `#!/usr/bin/lua`.
    let source = format!("{}{}", if script.text.starts_with('#') { "--" } else { "" }, script.text);
    let compiled = script.machine()?.compile(&source).map_err(|fault| script.error(fault))?;
    match wrong_state(&script.text) {
        Some(fault) => Err(script.error(fault)),
        None => Ok(Script { compiled, ..script }),
    }
}

/// Reads Lua files. Each is named for its file, without the ending.
pub fn load(files: &[impl AsRef<Path>]) -> Result<Checks, InputError> {
    files.iter().try_fold(Checks::default(), |checks, file| {
        let script = Arc::new(read(file.as_ref())?);
        let rule = script.rule()?;
        match checks.rule(&rule.id) {
            None => Ok(checks.with(rule, move || LuaCheck { script: script.clone(), running: None })),
            Some(same) if *same == rule => Ok(checks),
            Some(_) => Err(InputError::new(&script.file, format!("another check is named {} too", rule.id))),
        }
    })
}
