//! A Lua state in which a check runs, and its way to the moment that is being judged.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{
    Error, Function, HookTriggers, Lua, LuaOptions, LuaString, Result, StdLib, Table, Value, VmState,
};
use schedcheck_judge::{Sight, Tests};
use schedcheck_models::{JobState, Subject};

use super::budget::{Budget, MOST_MEMORY, STRIDE};
use super::fields::{self, JOB, NODE, RESERVATION, WAITED};

/// The name of a check's chunk, as Lua's messages have it.
const CHUNK: &str = "check";
const LISTS: [&str; 6] = ["now", "jobs", "pending", "running", "nodes", "reservations"];
const MOST_MESSAGE_CHARS: usize = 500;

type FastMap<K, V> = HashMap<K, V, foldhash::fast::FixedState>;

/// What the functions that Lua calls share.
#[derive(Default)]
struct Host {
    /// Set only during [`Machine::judge`].
    sight: Cell<Option<NonNull<Sight<'static>>>>,
    budget: Budget,
    metatable: RefCell<Option<Table>>,
    /// The table of each subject that has not changed since a check was given it.
    tables: RefCell<FastMap<Subject, Table>>,
    subjects: RefCell<FastMap<*const c_void, Subject>>,
    breaches: RefCell<Vec<(Option<Subject>, String)>>,
    /// The check's line when its budget or one of these functions last stopped it.
    line: Cell<Option<usize>>,
}

pub(super) struct Machine {
    host: Rc<Host>,
    new_globals: Function,
    moment: Function,
    lua: Lua,
}

/// What went wrong in a check.
pub(super) struct Fault {
    pub line: Option<usize>,
    pub cause: String,
}

/// The innermost line of the check that is running.
fn line_in(lua: &Lua) -> Option<usize> {
    let at = |level| {
        lua.inspect_stack(level, |frame| {
            frame.current_line().filter(|_| frame.source().short_src.as_deref() == Some(CHUNK))
        })
    };
    (0..).map_while(at).flatten().next()
}

/// The line and the rest of a message that begins with its place in this chunk.
fn placed<'a>(message: &'a str, chunk: &str) -> Option<(usize, &'a str)> {
    let (line, rest) = message.trim_start().strip_prefix(chunk)?.strip_prefix(':')?.split_once(':')?;
    Some((line.parse().ok()?, rest.trim_start()))
}

impl Host {
    fn with_sight<T>(&self, read: impl FnOnce(&Sight) -> Result<T>) -> Result<T> {
        let sight = self.sight.get().ok_or_else(|| Error::runtime("there is no cluster outside `check`"))?;
        // SAFETY: `Machine::judge` holds the borrow for as long as the pointer is set, and `read` cannot keep it.
        read(unsafe { sight.as_ref() })
    }

    fn table_of(&self, lua: &Lua, subject: Subject) -> Result<Table> {
        if let Some(table) = self.tables.borrow().get(&subject) {
            return Ok(table.clone());
        }
        let table = lua.create_table_with_capacity(0, 4)?;
        table.set_metatable(self.metatable.borrow().clone())?;
        self.subjects.borrow_mut().insert(table.to_pointer(), subject);
        self.tables.borrow_mut().insert(subject, table.clone());
        Ok(table)
    }

    fn subject_of(&self, table: &Table) -> Result<Subject> {
        self.subjects.borrow().get(&table.to_pointer()).copied().ok_or_else(|| {
            Error::runtime(
                "this is no job, node or reservation of this moment; of earlier ones, keep only values",
            )
        })
    }

    fn list(&self, lua: &Lua, key: &str) -> Result<Table> {
        self.with_sight(|sight| {
            let jobs = |state: Option<JobState>| {
                let jobs = sight.jobs().filter(move |job| state.is_none_or(|state| job.is(state)));
                jobs.map(|job| Subject::Job(job.name())).collect()
            };
            let subjects: Vec<Subject> = match key {
                "jobs" => jobs(None),
                "pending" => jobs(Some(JobState::Pending)),
                "running" => jobs(Some(JobState::Running)),
                "nodes" => sight.nodes().map(|node| Subject::Node(node.node)).collect(),
                "reservations" => {
                    sight.reservations().map(|own| Subject::Reservation(own.reservation)).collect()
                }
                _ => return Err(fields::unknown("the cluster", key, &LISTS)),
            };
            let tables = subjects.into_iter().map(|subject| self.table_of(lua, subject));
            lua.create_sequence_from(tables.collect::<Result<Vec<Table>>>()?)
        })
    }

