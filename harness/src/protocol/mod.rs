//! The [`Target`](schedcheck_models::Target) trait as JSON lines on a program's standard input and output.

mod child;
#[cfg(target_os = "linux")]
mod keeper;
mod remote;
mod stderr;

pub use remote::Remote;
#[doc(hidden)]
pub use schedcheck_models::protocol::{Answer, Call, decode, encode};
pub use schedcheck_models::protocol::{MAX_LINE_BYTES, VERSION, schema, serve};
pub use stderr::StderrLog;
