//! The keys of accounts, users and QOS in sacctmgr's output, and their values.

use std::collections::BTreeMap;

use schedcheck_models::Seconds;

/// What Slurm stores for `Fairshare=parent`.
pub const SHARES_OF_PARENT: u64 = 0x7fff_ffff;
/// From here up, a count stands for no value.
const NO_COUNT: u64 = u32::MAX as u64 - 1;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// A length of time is in seconds.
    Count(u64),
    Factor(f64),
    /// In lower case, as the database keeps them.
    Names(Vec<String>),
    /// Memory is in mebibytes.
    Tres(Vec<(String, u64)>),
}

/// By the first spelling of each key in [`KEYS`].
pub type Values = BTreeMap<&'static str, Value>;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Count,
    Factor,
    /// A bare number is so many of these seconds.
    Time(u64),
    Names,
    Tres,
    /// Neither kept nor noted: it has no bearing on a schedule.
    Remark,
}

/// Each key with its other spellings: those of a dump, of a table's header and of the manual.
const KEYS: [(Form, &str); 7] = [
    (
        Form::Count,
        "Fairshare,Share,Shares Priority GrpJobs GrpJobsAccrue GrpSubmitJobs,GrpSubmit MaxJobs MaxJobsAccrue
        MaxSubmitJobs,MaxSubmit MaxJobsPerUser,MaxJobsPU MaxJobsPerAccount,MaxJobsPA
        MaxJobsAccruePerUser,MaxJobsAccruePU MaxJobsAccruePerAccount,MaxJobsAccruePA
        MaxSubmitJobsPerUser,MaxSubmitJobsPU,MaxSubmitPU MaxSubmitJobsPerAccount,MaxSubmitJobsPA,MaxSubmitPA
        MinPrioThreshold,MinPrioThresh,MinPrioThres",
    ),
    (Form::Factor, "UsageFactor UsageThreshold,UsageThres LimitFactor"),
    (Form::Time(60), "GrpWall MaxWall,MaxWallDurationPerJob"),
    (Form::Time(1), "GraceTime PreemptExemptTime"),
    (Form::Names, "DefaultAccount DefaultQOS QOS,QosLevel Flags Preempt PreemptMode Partition"),
    (
        Form::Tres,
        "GrpTRES GrpTRESMins GrpTRESRunMins MaxTRESPerJob,MaxTRES MaxTRESPerNode MaxTRESMinsPerJob,MaxTRESMins
        MaxTRESRunMins MaxTRESPerUser,MaxTRESPU MaxTRESPerAccount,MaxTRESPA MinTRESPerJob,MinTRES
        MaxTRESRunMinsPerUser,MaxTRESRunMinsPU MaxTRESRunMinsPerAccount,MaxTRESRunMinsPA",
    ),
    (
        Form::Remark,
        "AdminLevel Classification Comment Coordinator DefaultWCKey Description,Descr ID Organization WCKeys",
    ),
];

/// The usual spelling and the form of a key in any letter case.
pub fn key(word: &str) -> Option<(&'static str, Form)> {
    let mut all = KEYS.iter().flat_map(|(form, keys)| keys.split_whitespace().map(move |key| (key, *form)));
    let (spellings, form) = all.find(|(key, _)| key.split(',').any(|own| own.eq_ignore_ascii_case(word)))?;
    Some((spellings.split(',').next()?, form))
}

/// Reads a list such as `cpu=4,mem=1.50G,gres/gpu=1`, with memory in mebibytes. None: it is no such list.
pub fn tres_list(text: &str) -> Option<Vec<(String, u64)>> {
    let term = |term: &str| {
        let (name, amount) = term.split_once('=')?;
        let (name, amount) = (name.trim().to_ascii_lowercase(), amount.trim().to_ascii_lowercase());
        let number = amount.trim_end_matches(['k', 'm', 'g', 't', 'p']);
        let power = match (&amount[number.len()..], name == "mem") {
            ("", _) => 0,
            (unit, is_memory) if unit.len() == 1 => {
                "kmgtp".find(unit)? as i32 + if is_memory { -1 } else { 1 }
            }
            _ => return None,
        };
        let number = number.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0)?;
        Some((name, (number * 1024_f64.powi(power)).round() as u64))
    };
    let is_set = |term: &&str| !term.trim().is_empty() && !term.trim_end().ends_with("=-1");
    text.split(',').filter(is_set).map(term).collect()
}

/// None: the text sets nothing. An error says what the key takes, and does not quote the text.
pub fn value(form: Form, text: &str) -> Result<Option<Value>, &'static str> {
    let text = text.trim();
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if form != Form::Names && is_any(&["", "-1", "none", "unlimited", "infinite"]) {
        return Ok(None);
    }
    Ok(match form {
        Form::Remark => None,
        Form::Count if is_any(&["parent"]) => Some(Value::Count(SHARES_OF_PARENT)),
        Form::Count => {
            let count: u64 =
                text.strip_suffix(".0").unwrap_or(text).parse().map_err(|_| "must be a whole number")?;
            (count < NO_COUNT).then_some(Value::Count(count))
        }
        Form::Factor => {
            let factor = text.replace(',', ".").parse::<f64>().ok().filter(|factor| *factor >= 0.0);
            let factor = factor.ok_or("must be a number such as 1.5")?;
            (factor < NO_COUNT as f64).then_some(Value::Factor(factor))
        }
        Form::Time(unit) => match text.parse::<u64>() {
            Ok(count) => (count < NO_COUNT).then(|| Value::Count(count * unit)),
            // Slurm prints no such time. A spreadsheet makes it of hours and minutes.
            Err(_) if text.matches(':').count() == 1 && !text.contains('-') => {
                return Err("could be hours and minutes, or minutes and seconds; write it as 01:30:00");
            }
            Err(_) => {
                let time = text.parse::<Seconds>().map_err(|_| "must be a time such as 90 or 2-00:00:00")?;
                Some(Value::Count(time.0))
            }
        },
        Form::Names => {
            let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
            Some(Vec::from_iter(names.map(str::to_lowercase))).filter(|all| !all.is_empty()).map(Value::Names)
        }
        Form::Tres => Some(Value::Tres(tres_list(text).ok_or("must be a list such as cpu=64,mem=100G")?)),
    })
}

pub fn names<'a>(values: &'a Values, key: &str) -> &'a [String] {
    if let Some(Value::Names(names)) = values.get(key) { names } else { &[] }
}
