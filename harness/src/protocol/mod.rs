//! The [`Target`](schedcheck_models::Target) trait as JSON lines on a program's standard input and output.

mod child;
mod message;
mod remote;
mod server;
mod stderr;

pub(crate) use message::MAX_LINE_NAMES;
#[doc(hidden)]
pub use message::{Answer, Call, decode, encode};
pub use message::{MAX_LINE_BYTES, VERSION, schema};
pub use remote::Remote;
pub use server::serve;
pub use stderr::StderrLog;
