//! `--accounts`: what is read of sacctmgr's output, and what cases make of it.

use std::collections::BTreeSet;

use schedcheck::runner;
use schedcheck::site::{self, Database, Imported, Scale, Texts};
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{Action, Limits, Measure, Name, Seconds, SiteAccounts, Target};
use schedcheck_reference::Reference;

use crate::{assert_no_canary, assert_valid, notes};

pub const CONF: &str = include_str!("../../../examples/site/slurm.conf");
pub const DUMP: &str = include_str!("../../../examples/site/dump.cfg");
pub const QOS: &str = include_str!("../../../examples/site/qos.txt");

pub fn database(texts: &[&str]) -> Result<Database, String> {
    let mut database = Database::default();
    texts
        .iter()
        .try_for_each(|text| database.read("dump".as_ref(), text))
        .map_err(|error| error.to_string())?;
    Ok(database)
}

pub fn import(slurm_conf: &str, database: &Database, scale: Scale) -> Imported {
    let texts = Texts { slurm_conf, database: Some(database), ..Texts::default() };
    let imported = site::parse_for(&[], &texts, &mut |_| Err("none".into()), scale).unwrap();
    assert_valid(&imported);
    imported
}

fn read(conf: &str, texts: &[&str]) -> Imported {
    import(conf, &database(texts).unwrap(), Scale::Small)
}

fn tree(imported: &Imported) -> &SiteAccounts {
    imported.site.accounts.as_ref().unwrap()
}

fn words(names: &[Name]) -> String {
    Vec::from_iter(names.iter().map(Name::as_str)).join(",")
}

fn options(imported: &Imported) -> Vec<String> {
    tree(imported)
        .options
        .iter()
        .map(|own| format!("{} {}", own.qos.or(own.account).unwrap(), own.slurm.join(" ")))
        .collect()
}

#[test]
fn the_tree_its_limits_and_the_qos_reach_the_cluster() {
    let imported = read(CONF, &[DUMP, QOS]);
    let cluster = &imported.site.cluster;
    let account = |name: &str| cluster.find_account(name.into()).unwrap();
    assert_eq!(
        (account("science").shares, &account("science").group),
        (Some(60), &Limits::from([(Measure::Cpus, 1024)]))
    );
    assert_eq!(
        (account("physics").parent, words(&account("physics").users)),
        (Some("science".into()), "u2,u3".into())
    );
    assert_eq!(
        account("vision").group,
        ["gpu", "gpu:a100"].map(|kind| (Measure::Gres(kind.into()), 16)).into()
    );
    assert_eq!(account("teaching").per_user, [(Measure::Jobs, 8)].into());
    let qos = |name: &str| cluster.find_qos(name.into()).unwrap();
    let high = qos("high");
    assert_eq!(
        (high.priority, high.usage_factor, words(&high.preempts)),
        (100, Some(2.0), "scavenger".into())
    );
    assert_eq!(high.per_user, [(Measure::Jobs, 6)].into());
    assert_eq!(qos("short").per_job, [(Measure::Cpus, 32), (Measure::Memory, 96_000)].into());
    assert_eq!(qos("scavenger").grace_time, Some(Seconds(120)));
    let expected = ["short MaxWall=0-04:00:00 Flags+=DenyOnLimit,NoReserve", "account.5 MaxWall=1-00:00:00"];
    assert_eq!(options(&imported), expected);

    let lists = Vec::from_iter(tree(&imported).associations.iter().map(|own| words(&own.qos)));
    let (all, usual) = ("normal,high,scavenger", "normal,scavenger");
    assert_eq!(lists, [all, all, usual, usual, all, usual, "short", "short"]);
    let partition = |name: &str| cluster.find_partition(name.into()).unwrap();
    assert_eq!(partition("batch").qos, Some("batch".into()));
    assert_eq!(words(&partition("batch").allow_qos), "batch,high,normal,short");
    assert_eq!(words(&partition("gpu").allow_accounts), "vision,physics");
    assert!(!notes(&imported).contains("can change a schedule"), "{}", notes(&imported));
}

#[test]
fn the_qos_of_a_newer_dump_and_of_any_saved_table_are_the_same() {
    let lines = "QOS - 'normal':Description='it's: usual':Preempt='scavenger':PreemptMode='cluster':Priority=10
        QOS - 'high':Description='high':MaxJobsPU=6:Preempt='scavenger':Priority=100:UsageFactor=2.000000
        qos - short:flags='NoReserve,DenyOnLimit':MaxTRESPerJob=cpu=32,mem=93.75G:MaxWallDurationPerJob=240:Preempt='scavenger':Priority=50
        QOS - 'scavenger':GraceTime=120:UsageFactor=0.000000
        QOS - 'batch':MaxTRESPerUser=cpu=512\n";
    let expected = read(CONF, &[DUMP, QOS]);
    for text in [
        format!("{lines}{DUMP}"),
        format!("{DUMP}$ sacctmgr -P show qos\n{QOS}"),
        format!("\u{feff}Our QOS\n\n{}{DUMP}", QOS.replace('\n', "|\n").to_uppercase()).replace('\n', "\r\n"),
        format!("{DUMP}{}", QOS.replace('|', ";").replace(".000000", ",0")),
    ] {
        assert_eq!(read(CONF, &[&text]).site, expected.site, "{text}");
    }
}

