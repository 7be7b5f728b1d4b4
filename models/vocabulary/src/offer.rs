//! Options of a scheduler that the judge does not understand. A target says how they are spelled, and what they disturb.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, words};
use super::{Action, Feature};

words! {
    /// Where an option is written.
    Holder, "a place for an option" {
        Submit = "submit",
        Update = "update",
        /// In `update_node`.
        Node = "node",
        /// In `update_partition`.
        Partition = "partition",
        /// In `reserve` and `update_reservation`.
        Reservation = "reservation",
        /// In `set_limits` of a QOS.
        Qos = "qos",
        /// In `set_limits` of an account.
        Account = "account",
        /// In an `event` that names a job.
        JobEvent = "job-event",
        /// In an `event` that names nodes.
        NodeEvent = "node-event",
        /// In an `event` that names neither.
        Event = "event",
        /// In the cluster's `slurm` map.
        Cluster = "cluster",
    }
}

words! {
    /// What an option may change beyond what is shown. Each of them may also change when and where jobs start.
    Aspect, "an aspect" {
        Start = "start",
        /// Nodes, CPUs, memory or GRES that a job asks for or gets.
        Size = "size",
        /// Whether jobs share a node or a CPU.
        Sharing = "sharing",
        /// A job's hold, time limit, requeue, preemption or end.
        Life = "life",
        /// It sets a timer, or makes the number of scheduling passes matter.
        Timing = "timing",
        /// The limits and counters of a QOS or an account.
        Limits = "limits",
        /// A reservation's times, nodes or owners.
        Reserved = "reserved",
        /// Whether a node is in service.
        Service = "service",
        /// It makes jobs that the target's views leave out, and that hold nodes and count in limits.
        Unseen = "unseen",
        /// It takes records out of the accounting database, or changes them.
        Books = "books",
    }
}

/// One option that a target takes. A step writes it as `KEY` or `KEY=VALUE`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Offer {
    pub holder: Holder,
    pub key: String,
    /// Those worth trying; an empty one stands for the bare key. The generator puts a name of the cluster for each of
    /// `{user}`, `{account}`, `{qos}`, `{partition}` and `{license}`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub disturbs: Vec<Aspect>,
    /// It is generated only on a cluster that has these.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs: Vec<Feature>,
    /// Of an update: the key with which a submission asks for the same.
    #[serde(default, skip_serializing_if = "is_default")]
    pub submitted_as: Option<String>,
    /// A restart or reconfigure may undo it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unsaved: bool,
    /// It is generated only on a cluster whose `slurm` map has this `KEY` or `KEY=VALUE`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub with: Option<String>,
    /// How many times as often as others it is generated. Left out: as often.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weight: Option<u8>,
}

impl Offer {
    /// What follows the key in `option`, if that is this option: nothing, or `=` and a value.
    pub fn rest_of<'a>(&self, option: &'a str) -> Option<&'a str> {
        let (key, rest) = option.split_at_checked(self.key.len())?;
        // As on a command line, only an option with dashes has one letter case.
        let is_it = key == self.key || (!key.starts_with('-') && key.eq_ignore_ascii_case(&self.key));
        (is_it && (rest.is_empty() || rest.starts_with('='))).then_some(rest)
    }

    pub fn find<'a>(offers: &'a [Offer], holder: Holder, option: &str) -> Option<&'a Offer> {
        offers.iter().find(|offer| offer.holder == holder && offer.rest_of(option).is_some())
    }
}

/// Changes nodes by options alone.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NodeUpdate {
    pub nodes: super::Hostlist,
    pub slurm: Vec<String>,
}

/// Befalls a job, some nodes or, if it names neither, the cluster.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Event {
    #[serde(default, skip_serializing_if = "is_default")]
    pub job: Option<super::Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: super::Hostlist,
    /// Exactly one.
    pub slurm: Vec<String>,
}

impl Event {
    pub fn holder(&self) -> Holder {
        match (self.job, self.nodes.is_empty()) {
            (Some(_), _) => Holder::JobEvent,
            (None, false) => Holder::NodeEvent,
            (None, true) => Holder::Event,
        }
    }
}

impl super::Cluster {
    /// Its `slurm` map, as `KEY=VALUE` for each item of each list.
    pub fn options(&self) -> impl Iterator<Item = String> {
        let lists = self.slurm.iter();
        lists.flat_map(|(key, list)| {
            list.split(',').map(move |item| format!("{}={}", key.trim(), item.trim()))
        })
    }
}

macro_rules! options_of {
    ($action:expr, $($borrow:tt)+) => {
        Some(match $action {
            Action::Submit(request) => (Holder::Submit, $($borrow)+ request.slurm),
            Action::Update(update) => (Holder::Update, $($borrow)+ update.slurm),
            Action::UpdateNode(update) => (Holder::Node, $($borrow)+ update.slurm),
            Action::UpdatePartition(update) => (Holder::Partition, $($borrow)+ update.slurm),
            Action::Reserve(reservation) => (Holder::Reservation, $($borrow)+ reservation.slurm),
            Action::UpdateReservation(update) => (Holder::Reservation, $($borrow)+ update.slurm),
            Action::SetLimits(update) => {
                (if update.qos.is_some() { Holder::Qos } else { Holder::Account }, $($borrow)+ update.slurm)
            }
            Action::Event(event) => (event.holder(), $($borrow)+ event.slurm),
            _ => return None,
        })
    };
}

impl Action {
    /// Absent if its verb takes no options.
    pub fn options(&self) -> Option<(Holder, &Vec<String>)> {
        options_of!(self, &)
    }

    pub fn options_mut(&mut self) -> Option<(Holder, &mut Vec<String>)> {
        options_of!(self, &mut)
    }

    /// Each of its options, with the offer that it takes up.
    pub fn offers<'a>(&'a self, offers: &'a [Offer]) -> impl Iterator<Item = (&'a str, Option<&'a Offer>)> {
        self.options().into_iter().flat_map(move |(holder, options)| {
            options.iter().map(move |option| (option.as_str(), Offer::find(offers, holder, option)))
        })
    }
}
