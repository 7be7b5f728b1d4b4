//! A Lua state in which a check runs within its limits, and what to say when it fails.

use std::ptr::NonNull;
use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{
    Error, Function, HookTriggers, Lua, LuaOptions, LuaString, Result, StdLib, Table, Value, VmState,
};
use schedcheck_judge::{Sight, Tests};

use super::budget::{MOST_MEMORY, STRIDE};
use super::host::{CHUNK, Host, MOST_MESSAGE_CHARS, line_in};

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

/// The line and the rest of a message that begins with its place in this chunk.
fn placed<'a>(message: &'a str, chunk: &str) -> Option<(usize, &'a str)> {
    let (line, rest) = message.trim_start().strip_prefix(chunk)?.strip_prefix(':')?.split_once(':')?;
    Some((line.parse().ok()?, rest.trim_start()))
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
        self.host.forget_all();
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
