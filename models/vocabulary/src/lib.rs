//! The words that scenarios, targets and invariants share, and the protocol that carries them.
//!
//! This crate is data and spelling. It knows no scheduler, resolves no request and applies no update.

mod accounting;
mod action;
mod ambiguity;
mod array;
mod block;
mod bluegene;
mod buffer;
mod buffer_tool;
mod capabilities;
mod cluster;
mod cnodes;
mod constraint;
mod counts;
mod detail;
mod expected_books;
mod features;
mod finding;
mod focus;
mod health;
pub mod hint;
mod hostlist;
mod input_error;
mod leeway;
mod measure;
mod name;
mod objection;
mod observation;
mod offer;
mod pace;
mod places;
mod policy;
pub mod protocol;
mod request;
mod reservation;
mod resources;
mod roster;
mod scenario;
pub mod schema;
mod shape;
mod site;
mod site_accounts;
mod spelling;
mod target;
mod text;
mod twin;
mod units;
mod wide;
mod workbench;
pub mod write;

pub use accounting::{Audit, BookEntry, Books, Charge, Column, JobRecord, Lookup, NodeEvent, Period, Rollup};
pub use action::{Action, EndEpilog, Finish, Requeue, Verb};
pub use array::Array;
pub use block::{BlockState, BlockView, Connection, Corners, ExpectedBlocks, IoNode, JobBlock, Part, Site};
pub use bluegene::{Axis, BlockTerms, BlueGene, BlueGeneLimits, Geometry, Layout, Model};
pub use buffer::{
    BackEndEvent, BufferId, BufferOrder, BufferPool, BufferRequest, BufferView, BurstBufferView, EndStage,
    ExpectBuffer, ExpectPool, OutsideBuffer, PoolSpace, PoolView, Regranulation, Stage, StageEnd, UserSpace,
};
pub use buffer_tool::{Blame, BufferPlugin, BufferTool, Said, ToolBuffer, ToolCall, ToolFailure, ToolPool};
pub use capabilities::{Avoid, Capabilities, Feature, Features, Holds, Planned, Promises, those};
pub use cluster::{Backfill, Cluster, NodeGroup, Select, Switch};
pub use cnodes::{CNODES, Cnodes};
pub use constraint::Constraint;
pub use counts::Counts;
pub use detail::Detail;
pub use expected_books::ExpectBooks;
pub use finding::{Occasion, Severity, Signature, Subject, Violation};
pub use focus::Focus;
pub use health::EndHealthCheck;
pub use hostlist::{Hostlist, MAX_NODES};
pub use input_error::InputError;
pub use leeway::Leeway;
pub use measure::{Limits, Measure};
pub use name::{MAX_NAME_BYTES, Name, NameMap, NameSet};
pub use objection::{Ground, Objection, Reception};
pub use observation::{
    Complaint, Filtered, Gone, JobState, JobView, LicenseView, NodeSetView, NodeState, NodeView, Observation,
    PartitionView, ReservationView, Share, UsageView,
};
pub use offer::{Aspect, Event, Holder, NodeUpdate, Offer};
pub use pace::Pace;
pub use places::Places;
pub use policy::{
    Account, LimitUpdate, Partition, PartitionState, PartitionUpdate, PreemptBy, PreemptMode, Preemption,
    PriorityWeights, Qos, Scope,
};
pub use request::{After, Dependency, Epilog, JobUpdate, Request, Terms};
pub use reservation::{Reservation, ReservationFlag, ReservationUpdate};
pub use resources::Resources;
pub use roster::Roster;
pub use scenario::{Expect, ExpectedState, Scenario, Step};
pub use shape::{Gpus, Shape};
pub use site::{Bearing, NodeOrigin, SettingChange, SiteModel, SiteNote, SiteReport, Treatment};
pub use site_accounts::{Access, Association, SiteAccounts};
pub use spelling::ParseError;
pub use target::{Reply, Target, TargetError};
pub use text::{printable, shell_word};
pub use twin::{FieldValue, Role, Sheet, SheetField, Twin};
pub use units::{Bytes, Seconds};
pub use wide::{Count, Counted, Wide};
pub use workbench::{Entrance, Logged};
