//! `merge`: joins the reports and the findings of a campaign's shards.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use schedcheck_reports::{CampaignPart, ExcuseCount, Finding, Report, triage};

use super::demands::{Demands, shortfalls};
use super::examine::SavedFinding;
use super::groups::Groups;
use super::totals::{excuses_of, status_from};
use crate::out::{self, OutDir, REPORT};
use schedcheck_judge::severity;
use schedcheck_models::{InputError, Severity};

const MOST_NAMED: usize = 20;
/// Starts the one problem that a later merge may mend.
const MISSING: &str = "missing shards: ";

struct ShardReport {
    folder: PathBuf,
    campaign: CampaignPart,
    report: Report,
}

/// Reports of one campaign, of which no two cover the same shard.
pub struct Shards {
    first: ShardReport,
    rest: Vec<ShardReport>,
    /// Folders whose run did not end.
    unfinished: Vec<String>,
    fail_on: Option<Severity>,
}

impl ShardReport {
    fn read(folder: &Path) -> Result<ShardReport, InputError> {
        let file = folder.join(REPORT);
        let report: Report = out::read_json(&file, "a report")?;
        let is_sound = |part: &CampaignPart| {
            !part.shards.is_empty() && part.shards.iter().all(|shard| (1..=part.shard_count).contains(shard))
        };
        let campaign =
            report.campaign.clone().filter(|part| report.schema == Report::SCHEMA && is_sound(part));
        let campaign = campaign.ok_or_else(|| InputError::new(&file, "this is no report of `fuzz`"))?;
        Ok(ShardReport { folder: folder.into(), campaign, report })
    }

    /// A target that could not start has declared nothing.
    fn has_started(&self) -> bool {
        !self.report.target.features.is_empty() || self.report.steps > 0
    }

    /// What decides which cases are played, and how they are judged.
    fn terms(&self) -> [(&'static str, String); 8] {
        let CampaignPart { schedcheck, options, known, against, focus, cases, shard_count, .. } =
            self.campaign.clone();
        let given = |option: Option<String>| option.unwrap_or_else(|| "not given".into());
        [
            ("--seed", given(self.report.seed.map(|seed| seed.to_string()))),
            ("number of shards", shard_count.to_string()),
            ("--cases", given(cases)),
            ("--focus", given(focus)),
            ("--against", given(against)),
            ("command line", options),
            ("checksum of known entries", known),
            ("release of schedcheck", schedcheck),
        ]
    }

    fn difference(&self, other: &ShardReport) -> Option<String> {
        let target =
            |part: &ShardReport| format!("{} {}", part.report.target.name, part.report.target.version);
        let (own, others) = (self.terms(), other.terms());
        // A shard that could not start has not learnt what `--against` is.
        let differs = |(own, others): &(&(&str, String), _)| {
            own != others && (own.0 != "--against" || self.report.steps > 0)
        };
        if let Some(((what, own), (_, others))) = own.iter().zip(&others).find(differs) {
            Some(format!("its {what} is `{own}`, not `{others}`"))
        } else if self.report.site != other.report.site {
            Some("its --site or --site-nodes gives another cluster".into())
        } else if !self.has_started() || self.report.target == other.report.target {
            None
        } else if target(self) == target(other) {
            Some("its target declares other features".into())
        } else {
            Some(format!("its target is {}, not {}", target(self), target(other)))
        }
    }
}

fn unfinished(folder: &Path) -> Result<String, InputError> {
    let saved = match out::new_findings(folder)?.len() {
        0 => String::new(),
        count => {
            format!("; `run --rerun --out` with this folder plays the new findings that it saved ({count})")
        }
    };
    Ok(format!("{} has no {REPORT}, so its run did not end{saved}", folder.display()))
}

/// Adds up all but the findings.
fn add(sum: &mut Report, part: Report) {
    sum.cases = sum.cases.saturating_add(part.cases);
    sum.steps = sum.steps.saturating_add(part.steps);
    sum.refused = sum.refused.saturating_add(part.refused);
    sum.unsaved = sum.unsaved.saturating_add(part.unsaved);
    sum.unsupported_cases = sum.unsupported_cases.saturating_add(part.unsupported_cases);
    sum.seconds = sum.seconds.max(part.seconds);
    sum.date = sum.date.take().max(part.date);
    sum.interrupted |= part.interrupted;
    sum.script_reached.extend(part.script_reached);
    sum.problems.extend(part.problems);
    let reasons: BTreeSet<String> =
        sum.unsupported_reasons.drain(..).chain(part.unsupported_reasons).collect();
    sum.unsupported_reasons = reasons.into_iter().take(MOST_NAMED).collect();
    sum.slow_cases.extend(part.slow_cases);
    for result in part.earlier {
        match sum.earlier.iter_mut().find(|own| own.folder == result.folder) {
            Some(own) if result.state < own.state => *own = result,
            Some(_) => {}
            None => sum.earlier.push(result),
        }
    }
    for result in part.invariants {
        let Some(own) = sum.invariants.iter_mut().find(|own| own.id == result.id) else {
            sum.invariants.push(result);
            continue;
        };
        own.applied = own.applied.saturating_add(result.applied);
        own.violated = own.violated.saturating_add(result.violated);
        own.excused = own.excused.saturating_add(result.excused);
        own.excuses = ExcuseCount::sum(own.excuses.drain(..).chain(result.excuses));
        own.status = own.status.min(result.status);
    }
    for (own, entry) in sum.known_entries.iter_mut().zip(part.known_entries) {
        if entry.state < own.state {
            *own = entry;
        }
    }
}

/// Groups findings as one campaign would. Each `scenario` is a path from the working folder.
fn grouped(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.case);
    let (mut groups, mut entries) = (Groups::default(), BTreeMap::new());
    for finding in findings {
        if finding.known {
            let violation = &finding.violation;
            let key =
                (violation.invariant.clone(), violation.signature.symptom.clone(), finding.reason.clone());
            let next = entries.len();
            groups.count_known(*entries.entry(key).or_insert(next), finding.occurrences, || finding);
        } else {
            groups.settle(SavedFinding { finding, slot: None });
        }
    }
    groups.into_findings()
}

