//! `--jobs-from`: the details of a trace, and its jobs on the kept nodes.

use std::num::NonZeroUsize;

use schedcheck::scenario;
use schedcheck::site::{Imported, Scale};
use schedcheck::trace::site::{SiteJobs, add_own_jobs, own_jobs};
use schedcheck::trace::{Details, Memory, Trace};
use schedcheck_models::write::step_line;
use schedcheck_models::{Action, Measure, Step};

use crate::accounts::{CONF, DUMP, QOS, database, import};
use crate::files::folder;
use crate::{assert_no_canary, notes};

pub const JOBS: &str = include_str!("../../../examples/site/sacct.txt");

fn try_trace(text: &str) -> Result<Trace, String> {
    Trace::load_with_details(&folder(&[("jobs", text)]).path().join("jobs"))
        .map_err(|error| error.to_string())
}

fn site_with(text: &str, scale: Scale) -> (Imported, Trace) {
    let (trace, mut database) = (try_trace(text).unwrap(), database(&[DUMP, QOS]).unwrap());
    database.add_owners(trace.details.iter().map(|details| details.owner.clone()));
    (import(CONF, &database, scale), trace)
}

/// Each row gets an id and its times.
fn rows(header: &str, rows: &[&str]) -> String {
    let row = |(row, id): (&&str, u64)| {
        format!("{id}|{}|{}|01:00:00|02:00:00|{row}\n", 1_700_000_000 + id, 1_700_000_060 + id)
    };
    format!(
        "JobID|Submit|Start|Elapsed|Timelimit|{header}\n{}",
        rows.iter().zip(1..).map(row).collect::<String>()
    )
}

#[test]
fn a_row_says_who_owned_the_job_and_what_it_was_given() {
    let details =
        |header: &str, row: &str| try_trace(&rows(header, &[row])).map(|trace| trace.details[0].clone());
    let full = details(
        "Constraints|NCPUS|User|QOS|ReqTRES|AllocTRES",
        "a|b|8|Logina|high|cpu=6,gres/gpu=2|gres/gpu:a100=2,gres/gpu=2,mem=1.50G,node=2",
    );
    let Details { owner, constraint, nodes, asked_cpus, memory, others, .. } = full.unwrap();
    assert_eq!((&*owner.user, &*owner.qos, &*constraint), ("logina", "high", "a|b"));
    assert_eq!(
        (nodes, asked_cpus, memory, others),
        (2, 6, Some(Memory::InAll(1536)), vec![("gres/gpu".into(), 2)])
    );
    for (text, memory) in [
        ("4Gc", Some(Memory::PerCpu(4096))),
        ("500Mn", Some(Memory::PerNode(500))),
        ("2T", Some(Memory::InAll(2 << 20))),
        ("0?", None),
    ] {
        assert_eq!(details("NCPUS|ReqMem", &format!("1|{text}")).unwrap().memory, memory);
    }
    for (header, row, cause) in [
        ("NCPUS|AllocTRES", "1|billing=1+", "alloctres is cut short"),
        ("NCPUS|ReqMem", "1|much", "reqmem is no size"),
        ("NCPUS|JobName|Account|Constraints", "1|a|b|c|d", "ambiguous"),
    ] {
        assert!(details(header, row).unwrap_err().contains(cause), "{row}");
        assert!(
            Trace::read("t".as_ref(), rows(header, &[row]).as_bytes()).is_ok(),
            "a plain replay has no use for it"
        );
    }
}

