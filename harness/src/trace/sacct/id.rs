//! The forms of sacct's JobID.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Id<'a> {
    /// `7`, the task `7_2`, or the component `7+1`.
    Job(&'a str),
    /// `7.batch`, or `7,1` where a spreadsheet took it for a number. With the job's id.
    Step(&'a str),
    /// `7_[1-10:2%3]`: tasks that have not started, and how many are listed.
    Waiting(u64),
    /// `12345678_10+`, too long for its column in the padded table. It may be a job's or a step's.
    Cut,
}

/// sacct shortens a long list, so what is not a range counts as none.
fn tasks_in(list: &str) -> u64 {
    let count = |range: &str| {
        let (range, step) = range.split_once(':').unwrap_or((range, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let [first, last, step] = [first, last, step].map(|number| number.parse::<u32>().ok());
        Some(u64::from(last?.checked_sub(first?)?.checked_div(step?)?) + 1)
    };
    list.split(['%', ']']).next().unwrap_or_default().split(',').filter_map(count).sum::<u64>().max(1)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_job(text: &str) -> bool {
    text.splitn(2, ['_', '+']).all(is_number)
}

impl<'a> Id<'a> {
    pub fn parse(text: &'a str) -> Result<Id<'a>, String> {
        if is_job(text) {
            return Ok(Id::Job(text));
        }
        match (text.split_once("_["), text.split_once(['.', ','])) {
            (Some((array, list)), _) if is_number(array) => Ok(Id::Waiting(tasks_in(list))),
            (_, Some((_, digits)))
                if digits.contains("E+") && digits.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                Err(format!("a spreadsheet has rounded the job id `{text}`; import that column as text"))
            }
            (_, Some((job, _))) if is_job(job) => Ok(Id::Step(job)),
            _ if text.strip_suffix('+').is_some_and(|kept| is_job(kept.trim_end_matches(['_', '+']))) => {
                Ok(Id::Cut)
            }
            _ => Err(format!("`{text}` is no job id")),
        }
    }

    pub fn is_step(self) -> bool {
        matches!(self, Id::Step(_))
    }
}