/// The folder that a report names for a finding, unless that leads out of `findings`.
fn folder_of(finding: &Finding, root: &Path) -> Option<String> {
    let (number, _) = finding.scenario.as_ref()?.strip_prefix("findings/")?.split_once('/')?;
    Some(root.join("findings").join(number.parse::<u32>().ok()?.to_string()).to_str()?.into())
}

impl Shards {
    /// Refuses a shard of another campaign, and one that is given twice.
    pub fn read(folders: &[PathBuf]) -> Result<Shards, InputError> {
        let (mut parts, mut unfinished) = (Vec::new(), Vec::new());
        for folder in folders {
            if !folder.is_dir() {
                return Err(InputError::new(folder, "there is no such folder; name the --out of each shard"));
            } else if folder.join(REPORT).exists() {
                parts.push(ShardReport::read(folder)?);
            } else {
                unfinished.push(self::unfinished(folder)?);
            }
        }
        parts.sort_by_key(|part| {
            (!part.has_started(), part.campaign.against.is_none(), part.campaign.shards[0])
        });
        let mut owners = BTreeMap::new();
        for part in &parts {
            if let Some(difference) = part.difference(&parts[0]) {
                let cause =
                    format!("this is of another campaign than {}: {difference}", parts[0].folder.display());
                return Err(InputError::new(&part.folder, cause));
            }
            for shard in &part.campaign.shards {
                if let Some(owner) = owners.insert(shard, &part.folder) {
                    let shard = format!("{shard}/{}", part.campaign.shard_count);
                    let cause = format!("shard {shard} is in {} too; give only one of them", owner.display());
                    return Err(InputError::new(&part.folder, cause));
                }
            }
        }
        let mut parts = parts.into_iter();
        let none = || {
            InputError::new(Path::new("merge"), format!("no shard has a report: {}", unfinished.join("; ")))
        };
        Ok(Shards { first: parts.next().ok_or_else(none)?, rest: parts.collect(), unfinished, fail_on: None })
    }

