//! All that one play shows at one moment, and the fields in which two such pictures differ.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use schedcheck_models::write::{flow, tree};
use schedcheck_models::{
    FieldValue, JobState, JobView, LicenseView, Measure, Name, NodeView, Observation, PartitionView,
    ReservationFlag, ReservationView, Role, Seconds, SheetField, Subject, UsageView,
};

#[derive(Clone, PartialEq)]
enum View {
    Job(JobView),
    Node(NodeView),
    Partition(PartitionView),
    Reservation(ReservationView),
    License(LicenseView),
    Usage(UsageView),
}

type Compared = ([Option<View>; 2], Vec<Mismatch>);

#[derive(Default)]
pub(super) struct Picture {
    views: BTreeMap<Subject, View>,
    sheets: BTreeMap<Subject, Vec<SheetField>>,
    /// Views that differed, with how. Many stay as they are for the rest of a long play.
    compared: RefCell<HashMap<Subject, Compared>>,
}

/// A field of which the two plays show different values, or only one any.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Mismatch {
    pub subject: Subject,
    pub name: String,
    pub role: Role,
    pub values: [Option<FieldValue>; 2],
    /// Of a view, and not in the target's own words.
    pub is_of_view: bool,
}

/// By the key of a view in the protocol. Any other is a setting.
fn role(view: &View, key: &str) -> Role {
    match (view, key) {
        (View::Job(job), "start" | "end" | "planned") if job.state == JobState::Pending => Role::Passing,
        (View::Node(_), "silent") => Role::Passing,
        (View::Job(_), "priority") => Role::Serial,
        (View::Job(_), "accruing" | "exit") | (View::Node(_), "state" | "completing" | "index") => Role::Note,
        (View::Job(_), _) | (View::Node(_), "drain") => Role::Fate,
        (View::Reservation(_), "nodes" | "start" | "end") => Role::Fate,
        (_, "used") => Role::Count,
        _ => Role::Setting,
    }
}

impl View {
    fn fields(&self) -> Vec<SheetField> {
        let whole = match self {
            View::Job(view) => tree(view),
            View::Node(view) => tree(view),
            View::Partition(view) => tree(view),
            View::Reservation(view) => tree(view),
            View::License(view) => tree(view),
            // Run minutes and accrual follow timers. A target need not list a scope that has counted nothing.
            View::Usage(view) => {
                let used = view.used.iter().filter(|&(&measure, &used)| {
                    ![Measure::RunMinutes, Measure::Accruing].contains(&measure) && used > 0
                });
                let field = |(measure, used): (&Measure, &u64)| SheetField {
                    name: measure.to_string(),
                    role: Role::Count,
                    value: FieldValue::Text(used.to_string()),
                };
                return used.map(field).collect();
            }
        };
        // A reason follows the last pass, and is the scheduler's to word.
        let own = whole
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| !["terms", "reason"].contains(&key.as_str()));
        let terms = whole["terms"].as_object().into_iter().flatten();
        let own = own.map(|(key, value)| (key.clone(), role(self, key), value));
        let fields = own.chain(terms.map(|(key, value)| (format!("asked {key}"), Role::Setting, value)));
        let fields = fields.map(|(name, role, value)| {
            let is_time = ["start", "end", "begin", "asked deadline"].contains(&name.as_str());
            let at = value.as_str().filter(|_| is_time).and_then(|text| text.parse().ok());
            let value = at.map_or_else(|| FieldValue::Text(flow(value)), |at| FieldValue::Instant { at });
            SheetField { name, role, value }
        });
        fields.collect()
    }
}

fn differing(subject: Subject, sides: [&[SheetField]; 2], is_of_view: bool) -> Vec<Mismatch> {
    let find = |side: usize, name: &str| sides[side].iter().find(|field| field.name == name);
    let fields = sides[0].iter().chain(sides[1].iter().filter(|field| find(0, &field.name).is_none()));
    let mismatch = |SheetField { name, role, .. }: &SheetField| {
        let values = [0, 1].map(|side| find(side, name).map(|field| field.value.clone()));
        (values[0] != values[1]).then(|| Mismatch {
            subject,
            name: name.clone(),
            role: *role,
            values,
            is_of_view,
        })
    };
    fields.filter_map(mismatch).collect()
}

impl Picture {
    pub fn follow(&mut self, seen: &Observation) {
        match &seen.gone {
            None => self.views.clear(),
            Some(gone) => {
                let gone = (gone.jobs.iter().copied().map(Subject::Job))
                    .chain(gone.nodes.iter().copied().map(Subject::Node))
                    .chain(gone.partitions.iter().copied().map(Subject::Partition))
                    .chain(gone.reservations.iter().copied().map(Subject::Reservation));
                gone.for_each(|subject| _ = self.views.remove(&subject));
            }
        }
        let views = (seen.jobs.iter().map(|own| (Subject::Job(own.job), View::Job(own.clone()))))
            .chain(seen.nodes.iter().map(|own| (Subject::Node(own.node), View::Node(own.clone()))))
            .chain(
                seen.partitions
                    .iter()
                    .map(|own| (Subject::Partition(own.partition), View::Partition(own.clone()))),
            )
            .chain(
                seen.reservations
                    .iter()
                    .map(|own| (Subject::Reservation(own.reservation), View::Reservation(own.clone()))),
            )
            .chain(seen.licenses.iter().map(|own| (Subject::License(own.license), View::License(*own))))
            .chain(seen.usage.iter().map(|own| (Subject::Scope(own.scope), View::Usage(own.clone()))));
        self.views.extend(views);
        self.sheets = seen.sheets.iter().map(|sheet| (sheet.subject, sheet.fields.clone())).collect();
    }

