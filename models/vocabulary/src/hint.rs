//! The right word that is nearest to a wrong one.

fn folded(word: &str) -> String {
    word.chars().filter(|c| !"-_ ".contains(*c)).take(100).flat_map(char::to_lowercase).collect()
}

/// One that differs only in letter case and separators, or by a slip in every third letter, or that begins or
/// ends with the other.
pub fn nearest<'a>(word: &str, known: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let word = folded(word);
    let distance = |right: &'a str| {
        let own = folded(right);
        let slips = strsim::damerau_levenshtein(&word, &own);
        let (short, long) = if own.len() < word.len() { (&own, &word) } else { (&word, &own) };
        let is_part = short.len() >= 4 && (long.starts_with(short) || long.ends_with(short));
        (slips <= long.len() / 3 || is_part).then_some((slips, right))
    };
    known.iter().map(AsRef::as_ref).filter_map(distance).min_by_key(|(slips, _)| *slips).map(|(_, own)| own)
}

/// Whether the one is surely meant by the other.
pub fn is_slip(word: &str, right: &str) -> bool {
    let (word, right) = (folded(word), folded(right));
    strsim::damerau_levenshtein(&word, &right) <= (right.len() / 4).min(2)
}

/// Asks about the nearest word, or else lists them all.
pub fn hint(word: &str, known: &[impl AsRef<str>]) -> String {
    match nearest(word, known) {
        Some(right) => format!("did you mean `{right}`?"),
        None => format!("use one of {}", Vec::from_iter(known.iter().map(AsRef::as_ref)).join(", ")),
    }
}
