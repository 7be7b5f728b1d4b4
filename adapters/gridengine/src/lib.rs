//! Real, unmodified Grid Engine as a target: a private cell on a virtual clock, behind the protocol.
//!
//! | Module | Job |
//! |---|---|
//! | `adapter`, `declared` | the program, and what it declares |
//! | `cell` | the daemons and clients in the sandbox, and which of their timers fire |
//! | `names`, `config`, `request` | the vocabulary as Grid Engine's names, objects and options |
//! | `read` | what its clients print, and its files |
//! | `live` | one running cluster, which joins the others |
//! | `reproducer` | what the adapter did, as a script for the real clock |
#![cfg(target_os = "linux")]

mod adapter;
mod cell;
mod config;
mod declared;
mod live;
mod names;
mod read;
pub mod reproducer;
mod request;

pub use adapter::adapter_main;
use schedcheck_models::TargetError;

type Outcome<T = ()> = Result<T, TargetError>;

/// Where Debian's packages put the programs, and the defaults of a new cell.
const PROGRAMS: &str = "/usr/lib/gridengine";
const DEFAULTS: &str = "/usr/share/gridengine";
