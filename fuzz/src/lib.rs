//! What each libFuzzer target checks. A broken property is a panic, for which libFuzzer saves the input.

mod cases;
mod files;
mod programs;
mod spellings;

use std::sync::LazyLock;

use libfuzzer_sys::Corpus;
use schedcheck_models::Hostlist;

pub use cases::{area, fault};
pub use files::{known, scenario, slurm_conf, trace};
pub use programs::{protocol, slurm_output};
pub use spellings::{hostlist, values};

/// A name is never freed, so lists of many would fill the memory.
const MOST_NAMES: u64 = 1_000;

/// A seed that its parser has come to refuse would leave the fuzzer with little but error paths.
static IS_SEED: LazyLock<bool> = LazyLock::new(|| std::env::var_os("SCHEDCHECK_SEEDS").is_some());

/// `check` returns why its parser refused the input, if it did.
pub fn parser(check: fn(&[u8]) -> Result<(), String>, bytes: &[u8]) -> Corpus {
    if spells_many_names(&String::from_utf8_lossy(bytes)) {
        return Corpus::Reject;
    }
    if let Err(cause) = check(bytes) {
        assert!(!cause.trim().is_empty(), "a refusal gives no cause");
        assert!(!*IS_SEED, "the seed is refused: {cause}");
    }
    Corpus::Keep
}

fn spells_many_names(text: &str) -> bool {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.,[]".contains(c));
    words.filter(|word| word.contains('[')).any(|word| {
        let read = Hostlist::within_total(MOST_NAMES, || word.parse::<Hostlist>());
        read.is_err_and(|error| error.0.contains("spells more than"))
    })
}

/// One input can stand for several files, with form feeds between them. Those that it lacks are empty.
fn parts<const N: usize>(text: &str) -> [&str; N] {
    let mut parts = text.splitn(N, '\x0c');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// Absent if the text has line ends of that kind already.
fn with_crlf(text: &str) -> Option<String> {
    (!text.contains('\r')).then(|| text.replace('\n', "\r\n"))
}
