//! What an option brings of a site into every cluster: its script, its buffer tool, and its policy as it is written.

use std::fs;
use std::rc::Rc;
use std::time::Duration;

use schedcheck_models::{Action, BufferPlugin, Name, TargetError};

use super::Live;
use crate::datawarp::Code;
use crate::filter::{Record, Script};
use crate::install::Install;
use crate::names::Names;
use crate::overrides::PACE;
use crate::site::{AsWritten, is_policy};
use crate::{Outcome, Releases};

/// Beside the intervals, what must be as in any private cluster for a pass to follow every step.
const PACING: [&str; 5] = ["sched_min_interval", "defer", "defer_batch", "max_rpc_cnt", "bf_max_time"];

const BUFFER_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct SiteFiles {
    pub script: Option<Script>,
    pub own: Option<AsWritten>,
    pub buffer_code: Option<Rc<Code>>,
    pub has_lua_buffers: bool,
    pub logging: crate::logging::Logging,
}

impl SiteFiles {
    /// Must come before the sandbox, which may hide the files.
    pub fn read(options: &Releases) -> Result<SiteFiles, String> {
        let script = options.job_submit.as_deref().map(|file| {
            Script::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))
        });
        let own = options.own_settings.as_deref().map(|file| Ok(serde_json::from_slice(&fs::read(file)?)?));
        let own =
            own.transpose().map_err(|error: std::io::Error| format!("cannot read the settings: {error}"))?;
        let patience = options.buffer_patience.map_or(BUFFER_PATIENCE, |time| Duration::from_secs(time.0));
        let tools =
            [(BufferPlugin::DataWarp, &options.buffer_tool), (BufferPlugin::Lua, &options.buffer_lua)];
        let code = tools.into_iter().find_map(|(plugin, file)| {
            let file = file.as_deref()?;
            Some(Code::read(plugin, file, patience).map_err(|error| format!("{}: {error}", file.display())))
        });
        Ok(SiteFiles {
            script: script.transpose()?,
            own,
            buffer_code: code.transpose()?.map(Rc::new),
            has_lua_buffers: options.lua_stand_in || options.buffer_lua.is_some(),
            logging: options.logging.clone(),
        })
    }

    pub fn has_foreign_code(&self) -> bool {
        self.script.is_some() || self.buffer_code.is_some()
    }

    pub fn buffer_plugin(&self) -> BufferPlugin {
        if self.has_lua_buffers { BufferPlugin::Lua } else { BufferPlugin::DataWarp }
    }

    pub fn has_any(&self) -> bool {
        self.script.is_some() || self.own.is_some()
    }

    pub fn check_plugins(&self, install: &Install) -> Outcome {
        let plugins = [("job_submit/lua", self.script.is_some()), ("burst_buffer/lua", self.has_lua_buffers)];
        let is_missing = |name: &&str| !install.has_plugin(&format!("{}.so", name.replace('/', "_")));
        if let Some(name) = schedcheck_models::those(plugins).find(is_missing) {
            let cure = "Build it with Lua's headers";
            return Err(TargetError::Unavailable(format!(
                "this Slurm {} has no {name}. {cure}",
                install.version
            )));
        }
        match self.buffer_code.is_some() && !self.has_lua_buffers {
            true => install.buffer_plugin().map(drop).map_err(TargetError::Unavailable),
            false => Ok(()),
        }
    }

    pub(super) fn applied_to(&self, slurm_conf: &str, names: &Names) -> String {
        let mut lines: Vec<String> = slurm_conf.lines().map(String::from).collect();
        if let Some(own) = &self.own {
            replace_policy(&mut lines, own, names);
        }
        if self.has_lua_buffers && !take_list(&mut lines, "BurstBufferType").is_empty() {
            lines.push("BurstBufferType=burst_buffer/lua".into());
        }
        if self.has_any() {
            let mut plugins = take_list(&mut lines, "JobSubmitPlugins");
            let place = plugins.iter().position(|plugin| plugin.ends_with("lua"));
            match (place, self.script.is_some()) {
                (Some(place), false) => drop(plugins.remove(place)),
                (None, true) => plugins.push("lua".into()),
                _ => {}
            }
            lines.extend((!plugins.is_empty()).then(|| format!("JobSubmitPlugins={}", plugins.join(","))));
        }
        lines.join("\n") + "\n"
    }

    /// Under its own policy, a job gets the site's defaults and not the vocabulary's.
    pub(super) fn leave_defaults(&self, action: &Action, words: &mut Vec<String>) {
        let (Some(_), Action::Submit(request)) = (&self.own, action) else { return };
        let unasked = [
            ("--time=", request.limit.is_none()),
            ("--mem=", request.memory.is_none()),
            ("--cpus-per-task=", request.cpus.is_none() && request.cpus_per_task.is_none()),
        ];
        words.retain(|word| {
            !unasked.iter().any(|&(option, is_unasked)| is_unasked && word.starts_with(option))
        });
    }
}

