//! `debug`: plays a scenario up to a point, and lets a person's shell into its cluster.

mod desk;
mod orders;
mod telling;

use std::io::{self, Write};
use std::process::{Command, ExitStatus};
use std::thread;

use schedcheck_models::{Scenario, Target, TargetError};

use self::desk::Desk;
pub use self::desk::{SHELL, environment};
use self::orders::Guide;
use crate::runner::{Rules, with_session};
use crate::{Known, interrupt};

/// Where the shell opens.
#[derive(Clone, Copy)]
pub enum Until {
    /// Or at the scenario's end, if it has none.
    FirstViolation,
    /// After so many steps, whatever they violate.
    Step(usize),
}

pub struct Visit<'a> {
    pub scenario: &'a Scenario,
    pub until: Until,
    /// Their violations are told, and stop nothing.
    pub known: &'a Known,
    /// Whether to list the shell's commands as it opens.
    pub is_for_person: bool,
}

/// Its standard output is the command's alone.
fn remark(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

/// `command_in` makes the command that goes into the namespaces of a process. Returns how that ended. The cluster
/// lasts until `target` is dropped.
pub fn debug(
    target: &mut dyn Target,
    rules: Rules,
    visit: &Visit,
    command_in: impl FnOnce(i32) -> Command,
) -> Result<ExitStatus, TargetError> {
    let failed = |error: io::Error| TargetError::Adapter(format!("cannot step inside: {error}"));
    if let Some(error) = rules.refuse(visit.scenario).and_then(|refused| refused.error) {
        return Err(error);
    }
    with_session(
        target,
        rules,
        visit.scenario,
        |own| visit.known.is_new(own),
        |session| {
            let mut guide = Guide::new(session, visit, rules.declared);
            if guide.session.outcome().promises.is_none() {
                remark(&guide.news());
                let error = guide.session.outcome().error.clone();
                return Err(
                    error.unwrap_or(TargetError::Unavailable("no cluster is left to step into".into()))
                );
            }
            // From here on, the target keeps a cluster in which a daemon dies.
            let desk = &mut Desk::open(&guide.session.visit()?).map_err(failed)?;
            guide.play(visit.until);
            if let Some(error) = guide.session.outcome().error.clone() {
                return Err(error);
            }
            desk.follow(guide.session.visit()?).map_err(failed)?;
            remark(&guide.welcome(desk.entrance()));

            let mut shell = command_in(desk.entrance().process).spawn().map_err(failed)?;
            schedcheck_sandbox::visit::leave_keys_to_command();
            let waiter = thread::spawn(move || {
                let status = shell.wait();
                // The target may be waiting for a daemon that a debugger holds.
                interrupt::request();
                status
            });
            while !interrupt::is_requested() {
                let orders = desk.take_orders().map_err(failed)?;
                let answers = Vec::from_iter(orders.iter().map(|order| guide.obey(&order.words)));
                match guide.session.visit() {
                    Ok(entrance) => desk.follow(entrance).map_err(failed)?,
                    Err(_) if interrupt::is_requested() => {}
                    Err(error) => return Err(error),
                }
                orders.iter().zip(answers).for_each(|(order, answer)| desk.answer(order, &answer));
            }
            waiter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(failed)
        },
    )
}
