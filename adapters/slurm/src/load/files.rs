//! Writes a site's files in the sandbox, with stand-ins for its hosts, paths, programs and credentials.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use schedcheck_models::{Hostlist, Name};
use schedcheck_sandbox::namespaces::{HOSTS, RUN, path};

use crate::config::{ACCOUNTING_PORT, plumbing};
use crate::files::{make_folder, write};
use crate::install::Install;
use crate::names::ADMIN;
use crate::site::{AsWritten, Pair, Row, SLURM_CONF, StandIn, stand_in};
use crate::{Outcome, failed};

/// Which daemon is to read them.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Controller,
    Node,
}

/// With these a node's daemon asks for cgroups or hardware, so only their plugins' presence is checked.
const OF_HARDWARE: [&str; 9] = [
    "Proctrack",
    "TaskPlugin",
    "JobAcctGather",
    "AcctGather",
    "PrologFlags",
    "JobContainer",
    "Namespace",
    "Switch",
    "NodeFeatures",
];
const IDLE_SCRIPT: &str =
    "function slurm_job_submit() return 0 end\nfunction slurm_job_modify() return 0 end\n";

/// Those that a setting names, as `kind/name`.
pub fn plugins(pair: &Pair) -> impl Iterator<Item = String> {
    let kinds = [("MpiDefault", "mpi/"), ("JobSubmitPlugins", "job_submit/"), ("TaskPlugin", "task/")];
    let kind = kinds.into_iter().find(|(key, _)| *key == pair.key).map(|(_, kind)| kind);
    let names_plugins =
        ["Type", "Types", "Plugin", "Plugins"].iter().any(|end| pair.key.ends_with(end)) || kind.is_some();
    let whole = move |item: &str| {
        if item.contains('/') { Some(item.into()) } else { Some(format!("{}{item}", kind?)) }
    };
    pair.items().filter(move |_| names_plugins).filter_map(whole).filter(|name| !name.ends_with("/none"))
}

pub fn lacks_plugin(install: &Install, pair: &Pair) -> bool {
    let has = |name: &str| install.has_plugin(&format!("{}.so", name.replace('/', "_")));
    // Newer releases find one kind under another name.
    plugins(pair).any(|name| !has(&name) && !has(&name.replace("job_container/", "namespace/")))
}

struct Writer<'a> {
    install: &'a Install,
    part: Part,
    /// The settings of a private cluster that the site's have not yet taken up.
    own: BTreeMap<String, String>,
}

impl Writer<'_> {
    fn value(&mut self, row: &Row, pair: &Pair) -> Outcome<Option<String>> {
        let key = &pair.key;
        if row.is_general() && self.part == Part::Node && OF_HARDWARE.iter().any(|stem| key.starts_with(stem))
        {
            return Ok(lacks_plugin(self.install, pair).then(|| pair.value.clone()));
        } else if key == "ControlMachine" {
            self.own.remove("SlurmctldHost");
        } else if row.head().is_some() && key == "Port" {
            return Ok(None);
        }
        let own = row.is_general().then(|| self.own.remove(key)).flatten();
        let Some(stand_in) = pair.stand_in else { return Ok(Some(pair.value.clone())) };
        let is_backup = key.contains("Backup");
        Ok(match stand_in {
            _ if own.is_some() => own,
            StandIn::File if row.file == "gres.conf" => Some(devices(row, pair)?),
            StandIn::File => Some(stub(key)?),
            StandIn::Folder => Some(make_folder(key).map(|()| format!("{RUN}/{key}"))?),
            StandIn::Host => Some(if is_backup { HOSTS[1] } else { "localhost" }.into()),
            StandIn::Address => Some(if is_backup { "127.0.0.2" } else { "127.0.0.1" }.into()),
            StandIn::Port => Some("6820".into()),
            StandIn::User => Some(ADMIN.into()),
            StandIn::Everyone => Some("ALL".into()),
            StandIn::Word | StandIn::Unknown => Some("1".into()),
            StandIn::Own => None,
        })
    }

    fn line(&mut self, row: &Row) -> Outcome<String> {
        let mut words = Vec::new();
        for pair in &row.pairs {
            let quote = if pair.value.contains(char::is_whitespace) { "\"" } else { "" };
            words.extend(self.value(row, pair)?.map(|value| format!("{}={quote}{value}{quote}", pair.key)));
        }
        let addresses = nodes_of(row).map(|nodes| vec!["127.0.0.1"; nodes.len()].join(","));
        words.extend(addresses.map(|addresses| format!("NodeAddr={addresses}")));
        Ok(words.join(" ") + "\n")
    }
}

fn nodes_of(row: &Row) -> Option<Hostlist> {
    let head = row.head().filter(|head| row.file == SLURM_CONF && head.key == "NodeName")?;
    head.value.parse().ok().filter(|_| !head.value.eq_ignore_ascii_case("default"))
}

fn stub(key: &str) -> Outcome<String> {
    write(key, "#!/bin/sh\n# A stand-in, which does nothing.\n")?;
    fs::set_permissions(path(key), Permissions::from_mode(0o755)).map_err(failed("mark a stub"))?;
    Ok(format!("{RUN}/{key}"))
}

fn devices(row: &Row, pair: &Pair) -> Outcome<String> {
    let kind = row.pairs.iter().find(|pair| pair.key == "Name").map_or("", |name| &name.value);
    let names = format!("{}{}", kind.replace(|c: char| !c.is_ascii_alphabetic(), ""), pair.value);
    make_folder("devices")?;
    for name in names.parse::<Hostlist>().iter().flat_map(|names| names.iter()) {
        _ = symlink("/dev/null", path("devices").join(name.as_str()));
    }
    Ok(format!("{RUN}/devices/{names}"))
}

/// Each row is one line of its file, in order. Returns the first node.
pub fn write_all(install: &Install, part: Part, written: &AsWritten) -> Outcome<Name> {
    let settings = format!(
        "{}{}{}PluginDir={}\nSlurmdPort=6818\nAccountingStorageHost=127.0.0.1\nAccountingStoragePort={ACCOUNTING_PORT}\n",
        plumbing(),
        install.dialect.plumbing,
        install.settings(),
        install.plugins().display(),
    );
    let own = settings.lines().filter_map(|line| line.split_once('='));
    // The controller shows the release's own defaults.
    let own = own.filter(|(key, _)| part == Part::Node || stand_in(key).is_some());
    let mut writer =
        Writer { install, part, own: own.map(|(key, value)| (key.into(), value.into())).collect() };
    let mut texts = BTreeMap::from(["gres.conf", "cgroup.conf"].map(|name| (name, String::new())));
    for row in &written.rows {
        *texts.entry(&row.file).or_default() += &writer.line(row)?;
    }
    texts
        .entry(SLURM_CONF)
        .or_default()
        .extend(writer.own.iter().map(|(key, value)| format!("{key}={value}\n")));
    install.dialect.files.iter().for_each(|(name, text)| *texts.entry(name).or_default() += text);
    texts.iter().try_for_each(|(name, text)| write(name, text))?;
    write("job_submit.lua", IDLE_SCRIPT)?;
    let node =
        written.rows.iter().filter_map(nodes_of).find_map(|nodes| nodes.first().copied()).unwrap_or_default();
    make_folder(&format!("spool/{node}")).map(|()| node)
}
