//! Answers what a Lua check asks about the moment that is being judged.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr::NonNull;

use mlua::{Error, Lua, LuaString, Result, Table, Value};
use schedcheck_judge::Sight;
use schedcheck_models::{JobState, Subject};

use super::budget::Budget;
use super::fields::{self, JOB, NODE, RESERVATION, WAITED};

/// The name of a check's chunk, as Lua's messages have it.
pub(super) const CHUNK: &str = "check";
const LISTS: [&str; 6] = ["now", "jobs", "pending", "running", "nodes", "reservations"];
pub(super) const MOST_MESSAGE_CHARS: usize = 500;

type FastMap<K, V> = HashMap<K, V, foldhash::fast::FixedState>;

/// What the functions that Lua calls share.
#[derive(Default)]
pub(super) struct Host {
    /// Set only during `Machine::judge`.
    pub sight: Cell<Option<NonNull<Sight<'static>>>>,
    pub budget: Budget,
    pub metatable: RefCell<Option<Table>>,
    /// The table of each subject that has not changed since a check was given it.
    tables: RefCell<FastMap<Subject, Table>>,
    subjects: RefCell<FastMap<*const c_void, Subject>>,
    pub breaches: RefCell<Vec<(Option<Subject>, String)>>,
    /// The check's line when its budget or one of these functions last stopped it.
    pub line: Cell<Option<usize>>,
}

/// The innermost line of the check that is running.
pub(super) fn line_in(lua: &Lua) -> Option<usize> {
    let at = |level| {
        lua.inspect_stack(level, |frame| {
            frame.current_line().filter(|_| frame.source().short_src.as_deref() == Some(CHUNK))
        })
    };
    (0..).map_while(at).flatten().next()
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

    pub fn list(&self, lua: &Lua, key: &str) -> Result<Table> {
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

    pub fn field(&self, lua: &Lua, table: &Table, key: &LuaString) -> Result<Value> {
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

    pub fn keys(&self, table: &Table) -> Result<Vec<&'static str>> {
        Ok(match self.subject_of(table)? {
            Subject::Job(_) => fields::keys(JOB),
            Subject::Node(_) => fields::keys(NODE),
            _ => fields::keys(RESERVATION),
        })
    }

    pub fn breach(&self, lua: &Lua, about: &Value, message: Option<LuaString>) -> Result<()> {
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
            self.spend(lua, 1_000)?;
        }
        breaches.push((subject, observed));
        Ok(())
    }

    pub fn spend(&self, lua: &Lua, instructions: u64) -> Result<()> {
        self.budget.spend(instructions).map_err(|cause| {
            self.line.set(line_in(lua));
            Error::runtime(cause)
        })
    }

    pub fn forget(&self, subjects: impl Iterator<Item = Subject>) {
        let (mut tables, mut known) = (self.tables.borrow_mut(), self.subjects.borrow_mut());
        for table in subjects.filter_map(|subject| tables.remove(&subject)) {
            known.remove(&table.to_pointer());
        }
    }

    pub fn forget_all(&self) {
        self.tables.borrow_mut().clear();
        self.subjects.borrow_mut().clear();
    }
}
