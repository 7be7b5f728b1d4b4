//! A request as the options of `qsub` and `qalter`.

use schedcheck_models::{Cluster, JobUpdate, Measure, Name, Qos, Request, Select, TargetError};

use crate::Outcome;
use crate::config::{CPUS, EXCLUSIVE, JOBS, MEMORY, PLENTY, ROOM, mebibytes};
use crate::names::{self, GRES, HOST, JOB, LICENSE, QOS, QUEUE};

fn unsupported<T>(what: &str) -> Outcome<T> {
    Err(TargetError::Unsupported(format!("Grid Engine has no way to say {what}")))
}

/// Fills in the scenario's defaults, which are not Grid Engine's.
pub fn complete(cluster: &Cluster, request: &Request) -> Request {
    let mut request = request.clone();
    let user = *request.user.get_or_insert(cluster.users[0]);
    request.nodes.get_or_insert(request.nodelist.len().max(1) as u32);
    if request.partition.is_empty() {
        request.partition.push(cluster.partitions[0].name);
    }
    if cluster.has_accounts() {
        let own = cluster.accounts.iter().find(|account| account.users.contains(&user));
        request.account.get_or_insert(own.unwrap_or(&cluster.accounts[0]).name);
        request.qos.resize(1, Qos::default_name());
    }
    request
}

pub fn updated(request: &Request, update: &JobUpdate) -> Request {
    let or = |new: &[Name], old: &[Name]| if new.is_empty() { old } else { new }.to_vec();
    Request {
        limit: update.limit.or(request.limit),
        nodes: update.nodes.or(request.nodes),
        memory: update.memory.or(request.memory),
        licenses: update.licenses.clone().unwrap_or(request.licenses.clone()),
        begin: update.begin,
        partition: or(&update.partition, &request.partition),
        account: update.account.or(request.account),
        qos: or(update.qos.as_slice(), &request.qos),
        ..request.clone()
    }
}

fn is_exclusive(cluster: &Cluster, request: &Request) -> Outcome<bool> {
    let known = || request.partition.iter().filter_map(|&name| cluster.find_partition(name));
    let by_itself = request.exclusive || cluster.select == Select::WholeNode;
    let is_exclusive = by_itself || known().any(|partition| partition.exclusive);
    if !by_itself && is_exclusive && known().any(|partition| !partition.exclusive) {
        return unsupported("that a job is exclusive in only some of its queues");
    }
    Ok(is_exclusive)
}

/// A quota counts the CPUs that an exclusive job asks for, and not those that it gets.
pub fn has_uncounted_cpus(cluster: &Cluster, request: &Request) -> bool {
    is_exclusive(cluster, request) != Ok(false)
        && cluster.nodes.iter().any(|group| group.capacity().cpus > request.cpus.unwrap_or(1))
}

pub fn check_quotas<'a>(cluster: &Cluster, mut requests: impl Iterator<Item = &'a Request>) -> Outcome {
    let cpus: u64 = cluster.nodes.iter().map(|group| group.cpus * group.names.len() as u64).sum();
    let mut amounts = cluster
        .all_limits()
        .flat_map(|limits| limits.values().copied())
        .chain(cluster.has_accounts().then_some(cpus));
    if amounts.any(|amount| amount >= PLENTY.into()) {
        return unsupported("a quota of 999,999 or more, which here stands for no limit");
    }
    let limits_cpus = cluster.all_limits().any(|limits| limits.contains_key(&Measure::Cpus));
    if limits_cpus && requests.any(|request| has_uncounted_cpus(cluster, request)) {
        return unsupported("that a quota counts all the CPUs of an exclusive job");
    }
    Ok(())
}

/// What an update can change, of a [complete] request. `qalter` replaces each list whole.
pub fn terms(cluster: &Cluster, request: &Request, is_parallel: bool) -> Outcome<Vec<String>> {
    check_quotas(cluster, [request].into_iter())?;
    let nodes = request.nodes.unwrap_or(1);
    let mut resources = vec![
        format!("h_rt={}", names::length(request.limit.unwrap_or(Request::DEFAULT_LIMIT))),
        format!("{CPUS}={}", request.cpus.unwrap_or(1)),
        format!("{MEMORY}={}", mebibytes(request.memory.unwrap_or(Request::DEFAULT_MEMORY))),
        format!("{JOBS}=1"),
        format!("{ROOM}=1"),
    ];
    resources.extend(is_exclusive(cluster, request)?.then(|| format!("{EXCLUSIVE}=true")));
    resources.extend(request.gres.iter().map(|(&kind, count)| format!("{}={count}", GRES.spell(kind))));
    resources
        .extend(request.licenses.iter().map(|(&name, count)| format!("{}={count}", LICENSE.spell(name))));

    let mut words = vec!["-q".into(), QUEUE.list(&request.partition, ",")];
    let mut hosts = Vec::from_iter(request.exclude.iter().map(|&name| format!("!{}", HOST.spell(name))));
    match request.nodelist[..] {
        [] => {}
        _ if request.nodelist.len() >= nodes as usize => {
            hosts.push(format!("({})", HOST.list(request.nodelist.iter(), "|")))
        }
        [only] => words.extend(["-masterq".into(), format!("*@{}", HOST.spell(only))]),
        _ => return unsupported("that a job needs several hosts and any others"),
    }
    resources.extend((!hosts.is_empty()).then(|| format!("h={}", hosts.join("&"))));
    if is_parallel || nodes != 1 {
        words.extend(["-pe".into(), format!("{}*", QUEUE.spell(Name::new(""))), nodes.to_string()]);
    }
    if let Some((account, &qos)) = request.account.zip(request.qos.first()).filter(|_| cluster.has_accounts())
    {
        words.extend(["-P".into(), names::project(account, qos)]);
        resources.push(format!("{}=true", QOS.spell(qos)));
    }
    words.extend(request.begin.into_iter().flat_map(|begin| ["-a".into(), names::date(begin)]));
    words.extend(["-l".into(), resources.join(",")]);
    Ok(words)
}

/// What only a submission says. `awaited` are the numbers of the jobs on which it depends.
pub fn of_submission(request: &Request, awaited: &[u32]) -> Vec<String> {
    // It reserves while it waits, is not checked against the queues of the moment, and writes no output.
    let plain = "-terse -R y -w n -b y -shell n -j y -o /dev/null -N";
    let mut words = Vec::from_iter(plain.split(' ').map(String::from).chain([JOB.spell(request.job)]));
    words.extend(request.hold.then(|| "-h".into()));
    words
        .extend(["-v".into(), format!("EPILOG={}", if request.epilog.waits() { "held" } else { "instant" })]);
    if let Some(array) = request.array {
        let [first, last] = [array.first, array.last].map(|task| u64::from(task) + 1);
        words.extend(["-t".into(), format!("{first}-{last}:{}", array.step)]);
        words.extend(array.throttle.into_iter().flat_map(|most| ["-tc".into(), most.to_string()]));
    }
    if !awaited.is_empty() {
        words.extend(["-hold_jid".into(), names::list(awaited.iter().map(u32::to_string), ",")]);
    }
    words
}