    pub fn job(&self, subject: Subject) -> Option<&JobView> {
        if let View::Job(view) = self.views.get(&subject)? { Some(view) } else { None }
    }

    pub fn jobs(&self) -> impl Iterator<Item = &JobView> {
        self.views.values().filter_map(|view| if let View::Job(job) = view { Some(job) } else { None })
    }

    /// The numbers that the sheets give to each subject, such as a job's place in line.
    pub fn serials(&self) -> Vec<(Subject, FieldValue)> {
        let fields = self.sheets.iter().flat_map(|(&subject, all)| all.iter().map(move |own| (subject, own)));
        let serials = fields.filter(|(_, field)| field.role == Role::Serial);
        serials.map(|(subject, field)| (subject, field.value.clone())).collect()
    }

    pub fn waiters(&self) -> impl Iterator<Item = Name> {
        self.jobs().filter(|job| job.state == JobState::Pending && !job.held).map(|job| job.job)
    }

    pub fn is_emptied(&self) -> bool {
        self.views.values().all(|view| match view {
            View::Job(job) => job.state.has_ended(),
            View::Node(node) => node.is_in_service(),
            View::Reservation(_) => false,
            _ => true,
        })
    }

    pub fn has_limits(&self) -> bool {
        self.views.values().any(|view| matches!(view, View::Usage(usage) if !usage.limits.is_empty()))
    }

    pub fn has_max_time_below(&self, job: Name, limit: Seconds) -> bool {
        let names = self.job(Subject::Job(job)).into_iter().flat_map(|job| job.terms.partitions.iter());
        let mut views = names.filter_map(|&name| self.views.get(&Subject::Partition(name)));
        views.any(|view| matches!(view, View::Partition(own) if own.max_time < limit))
    }

    /// The times at which the clock alone changes something.
    pub fn due_times(&self, now: Seconds) -> Vec<Seconds> {
        let of_view = |view: &View| match view {
            View::Job(job) if job.state == JobState::Running => vec![job.end],
            View::Job(JobView { state: JobState::Pending, begin, terms, .. }) => {
                let last_start =
                    terms.deadline.map(|deadline| deadline - terms.min_limit.unwrap_or(terms.limit));
                vec![*begin, terms.deadline, last_start]
            }
            View::Reservation(view) => {
                vec![
                    Some(view.start),
                    Some(view.end),
                    view.flags.contains(&ReservationFlag::PurgeComp).then_some(now),
                ]
            }
            _ => Vec::new(),
        };
        self.views.values().flat_map(of_view).flatten().collect()
    }

    /// Those of views come first. A subject that only one play shows has the one field `shown`, or its first.
    pub fn mismatches(&self, other: &Picture) -> Vec<Mismatch> {
        let mut found = Vec::new();
        let subjects: BTreeSet<Subject> = self.views.keys().chain(other.views.keys()).copied().collect();
        for subject in subjects {
            let views = [self, other].map(|picture| picture.views.get(&subject));
            if views.contains(&None) && !matches!(subject, Subject::Scope(_)) {
                let values = views.map(|view| view.map(|_| FieldValue::Text("yes".into())));
                found.push(Mismatch {
                    subject,
                    name: "shown".into(),
                    role: Role::Fate,
                    values,
                    is_of_view: true,
                });
            } else if views[0] != views[1] {
                let mut compared = self.compared.borrow_mut();
                let (last, mismatches) = compared.entry(subject).or_default();
                if last.each_ref().map(Option::as_ref) != views {
                    let [own, others] = views.map(|view| view.map(View::fields).unwrap_or_default());
                    (*last, *mismatches) =
                        (views.map(Option::<&View>::cloned), differing(subject, [&own, &others], true));
                }
                found.extend_from_slice(mismatches);
            }
        }
        let subjects: BTreeSet<Subject> = self.sheets.keys().chain(other.sheets.keys()).copied().collect();
        for subject in subjects {
            let sheets =
                [self, other].map(|picture| picture.sheets.get(&subject).map_or(&[][..], Vec::as_slice));
            if sheets[0] != sheets[1] {
                let is_missing = sheets.iter().any(|own| own.is_empty());
                found.extend(differing(subject, sheets, false).into_iter().take(if is_missing {
                    1
                } else {
                    usize::MAX
                }));
            }
        }
        found
    }
}
