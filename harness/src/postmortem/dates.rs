//! A postmortem's times count from 1970, on the site's own clock.

use schedcheck_models::Seconds;

/// How far apart two files may date one thing.
pub(super) const SLACK: Seconds = Seconds(120);
/// No length of time in a finding is this long, and no date this early.
const FIRST_DATE: Seconds = Seconds::days(10_000);

/// The judge spells a time as the length since time zero. This puts dates in the place of those.
pub(crate) fn dated(text: &str) -> String {
    let word = |part: &str| {
        let word = part.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let time = word
            .parse()
            .ok()
            .filter(|_| word.contains('d'))
            .filter(|time| (FIRST_DATE..Seconds::MAX).contains(time));
        time.map_or(part.into(), |time| time.date() + &part[word.len()..])
    };
    text.split_inclusive(' ').map(word).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_time_becomes_a_date() {
        assert_eq!(
            super::dated("j7 ran 3d2h, from 18262d1h2s to 18263d: 1577836800"),
            "j7 ran 3d2h, from 2020-01-01 01:00:02 to 2020-01-02 00:00:00: 1577836800"
        );
    }
}
