//! What a production cluster recorded, as a history with gaps. It reads files, and nothing else.
//!
//! | Module | Job |
//! |---|---|
//! | `read`, `records` | what each file says, by job |
//! | `careers`, `service`, `deeds` | what the files say together of each job, each node and the controller |
//! | `ground`, `views`, `night` | that as a cluster, and as what it would have shown |
//! | `hearing`, `books`, `session` | the judge's moments and audits, and what it says of them |
//! | `reach` | what the files are too few to judge |
//! | `gaps` | whether something that no file says could explain a violation |
//! | `naming`, `focus`, `cut`, `picture` | a violation's fault, the jobs that matter, its scenario and its timeline |

mod books;
mod careers;
mod cut;
mod dates;
mod deeds;
mod focus;
mod gaps;
mod ground;
mod hearing;
mod naming;
mod night;
mod picture;
mod reach;
mod read;
mod records;
mod service;
mod session;
mod views;

pub(crate) use self::cut::scenario_of;
pub(crate) use self::dates::dated;
pub(crate) use self::focus::Focus;
pub(crate) use self::hearing::hear;
pub(crate) use self::naming::Naming;
pub use self::night::Night;
pub(crate) use self::picture::lanes;
pub use self::read::{Files, Progress};
pub(crate) use self::session::{Hearing, Seen};
