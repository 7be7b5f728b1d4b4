//! What a Lua check can read of the cluster, a job, a node and a reservation.

use mlua::{IntoLua, Lua, Result, Value};
use schedcheck_judge::{Job, Sight};
use schedcheck_models::{
    Counts, Gpus, JobState, Measure, Name, NodeView, ReservationView, Resources, Seconds,
};

pub(super) type Fields<T> = &'static [(&'static str, fn(&Lua, &Sight, &T) -> Result<Value>)];

/// The one field that changes while its subject does not.
pub(super) const WAITED: &str = "waited";

fn whole(count: u64) -> Result<Value> {
    Ok(Value::Integer(count.try_into().unwrap_or(i64::MAX)))
}

fn time(time: impl Into<Option<Seconds>>) -> Result<Value> {
    match time.into() {
        None => Ok(Value::Nil),
        Some(Seconds::UNLIMITED) => Ok(Value::Number(f64::INFINITY)),
        Some(time) => whole(time.0),
    }
}

fn name(lua: &Lua, name: impl Into<Option<Name>>) -> Result<Value> {
    name.into().map(|name| name.as_str()).into_lua(lua)
}

fn names<'a>(lua: &Lua, names: impl IntoIterator<Item = &'a Name>) -> Result<Value> {
    lua.create_sequence_from(names.into_iter().map(Name::as_str)).map(Value::Table)
}

fn counts(lua: &Lua, counts: &Counts) -> Result<Value> {
    let pairs = counts.iter().map(|(name, &count)| (name.as_str(), i64::try_from(count).unwrap_or(i64::MAX)));
    lua.create_table_from(pairs).map(Value::Table)
}

fn gpus(has: &Resources) -> Result<Value> {
    let is_gpu = |kind: &Name| kind.as_str().split(':').next() == Some(Gpus::name().as_str());
    whole(has.gres.iter().filter(|(kind, _)| is_gpu(kind)).fold(0, |sum, (_, &own)| own.saturating_add(sum)))
}

pub(super) const JOB: Fields<Job> = &[
    ("name", |lua, _, job| name(lua, job.name())),
    ("state", |lua, _, job| job.view.state.word().into_lua(lua)),
    ("held", |_, _, job| Ok(Value::Boolean(job.view.held))),
    ("user", |lua, _, job| name(lua, job.view.terms.user)),
    ("account", |lua, _, job| name(lua, job.view.terms.account)),
    ("qos", |lua, _, job| name(lua, job.view.terms.qos)),
    ("partition", |lua, _, job| name(lua, job.view.terms.partitions.first().copied())),
    ("partitions", |lua, _, job| names(lua, &job.view.terms.partitions)),
    ("reservation", |lua, _, job| name(lua, job.view.terms.reservation)),
    ("priority", |_, _, job| whole(job.view.priority)),
    ("restarts", |_, _, job| whole(job.view.restarts.into())),
    ("nodes", |lua, _, job| names(lua, job.view.nodes.names.iter())),
    ("node_count", |_, sight, job| whole(sight.amount(job, Measure::Nodes))),
    ("cpus", |_, sight, job| whole(sight.amount(job, Measure::Cpus))),
    ("memory", |_, sight, job| whole(sight.amount(job, Measure::Memory))),
    ("gpus", |_, sight, job| whole(sight.amount(job, Measure::Gres(Gpus::name())))),
    ("licenses", |lua, _, job| counts(lua, &job.view.terms.licenses)),
    ("limit", |_, _, job| time(job.view.terms.limit)),
    ("submit_time", |_, _, job| time(job.submitted)),
    ("start_time", |_, _, job| time(job.view.start.filter(|_| !job.is(JobState::Pending)))),
    ("expected_start", |_, _, job| time(job.view.start.filter(|_| job.is(JobState::Pending)))),
    ("end_time", |_, _, job| time(job.view.end.filter(|_| !job.is(JobState::Pending)))),
    (WAITED, |_, sight, job| time(sight.waited(job))),
];

pub(super) const NODE: Fields<NodeView> = &[
    ("name", |lua, _, node| name(lua, node.node)),
    ("state", |lua, _, node| node.state.word().into_lua(lua)),
    ("drain", |_, _, node| Ok(Value::Boolean(node.drain))),
    ("cpus", |_, _, node| whole(node.capacity.cpus)),
    ("memory", |_, _, node| whole(node.capacity.memory.0 >> 20)),
    ("gpus", |_, _, node| gpus(&node.capacity)),
    ("used_cpus", |_, _, node| whole(node.used.cpus)),
    ("used_memory", |_, _, node| whole(node.used.memory.0 >> 20)),
    ("used_gpus", |_, _, node| gpus(&node.used)),
];

pub(super) const RESERVATION: Fields<ReservationView> = &[
    ("name", |lua, _, own| name(lua, own.reservation)),
    ("nodes", |lua, _, own| names(lua, own.nodes.names.iter())),
    ("users", |lua, _, own| names(lua, &own.users)),
    ("flags", |lua, _, own| Vec::from_iter(own.flags.iter().map(|flag| flag.word())).into_lua(lua)),
    ("start_time", |_, _, own| time(own.start)),
    ("end_time", |_, _, own| time(own.end)),
];

/// A misspelt field must not read as `nil`, with which a check would pass.
pub(super) fn unknown(kind: &str, key: &str, known: &[&str]) -> mlua::Error {
    let hint = schedcheck_models::hint::hint(key, known);
    mlua::Error::runtime(format!("{kind} has no field `{key}`; {hint}"))
}

pub(super) fn keys<T>(fields: Fields<T>) -> Vec<&'static str> {
    fields.iter().map(|(key, _)| *key).collect()
}

pub(super) fn read<T>(
    (lua, sight): (&Lua, &Sight),
    (kind, fields): (&str, Fields<T>),
    subject: &T,
    key: &[u8],
) -> Result<Value> {
    match fields.iter().find(|(own, _)| own.as_bytes() == key) {
        Some((_, value)) => value(lua, sight, subject),
        None => Err(unknown(kind, &String::from_utf8_lossy(key), &keys(fields))),
    }
}
