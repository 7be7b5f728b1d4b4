//! Reads workload traces: the Standard Workload Format, and the output of sacct.

mod details;
pub(crate) mod lines;
mod rows;
pub(crate) mod sacct;
pub mod site;
mod swf;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use schedcheck_models::{InputError, Name, Seconds};
use schedcheck_reports::{Oddities, Oddity};

pub use self::details::{Details, Memory};
use self::lines::{Flaw, Lines, flaw};
pub use self::lines::{MAX_LINE_BYTES, MAX_LINES};
use self::sacct::{Sacct, Wanted};
use self::swf::Swf;

/// How far down the first row, or sacct's header, may be. Comments and blank lines do not count.
pub(crate) const MAX_TITLES: u64 = 100;

/// The jobs of a trace that can be played, in the order of submission.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Trace {
    /// The size of the machine, if the file gives it.
    pub processors: Option<u32>,
    pub jobs: Vec<TraceJob>,
    /// Empty unless the trace was read [with them](Trace::load_with_details).
    pub details: Vec<Details>,
    pub oddities: Oddities,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TraceJob {
    /// `j` and the job's [id](TraceJob::id).
    pub name: Name,
    /// When it could first have started, in the trace's own seconds. Those of a date count from 1970.
    pub submit: Seconds,
    /// At least a second, and at most the limit.
    pub runtime: Seconds,
    pub limit: Seconds,
    pub processors: u32,
    /// Its place in the trace's `details`.
    pub kind: u32,
    /// The seconds from `submit` to its recorded start. It is one of the details.
    pub recorded_wait: Option<u32>,
}

impl TraceJob {
    pub fn id(&self) -> &'static str {
        &self.name.as_str()[1..]
    }

    /// Sorts 9 before 10, and an array's tasks beside it.
    pub fn by_id(&self) -> (u64, usize, &'static str) {
        let id = self.id();
        let digits = id.bytes().take_while(u8::is_ascii_digit).count();
        (id[..digits].parse().unwrap_or(u64::MAX), id.len(), id)
    }
}

enum Format {
    /// Until its first row, a file counts as one in the Standard Workload Format.
    Swf(Box<Swf>),
    Sacct(Box<Sacct>),
}

impl Trace {
    pub fn load(file: &Path) -> Result<Trace, InputError> {
        Trace::read(file, File::open(file).map_err(|error| InputError::new(file, error))?)
    }

    /// Also reads who owned each job, what it was given and how long it waited, where sacct's output says so.
    pub fn load_with_details(file: &Path) -> Result<Trace, InputError> {
        Trace::read_as(file, File::open(file).map_err(|error| InputError::new(file, error))?, true)
    }

    /// Reads either format, gzipped or not, a line at a time. `file` is only the name in errors.
    pub fn read(file: &Path, bytes: impl Read) -> Result<Trace, InputError> {
        Trace::read_as(file, bytes, false)
    }

    fn read_as(file: &Path, bytes: impl Read, has_details: bool) -> Result<Trace, InputError> {
        let in_line = |Flaw(cause, number, line)| InputError::in_line(file, number, &line, cause);
        let mut lines = Lines::new(bytes).map_err(|error| InputError::new(file, error))?;
        let (mut format, mut titles) = (Format::Swf(Box::default()), 0);
        while titles <= MAX_TITLES
            && let Some((number, line)) = lines.next().map_err(|error| InputError::new(file, error))?
        {
            titles += u64::from(!format.take(number, line, has_details).map_err(in_line)?);
        }
        let finished = match format {
            Format::Swf(swf) => swf.finish().unwrap_or(Err(NO_TRACE.into())),
            Format::Sacct(mut sacct) => sacct.end().map(|()| sacct.finish()).map_err(in_line)?,
        };
        let mut trace = finished.map_err(|cause| InputError::new(file, cause))?;
        trace.oddities.add(Oddity::Title, titles);
        if has_details && trace.details.is_empty() {
            trace.details.push(Details::default());
        }
        Ok(trace)
    }

    /// Leaves out the jobs that are larger than the machine.
    pub fn fit(&mut self, processors: u32) {
        let before = self.jobs.len();
        self.jobs.retain(|job| job.processors <= processors);
        self.oddities.add(Oddity::TooLarge, (before - self.jobs.len()) as u64);
    }
}

const NO_TRACE: &str = "this is no trace: it has neither rows of the Standard Workload Format, with numbers \
    between spaces, nor the header of sacct's output. Unpack an archive first, unless it is one gzipped file";

impl Format {
    /// Returns false for a title above the rows.
    fn take(&mut self, number: usize, line: &[u8], has_details: bool) -> Result<bool, Flaw> {
        match self {
            Format::Sacct(sacct) => sacct.take(number, line).map(|()| true),
            Format::Swf(swf) => {
                let text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
                if swf.take(&text).map_err(flaw(number, line))? {
                    return Ok(true);
                }
                let wanted = if has_details { Wanted::Details } else { Wanted::Jobs };
                let Some(sacct) = Sacct::with_header(line, wanted).map_err(flaw(number, line))? else {
                    return Ok(false);
                };
                *self = Format::Sacct(Box::new(sacct));
                Ok(true)
            }
        }
    }
}
