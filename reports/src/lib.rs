//! Renders the results of schedcheck runs. This crate knows no target and does no I/O.

mod campaign;
mod certificate;
mod coverage;
mod decision;
mod diff;
mod history;
pub mod html;
pub mod junit;
mod logs;
pub mod markdown;
mod markup;
mod postmortem;
mod report;
mod run;
mod sentence;
mod site;
pub mod terminal;
pub mod ticket;
mod triage;
mod waits;
mod wording;
mod workload;

pub use campaign::{
    Against, CampaignPart, DemandResult, EarlierFinding, EarlierState, KnownEntry, KnownState, SlowCase,
};
pub use certificate::{BaselineStatement, CAVEAT, Certificate, CertifiedFault, Requirement, Statement};
pub use coverage::{Coverage, FileCoverage};
pub use decision::{
    Answer, Course, Decision, FaultInReach, JobChange, Reason, SettingResult, ShownSetting, quoted,
};
pub use diff::{Change, Comparison, DiffReport, Difference, Note, Parting, ReportFile};
pub use history::{Call, Exchange, FailedCall, History, Reading, WaitingJob};
pub use logs::Logs;
pub use markup::{Escape, Markup};
pub use postmortem::{Lane, Postmortem, Recorded, Stretch, StretchKind, Unjudged};
pub use report::{
    ExcuseCount, Finding, InvariantResult, Passage, Report, Reruns, ScenarioResult, Status, UndoneStep,
    Verdict,
};
pub use run::Run;
pub use schedcheck_models::printable;
pub use schedcheck_models::{NodeOrigin, SiteNote, SiteReport, Treatment};
pub use triage::triage;
pub use waits::{Grouping, Nearness, PartitionLoad, Sides, WaitGroup, Waited, Waits};
pub use wording::{counted, name_of};
pub use workload::{Interval, Measures, Oddities, Oddity, Spread, Workload};

/// Stands at the top of each document, so that a run can tell an earlier one from another program's file.
pub const SIGNATURE: &str = "<!-- Written by schedcheck. The next run replaces this file. -->";