    /// As [`Setup::fail_on`](super::Setup::fail_on). The shards' own does not carry over.
    pub fn failing_on(self, fail_on: Option<Severity>) -> Shards {
        Shards { fail_on, ..self }
    }

    /// The options of the shards' replay commands.
    pub fn options(&self) -> &str {
        &self.first.campaign.options
    }

    /// Copies the findings that stay into `out`. A missing shard is a problem, so the verdict is no pass.
    pub fn merge(self, out: &OutDir) -> Report {
        let mut campaign = CampaignPart { shards: Vec::new(), ..self.first.campaign.clone() };
        let (mut findings, mut demands) = (Vec::new(), Demands::default());
        let mut take = |ShardReport { folder, campaign: part, mut report }| {
            // Only the whole campaign need meet the demands.
            let own = shortfalls(&report.demands, &report.findings);
            report.problems.retain(|text| !own.contains(text));
            demands.merge(&report.demands);
            let cases = part.cases.and_then(|cases| cases.parse::<u64>().ok());
            let had_cases =
                cases.is_none_or(|cases| part.shards.iter().any(|&shard| u64::from(shard) <= cases));
            if had_cases && report.problems.is_empty() && !Report::checked_something(&report) {
                report.problems.push("nothing was checked".into());
            }
            let is_tolerated = |finding: &Finding| {
                !finding.known && !finding.inherited && Some(severity(&finding.violation)) < self.fail_on
            };
            if let Some(least) = self.fail_on.filter(|&least| report.fail_on < Some(least))
                && report.findings.iter().any(is_tolerated)
            {
                report.problems.push(format!(
                    "it ran without `--fail-on {least}`, so a lesser finding may hide a graver one; give the shards that option too"
                ));
            }
            campaign.shards.extend(part.shards);
            for finding in std::mem::take(&mut report.findings) {
                findings.push(Finding {
                    scenario: folder_of(&finding, &folder),
                    summary: String::new(),
                    group: 0,
                    tolerated: false,
                    replay: None,
                    reproducer: None,
                    ..finding
                });
            }
            report.problems.retain(|text| !text.starts_with(MISSING));
            report.problems.iter_mut().for_each(|text| *text = format!("{}: {text}", folder.display()));
            report
        };
        let mut sum = take(self.first);
        self.rest.into_iter().for_each(|part| add(&mut sum, take(part)));
        campaign.shards.sort_unstable();
        let gaps: Vec<String> = missing(&campaign).into_iter().chain(self.unfinished).collect();
        sum.problems.splice(..0, (!gaps.is_empty()).then(|| gaps.join("\n")));
        sum.findings = grouped(findings);
        sum.demands = demands.into_results();
        for finding in &mut sum.findings {
            let Some(folder) = finding.scenario.take().map(PathBuf::from) else { continue };
            let restored = out::restore(finding, &folder).map_err(|error| error.to_string());
            if let Err(error) =
                restored.and_then(|()| out.adopt(finding, &folder).map_err(|error| error.to_string()))
            {
                sum.problems.push(format!("{} could not be copied: {error}", folder.display()));
            }
        }
        triage(&mut sum.findings, self.fail_on);
        for result in &mut sum.invariants {
            result.status = status_from(&sum.findings, &result.id).unwrap_or(result.status);
        }
        sum.problems.extend(shortfalls(&sum.demands, &sum.findings));
        let excuses = excuses_of(&sum.invariants);
        Report { verdict: sum.judge(), fail_on: self.fail_on, campaign: Some(campaign), excuses, ..sum }
    }
}

fn missing(CampaignPart { shards, shard_count, .. }: &CampaignPart) -> Option<String> {
    let count = *shard_count as usize - shards.len();
    let absent = (1..=*shard_count).filter(|shard| shards.binary_search(shard).is_err());
    let mut named: Vec<String> =
        absent.take(MOST_NAMED).map(|shard| format!("{shard}/{shard_count}")).collect();
    named.extend((count > MOST_NAMED).then(|| format!("and {} more", count - MOST_NAMED)));
    (count > 0).then(|| format!("{MISSING}{}", named.join(", ")))
}
