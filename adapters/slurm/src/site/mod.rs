//! Reads a site's slurm.conf, gres.conf and topology.conf as a cluster that generated cases can run on.
//!
//! Only what a module here takes by name reaches the cluster. No note and no error quotes the files,
//! because they hold host names, addresses, paths and passwords.

mod accounts;
mod as_written;
mod billing;
mod changes;
mod conf;
mod decode;
mod files;
mod gpu_sockets;
mod gres;
mod gres_conf;
mod import;
mod key;
mod keys;
mod layout;
mod limits;
mod memory_rules;
mod node_sets;
mod nodes;
mod notes;
mod partitions;
mod passed_on;
mod place;
mod policy;
mod preemption;
mod priority;
mod records;
mod release;
mod scheduler;
mod select;
mod setting;
mod shape;
mod stand_ins;
mod switches;
mod syntax;
mod texts;
mod thinning;
mod traits;
mod unused;

pub use self::accounts::{Database, Owner, measure_of, tres_list};
pub use self::as_written::{AsWritten, Loaded, Pair, Row, SLURM_CONF};
pub use self::files::{as_written, differences, load, load_for, load_with};
pub use self::import::{Imported, parse, parse_for};
pub use self::key::{Cpus, PartitionKey, SiteKey};
#[doc(hidden)]
pub use self::keys::taken_keys;
pub use self::limits::MAX_BYTES;
pub use self::notes::{bears_on_jobs, is_plumbing};
pub use self::place::SiteError;
pub use self::records::Includes;
pub use self::release::Release;
pub use self::stand_ins::{StandIn, is_policy, stand_in};
pub use self::texts::Texts;
pub use self::thinning::Scale;