/// Removes a key's lines, and returns the items of the last.
fn take_list(lines: &mut Vec<String>, key: &str) -> Vec<String> {
    let last = lines.extract_if(.., |line| line.split('=').next() == Some(key)).last().unwrap_or_default();
    let value = last.split_once('=').unwrap_or_default().1.trim_matches('"');
    value.split(',').filter(|item| !item.is_empty()).map(String::from).collect()
}

fn replace_policy(lines: &mut Vec<String>, own: &AsWritten, names: &Names) {
    let is_pace = |option: &String| {
        let name = option.split('=').next().unwrap_or_default().to_ascii_lowercase();
        PACING.contains(&&*name) || PACE.iter().any(|(paced, ..)| *paced == name)
    };
    let pace = take_list(lines, "SchedulerParameters").into_iter().filter(is_pace);
    let tracked = take_list(lines, "AccountingStorageTRES");
    lines.retain(|line| !is_policy(line));
    for line in lines.iter_mut().filter(|line| line.starts_with("PartitionName=")) {
        let name_and_nodes: Vec<&str> = line.split(' ').take(2).collect();
        let name: Name = names.original(name_and_nodes[0].trim_start_matches("PartitionName="));
        let rules = own.rules_of(name).into_iter().map(|rule| format!(" {}=\"{}\"", rule.key, rule.value));
        *line = name_and_nodes.join(" ") + &rules.collect::<String>();
    }
    lines.extend(own.policy().map(|pair| format!("{}=\"{}\"", pair.key, pair.value)));
    let options = take_list(lines, "SchedulerParameters").into_iter().filter(|option| !is_pace(option));
    lines.push(format!("SchedulerParameters=\"{}\"", Vec::from_iter(options.chain(pace)).join(",")));
    let mut all = take_list(lines, "AccountingStorageTRES");
    all.extend(Vec::from_iter(
        tracked.into_iter().filter(|ours| !all.iter().any(|it| it.eq_ignore_ascii_case(ours))),
    ));
    lines.extend((!all.is_empty()).then(|| format!("AccountingStorageTRES={}", all.join(","))));
}

impl Live {
    pub(super) fn install_script(&self) -> Outcome {
        self.site.script.iter().try_for_each(Script::install)
    }

    /// Notes what the script has made of this action, or has done by itself.
    pub(super) fn ask_script(&mut self, action: Option<&Action>) -> Outcome {
        let Some(record) = self.site.script.as_ref().map(|_| Record::take()) else { return Ok(()) };
        let job = action
            .and_then(|own| if let Action::Submit(request) = own { Some(request.job) } else { own.job() });
        self.filtered.extend(record.filtered(job));
        record.failure().map_or(Ok(()), Err)
    }

    /// A controller that its script has stopped is no finding.
    pub(super) fn failure_of_script(&self) -> Option<TargetError> {
        self.site.script.as_ref().and_then(|_| Record::take().failure())
    }
}
