//! The options that the reference offers. Each is a label that it keeps and shows, and that decides nothing.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use schedcheck_models::{
    Action, FieldValue, Holder, Name, Offer, Reply, Role, Scope, Seconds, Sheet, SheetField, Subject,
};

use crate::fault::{Fault, Planted};

const COMMENT: &str = "Comment";
const VALUES: [&str; 2] = ["a", "k=v,x:y"];

pub static OFFERS: LazyLock<Arc<[Offer]>> = LazyLock::new(|| {
    let offer = |(holder, key): (Holder, &str)| Offer {
        holder,
        key: key.into(),
        values: match holder {
            Holder::Partition => vec!["yes".into(), "no".into()],
            Holder::Reservation => Vec::new(),
            Holder::Cluster => vec!["100".into()],
            _ => VALUES.map(String::from).into(),
        },
        disturbs: Vec::new(),
        needs: Vec::new(),
        submitted_as: (holder == Holder::Update).then(|| "--comment".into()),
        unsaved: false,
        with: None,
        weight: None,
    };
    let keys = [
        (Holder::Submit, "--comment"),
        (Holder::Update, COMMENT),
        (Holder::Node, "Extra"),
        (Holder::Partition, "DisableRootJobs"),
        (Holder::Reservation, "Flags=USER_DELETE"),
        (Holder::Qos, "Description"),
        (Holder::Account, "Description"),
        (Holder::Cluster, "FirstJobId"),
    ];
    keys.map(offer).into()
});

#[derive(Default)]
pub struct Labels {
    /// Each with the time at which it was written.
    own: BTreeMap<Subject, (String, Seconds)>,
    /// What a planted fault hands on to the next job.
    stale: Option<String>,
}

fn labelled(action: &Action) -> Vec<Subject> {
    match action {
        Action::Submit(request) => request.each_job().map(Subject::Job).collect(),
        Action::UpdateNode(update) => update.nodes.iter().copied().map(Subject::Node).collect(),
        Action::UpdatePartition(update) => vec![Subject::Partition(update.name)],
        Action::SetLimits(own) => {
            vec![Subject::Scope(Scope { qos: own.qos, account: own.account, user: None })]
        }
        _ => action
            .job()
            .map(Subject::Job)
            .or(action.reservation().map(Subject::Reservation))
            .into_iter()
            .collect(),
    }
}

impl Labels {
    fn of_job(&self, job: Name) -> Option<String> {
        self.own.get(&Subject::Job(job)).map(|(label, _)| label.clone())
    }

    pub fn follow(&mut self, action: &Action, reply: &Reply, now: Seconds, fault: Planted) {
        let is_update = matches!(action, Action::Update(_));
        if !(reply.is_accepted() || is_update && fault.is(Fault::RefusedUpdateSetsLabel)) {
            return;
        }
        let last = action.options().and_then(|(_, options)| options.last());
        let mut label = last.map(|option| option.split_once('=').map_or("", |(_, value)| value).to_string());
        match (action, fault.0) {
            (Action::Restart, Some(Fault::RestartLosesLabels)) => {
                self.own.retain(|subject, _| !matches!(subject, Subject::Job(_)));
            }
            (Action::Reconfigure, Some(Fault::ReconfigureLosesLabels)) => {
                self.own.retain(|subject, _| !matches!(subject, Subject::Node(_)));
            }
            (Action::Failover, Some(Fault::BackupLosesLabels)) => self.own.clear(),
            (Action::Update(_), Some(Fault::UpdateCutsLabel)) => {
                label.iter_mut().for_each(|own| own.truncate(3))
            }
            (Action::Cancel(job), Some(Fault::CancelledJobLeavesLabel)) => self.stale = self.of_job(*job),
            (Action::Finish(end), Some(Fault::FinishedJobLeavesLabel)) => self.stale = self.of_job(end.job),
            (Action::Submit(_), _) => label = label.or(self.stale.take()),
            _ => {}
        }
        if let Some(label) = label {
            let written = if fault.is(Fault::LabelTimeWrapsDaily) { Seconds(now.0 % 86_400) } else { now };
            self.own.extend(labelled(action).into_iter().map(|subject| (subject, (label.clone(), written))));
        }
    }

    pub fn forget(&mut self, reservations: &[Name]) {
        reservations.iter().for_each(|&name| _ = self.own.remove(&Subject::Reservation(name)));
    }

    pub fn sheets(&self) -> Vec<Sheet> {
        let sheet = |(&subject, (label, at)): (&Subject, &(String, Seconds))| {
            let label = SheetField {
                name: "label".into(),
                role: Role::Setting,
                value: FieldValue::Text(label.clone()),
            };
            let written = SheetField {
                name: "written".into(),
                role: Role::Note,
                value: FieldValue::Instant { at: *at },
            };
            Sheet { subject, fields: vec![label, written] }
        };
        self.own.iter().map(sheet).collect()
    }
}