#[test]
fn a_file_that_is_no_dump_is_refused_with_its_line_and_without_its_text() {
    let cluster = "Cluster - 'c'\n";
    let deep: String = (0..40).map(|level| format!("Account - a{level}\nParent - a{level}\n")).collect();
    for (text, cause) in [
        ("canary\n".to_string(), "it is no dump"),
        ("User - 'canary'\n".into(), "line 1: no Cluster line"),
        (format!("{cluster}canary\n"), "line 2: this is no Cluster"),
        (format!("{cluster}Cluster - 'canary'\n"), "line 2: this is a second cluster"),
        (format!("{cluster}Parent - 'canary'\n"), "line 2: no Account line"),
        (format!("{cluster}Account - 'a':GrpJobs=canary\n"), "line 2: GrpJobs must be a whole number"),
        (format!("{cluster}Account - 'a':GrpTRES=canary\n"), "line 2: GrpTRES must be a list"),
        (format!("{cluster}{deep}"), "more than 31 levels"),
        ("Name|MaxWall\ncanary|4:00\n".into(), "line 2: MaxWall could be hours and minutes"),
        ("Name|Priority|MaxWall\ncanary|1\n".into(), "the header has 3 fields"),
        ("      Name   Priority \n---------- ---------- \n".into(), "line 1: the padded table"),
    ] {
        let error = database(&[&text]).err().unwrap();
        assert!(error.contains(cause), "{error}");
        assert_no_canary(&error);
    }
}

#[test]
fn what_does_not_reach_the_cluster_is_noted_and_no_user_is_named() {
    let dump = "Cluster - 'canary':MaxJobs=9
        QOS - 'canary':Flags='Relative':GrpTRES=cpu=50:GrpJobs=3
        Account - 'def-canary':Description='canary':MaxTRESRunMins=cpu=5:GrpTRES=gres/canary=1:Canary=1
        Parent - 'def-canary'
        User - 'canary':Fairshare=5:MaxJobs=2:GrpTRES=cpu=7:QOS='canary'
        User - 'canary2':Partition='canary':MaxJobs=3:GrpTRES=cpu=7";
    let conf = CONF.replace("AllowAccounts=physics,vision", "AllowAccounts=def-canary");
    let imported = read(&conf, &[dump]);
    assert_no_canary(&format!("{imported:?}"));
    let changing = imported.report.notes.iter().filter(|note| note.why.starts_with("can change a schedule"));
    let changing = Vec::from_iter(changing.flat_map(|note| note.settings.clone())).join("; ");
    for setting in [
        "user Fairshare",
        "user MaxJobs",
        "user Partition",
        "account MaxTRESRunMins",
        "Relative",
        "a key or",
        "QOS batch",
    ] {
        assert!(changing.contains(setting), "{setting}: {changing}");
    }
    let [root, own] = &tree(&imported).accounts[..] else {
        panic!("the root has a limit, so it is an account")
    };
    assert_eq!((&root.per_user, &own.per_user), (&[(Measure::Jobs, 9)].into(), &[(Measure::Cpus, 7)].into()));
    assert_eq!(imported.site.cluster.find_qos("qos.2".into()).unwrap().group, [(Measure::Jobs, 3)].into());
}

#[test]
fn limits_count_only_where_the_site_enforces_them() {
    let imported = read(&CONF.replace("associations,limits,qos", "associations"), &[DUMP, QOS]);
    assert!(imported.site.cluster.all_limits().all(Limits::is_empty));
    assert!(notes(&imported).contains("AccountingStorageEnforce has no limits"));
}

#[test]
fn a_denied_account_takes_those_below_it_along() {
    let imported = read(&CONF.replace("AllowAccounts=physics,vision", "DenyAccounts=science"), &[DUMP, QOS]);
    assert_eq!(words(&tree(&imported).access[&"gpu".into()].accounts), "vision,teaching");
}

#[test]
fn without_a_dump_a_qos_that_a_partition_names_is_made_and_noted() {
    let imported = read(CONF, &[]);
    let (cluster, notes) = (&imported.site.cluster, notes(&imported));
    assert!(imported.site.accounts.is_none() && cluster.all_limits().all(Limits::is_empty));
    assert_eq!(
        (cluster.partitions[0].qos, words(&cluster.partitions[1].allow_qos)),
        (Some("batch".into()), "high,normal".into())
    );
    assert!(
        notes.contains("limits of QOS batch") && notes.contains("partition AllowAccounts: can change"),
        "{notes}"
    );
}

#[test]
fn cases_have_a_part_of_a_large_tree_and_their_jobs_keep_to_it() {
    let group =
        |n| format!("Parent - science\nAccount - g{n}\nParent - g{n}\nUser - a{n}\nUser - b{n}:QOS=short\n");
    let imported = read(CONF, &[&(DUMP.to_string() + &(0..2_000).map(group).collect::<String>()), QOS]);
    let (target, mut met) = (&mut Reference::new(None), BTreeSet::new());
    let declared = target.describe().unwrap();
    for case in 0..60 {
        let generator = Generator::on_site(Choices::for_case(1, case), &declared, None, &imported.site);
        let (scenario, outcome) = runner::generate(target, &declared, generator, &mut |_| false);
        assert!(scenario.cluster.accounts.len() <= 8 && outcome.violations.is_empty(), "case {case}");
        for action in scenario.steps.iter().flat_map(|step| step.actions()) {
            let Action::Submit(request) = action else { continue };
            let mut associations = tree(&imported).associations.iter();
            let own = associations.find(|own| {
                Some(own.user) == request.user && request.account.is_none_or(|it| it == own.account)
            });
            met.extend(
                own.filter(|own| request.qos.iter().all(|qos| own.qos.contains(qos))).map(|own| own.account),
            );
        }
    }
    assert!(met.len() > 60, "{}", met.len());
}