#[test]
fn a_job_asks_for_what_it_had_and_what_fits_nowhere_is_noted() {
    let text = rows(
        "User|Account|Partition|NNodes|NCPUS|ReqCPUS|NTasks|AllocTRES|Constraints",
        &[
            "logina||gpu|2|16|16||gres/gpu=4,license/matlab=3,mem=8G|",
            "logine|teaching|batch|2|64|2|||icelake",
            "logina|physics|batch|2|24|24|6||canary",
            "canary|canary||2|5|5||gres/canary=1|",
            "logina|physics|canary|1|1|1|||",
            "logina|physics|batch|1|64|64|||",
        ],
    );
    let (imported, trace) = site_with(&text, Scale::All);
    let fitted = SiteJobs::keeping_the_load(&imported, &trace);
    let lines =
        fitted.kinds.iter().map(|kind| step_line(&Step::Do(Action::Submit(kind.request.clone().into()))));
    let lines = Vec::from_iter(lines);
    let expected = [
        "nodes: 2, cpus: 8, memory: 4G, gres: {gpu: 2}, licenses: {matlab: 3}, partition: [gpu], user: u2, account: physics, qos: normal",
        "nodes: 2, constraint: icelake, exclusive: true, partition: [batch], user: u7, account: teaching, qos: short",
        "nodes: 2, tasks: 6, cpus_per_task: 4, partition: [batch]",
        "nodes: 2, tasks: 5, partition: [batch], user: u9, account: account.6",
    ];
    assert!(
        lines.len() == 4 && lines.iter().zip(expected).all(|(line, part)| line.contains(part)),
        "{lines:#?}"
    );
    let said = format!("{}{:?}", notes(&imported), fitted.notes);
    for words in [
        "1 of the accounts",
        "1 of the users",
        "constraints of 1",
        "GRES or licenses of 1",
        "slurm.conf lacks",
        "fit no node",
    ] {
        assert!(said.contains(words), "{words}: {said}");
    }
    assert_no_canary(&said);
}

#[test]
fn on_fewer_nodes_each_partition_keeps_its_load_and_limits_fall_with_it() {
    let (header, body) = JOBS.split_once('\n').unwrap();
    let copies: String =
        (1..=20).flat_map(|copy| body.lines().map(move |row| format!("{copy}{row}\n"))).collect();
    let (imported, trace) =
        site_with(&format!("{header}\n{copies}"), Scale::OneIn(NonZeroUsize::new(4).unwrap()));
    assert_eq!(imported.report.kept_nodes, 6 + 3 + 1 + 2);
    let fitted = SiteJobs::keeping_the_load(&imported, &trace);
    assert!(fitted.jobs.len() < trace.jobs.len() / 2 && fitted.loads.len() == 4);
    assert!(
        fitted.loads.iter().all(|load| (load.played / load.recorded - 1.0).abs() < 0.05),
        "{:?}",
        fitted.loads
    );
    let cluster = fitted.cluster(&imported.site, &fitted.jobs);
    assert_eq!(cluster.find_qos("batch".into()).unwrap().per_user[&Measure::Cpus], 512 / 4);
    // A third of the GPUs is kept, and a quarter of `batch`.
    assert_eq!(cluster.find_account("vision".into()).unwrap().group[&Measure::Gres("gpu".into())], 5);
    assert_eq!(cluster.find_qos("short".into()).unwrap().per_job[&Measure::Cpus], 32);
}

#[test]
fn the_own_jobs_are_ordinary_scenarios_with_the_commonest_kind_first() {
    let (mut imported, trace) = site_with(JOBS, Scale::Small);
    add_own_jobs(&mut imported, &trace, &[]);
    let written = own_jobs(&imported);
    for own in &written {
        assert_eq!(scenario::parse("own".as_ref(), &scenario::to_yaml(&own.scenario)).unwrap(), own.scenario);
    }
    let stretch = &written.iter().find(|own| own.source == "site/own-stretch-1").unwrap().scenario;
    assert!((30..=40).contains(&stretch.steps.iter().flat_map(Step::actions).count()));

    let (mut imported, trace) =
        site_with(&rows("User|NCPUS", &["logina|2", "logina|4", "loginb|4"]), Scale::Small);
    add_own_jobs(&mut imported, &trace, &[]);
    let lines = Vec::from_iter(imported.own_jobs[0].steps.iter().map(step_line));
    assert!(
        lines[0].contains("cpus: 4") && lines[1].contains("cpus: 2") && lines[2].starts_with("advance"),
        "{lines:?}"
    );
}