    fn field(&self, lua: &Lua, table: &Table, key: &LuaString) -> Result<Value> {
        let (subject, word) = (self.subject_of(table)?, key.as_bytes());
        self.with_sight(|sight| {
            let (at, world) = ((lua, sight), sight.world);
            let value = match subject {
                Subject::Job(name) => world.job(name).map(|own| fields::read(at, ("a job", JOB), own, &word)),
                Subject::Node(name) => world.node(name).map(|own| fields::read(at, ("a node", NODE), own, &word)),
                Subject::Reservation(name) => {
                    world.reservation(name).map(|own| fields::read(at, ("a reservation", RESERVATION), own, &word))
                }
                _ => None,
            };
            let value = value.unwrap_or_else(|| Err(Error::runtime(format!("{subject} is gone"))))?;
            let is_waiting = || matches!(subject, Subject::Job(name) if world.job(name).is_some_and(|job| job.is(JobState::Pending)));
            // A list is made anew, as a check may sort or empty it.
            if !value.is_table() && (*word != *WAITED.as_bytes() || !is_waiting()) {
                table.raw_set(key, &value)?;
            }
            Ok(value)
        })
    }

    fn keys(&self, table: &Table) -> Result<Vec<&'static str>> {
        Ok(match self.subject_of(table)? {
            Subject::Job(_) => fields::keys(JOB),
            Subject::Node(_) => fields::keys(NODE),
            _ => fields::keys(RESERVATION),
        })
    }

    fn breach(&self, lua: &Lua, about: &Value, message: Option<LuaString>) -> Result<()> {
        let subject = match about {
            Value::Nil => None,
            Value::Table(table) => Some(self.subject_of(table)?),
            _ => {
                return Err(Error::runtime(
                    "`expect` takes a condition, a job, node or reservation, and a message",
                ));
            }
        };
        let observed = match message {
            Some(text) => text.to_string_lossy().chars().take(MOST_MESSAGE_CHARS).collect(),
            None => format!("the `expect` of line {} fails", line_in(lua).unwrap_or_default()),
        };
        let mut breaches = self.breaches.borrow_mut();
        // These are outside Lua's limit on memory. A loop that makes many is soon stopped.
        if breaches.len() > 1_000 {
            self.spend(lua, STRIDE.into())?;
        }
        breaches.push((subject, observed));
        Ok(())
    }

    fn spend(&self, lua: &Lua, instructions: u64) -> Result<()> {
        self.budget.spend(instructions).map_err(|cause| {
            self.line.set(line_in(lua));
            Error::runtime(cause)
        })
    }

    fn forget(&self, subjects: impl Iterator<Item = Subject>) {
        let (mut tables, mut known) = (self.tables.borrow_mut(), self.subjects.borrow_mut());
        for table in subjects.filter_map(|subject| tables.remove(&subject)) {
            known.remove(&table.to_pointer());
        }
    }
}

impl Machine {
    pub fn new() -> Result<Machine> {
        let libraries = StdLib::STRING | StdLib::TABLE | StdLib::MATH | StdLib::UTF8;
        let (lua, host) = (Lua::new_with(libraries, LuaOptions::new())?, Rc::new(Host::default()));
        let functions = lua.create_table()?;
        macro_rules! offer {
            ($name:literal, |$host:ident, $lua:pat_param, $arguments:tt: $kinds:ty| $body:expr) => {{
                let $host = host.clone();
                functions.set($name, lua.create_function(move |$lua, $arguments: $kinds| $body)?)?;
            }};
        }
        offer!("list", |host, lua, key: LuaString| host.list(lua, &key.to_str()?));
        offer!("field", |host, lua, (table, key): (Table, LuaString)| host.field(lua, &table, &key));
        offer!("keys", |host, _, table: Table| host.keys(&table));
        offer!("breach", |host, lua, (about, text): (Value, Option<LuaString>)| host
            .breach(lua, &about, text));
        offer!("spend", |host, lua, cost: f64| host.spend(lua, cost as u64));
        let hint =
            |_: &Lua, (word, known): (String, Vec<String>)| Ok(schedcheck_models::hint::hint(&word, &known));
        functions.set("hint", lua.create_function(hint)?)?;
        let (metatable, new_globals, moment) =
            lua.load(include_str!("prelude.lua")).set_name("=prelude").call::<(Table, _, _)>(functions)?;
        host.metatable.replace(Some(metatable));
        let own = host.clone();
        let triggers = HookTriggers::new().every_nth_instruction(STRIDE);
        lua.set_global_hook(triggers, move |lua, _| {
            own.spend(lua, STRIDE.into()).map(|()| VmState::Continue)
        })?;
        lua.set_memory_limit(MOST_MEMORY)?;
        Ok(Machine { host, new_globals, moment, lua })
    }

