//! The [`Target`](crate::Target) trait as JSON lines, and the adapter's side of the exchange.

mod message;
mod server;

pub use message::{
    Answer, Call, MAX_LINE_BYTES, MAX_LINE_NAMES, VERSION, decode, encode, excerpt, printable, read_line,
    schema, version_in,
};
pub use server::serve;
