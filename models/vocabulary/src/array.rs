//! The tasks of a job array.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use super::Name;
use super::spelling::{ParseError, spelled};

/// Spelled `0-9`; `1-9:2` for every second task; `0-9%2` or `1-9:2%2` to run at most two tasks at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Array {
    pub first: u32,
    /// No task is beyond this, which is itself one only if a step reaches it.
    pub last: u32,
    pub step: NonZeroU32,
    pub throttle: Option<u32>,
}

impl Array {
    pub const MAX_TASKS: u32 = 100_000;

    /// Every task from `first` to `last`, with no throttle.
    pub fn of(first: u32, last: u32) -> Array {
        Array { first, last, step: NonZeroU32::MIN, throttle: None }
    }

    pub fn tasks(self) -> impl Iterator<Item = u32> {
        (self.first..=self.last).step_by(self.step.get() as usize)
    }

    pub fn count(self) -> u64 {
        self.last.checked_sub(self.first).map_or(0, |span| u64::from(span / self.step) + 1)
    }

    pub fn has(self, task: u32) -> bool {
        (self.first..=self.last).contains(&task) && (task - self.first) % self.step == 0
    }

    /// The array and the number in a task's name, such as `a_3`.
    pub fn task_of(name: Name) -> Option<(&'static str, u32)> {
        let (job, digits) = name.as_str().rsplit_once('_')?;
        Some((job, digits.parse().ok().filter(|task: &u32| task.to_string() == digits)?))
    }

    /// Why no job can have this array.
    pub fn flaw(self) -> Option<String> {
        match self.count() {
            0 => Some("the range runs backwards".into()),
            count if count > Array::MAX_TASKS.into() => {
                Some(format!("it has more than {} tasks", Array::MAX_TASKS))
            }
            _ => (self.throttle == Some(0)).then(|| "the throttle must be at least 1".into()),
        }
    }
}

impl FromStr for Array {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let refuse = |cause: &str| ParseError::new(text, "an array", cause);
        let number = |digits: &str| {
            digits.trim().parse::<u32>().map_err(|_| refuse("write it as 0-9, 1-9:2 or 0-9%2"))
        };
        let (range, throttle) =
            text.split_once('%').map_or((text, None), |(range, most)| (range, Some(most)));
        let (range, step) = range.split_once(':').unwrap_or((range, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let array = Array {
            first: number(first)?,
            last: number(last)?,
            step: NonZeroU32::new(number(step)?).ok_or_else(|| refuse("the step must be at least 1"))?,
            throttle: throttle.map(number).transpose()?,
        };
        array.flaw().map_or(Ok(array), |cause| Err(refuse(&cause)))
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.first, self.last)?;
        if self.step > NonZeroU32::MIN {
            write!(f, ":{}", self.step)?;
        }
        self.throttle.map_or(Ok(()), |most| write!(f, "%{most}"))
    }
}

spelled!(Array, "an array such as 0-9%2 or 1-9:2", deserialize_str);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Request;

    #[test]
    fn a_step_leaves_tasks_out() {
        let array: Array = "1-10:4%2".parse().unwrap();
        assert_eq!((array.to_string().as_str(), array.count()), ("1-10:4%2", 3));
        let request = Request { job: "a".into(), array: Some(array), ..Request::default() };
        assert_eq!(request.job_names(), ["a_1", "a_5", "a_9"].map(Name::new));
        let made = ["a_5", "a", "a_2", "a_05", "a_13", "b_5"].map(|name| request.makes(name.into()));
        assert_eq!(made, [true, false, false, false, false, false]);
    }

    #[test]
    fn the_limit_counts_tasks_and_not_their_numbers() {
        let is_read = |text: &str| text.parse::<Array>().is_ok();
        assert_eq!(
            ["0-199999:2", "0-200000:2", "1-9:0", "1-9:", "9-1:2"].map(is_read),
            [true, false, false, false, false]
        );
    }
}