    pub fn compile(&self, source: &str) -> std::result::Result<Vec<u8>, Fault> {
        let chunk = self.lua.load(source).set_name(format!("={CHUNK}")).set_mode(ChunkMode::Text);
        chunk.into_function().map(|chunk| chunk.dump(false)).map_err(|error| self.fault(&error))
    }

    /// Runs what [`Machine::compile`] has made, and returns its globals.
    pub fn begin(&self, compiled: &[u8]) -> std::result::Result<Table, Fault> {
        self.host.tables.borrow_mut().clear();
        self.host.subjects.borrow_mut().clear();
        self.attempt(|| {
            let globals: Table = self.new_globals.call(())?;
            self.lua.load(compiled).set_mode(ChunkMode::Binary).set_environment(globals.clone()).exec()?;
            Ok(globals)
        })
    }

    pub fn judge(
        &self,
        check: &Function,
        sight: &Sight,
        tests: &mut Tests,
    ) -> std::result::Result<(), Fault> {
        struct Unset<'a>(&'a Host);
        impl Drop for Unset<'_> {
            fn drop(&mut self) {
                self.0.sight.set(None);
            }
        }
        self.host.forget(sight.changed());
        self.host.sight.set(Some(NonNull::from(sight).cast()));
        let _unset = Unset(&self.host);
        tests.held(self.attempt(|| self.moment.call((check, sight.now().0)))?);
        for (subject, observed) in self.host.breaches.borrow_mut().drain(..) {
            tests.expect(false, subject, || observed);
        }
        Ok(())
    }

    /// Lua gives no line for a lack of memory, so `work` then runs again, a line at a time.
    fn attempt<T>(&self, work: impl Fn() -> Result<T>) -> std::result::Result<T, Fault> {
        self.host.budget.renew();
        work().map_err(|error| {
            if let Error::MemoryError(_) = error {
                self.lua.gc_collect().ok();
                let host = self.host.clone();
                let follow = move |lua: &Lua, _: &mlua::debug::Debug| {
                    host.line.set(line_in(lua).or(host.line.get()));
                    host.spend(lua, 1).map(|()| VmState::Continue)
                };
                self.lua.set_global_hook(HookTriggers::EVERY_LINE, follow).and_then(|()| work()).ok();
            }
            self.fault(&error)
        })
    }

    fn fault(&self, error: &Error) -> Fault {
        let (mut error, mut traceback) = (error, "");
        while let Error::CallbackError { cause, traceback: own } = error {
            (error, traceback) = (cause, own);
        }
        let message = match error {
            Error::MemoryError(_) => format!("it needs more than {} MiB of memory", MOST_MEMORY >> 20),
            Error::RuntimeError(message) | Error::SyntaxError { message, .. } => message.clone(),
            other => other.to_string(),
        };
        let (cause, frames) = message.split_once("\nstack traceback:").unwrap_or((&message, traceback));
        let innermost = || frames.lines().find_map(|frame| Some(placed(frame, CHUNK)?.0));
        let (line, cause) = match placed(cause, CHUNK) {
            Some((line, rest)) => (Some(line), rest),
            None => (
                self.host.line.take().or_else(innermost),
                placed(cause, "prelude").map_or(cause, |own| own.1),
            ),
        };
        Fault { line, cause: cause.chars().take(MOST_MESSAGE_CHARS).collect() }
    }
}
