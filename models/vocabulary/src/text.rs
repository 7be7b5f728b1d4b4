//! Keeps text from users and targets from acting on a terminal.

/// Spells out control codes, line breaks, marks that reorder text and what XML cannot hold, as `\u{1b}` or `\n`.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
        {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// One word of a shell command. `shlex` would also quote `--profile=core` and `a,b`, which need none.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:=+,@".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    shlex::Quoter::new().allow_nul(true).quote(text).expect("only a NUL can be refused").into()
}

#[cfg(test)]
mod tests {
    use super::shell_word;

    #[test]
    fn a_word_is_quoted_only_if_a_shell_would_read_it_otherwise() {
        for plain in ["reference:completing-slip", "--profile=core", "upgrade:/opt/a,/opt/b"] {
            assert_eq!(shell_word(plain), plain);
        }
        assert_eq!(shell_word("exec:python3 fifo.py"), "'exec:python3 fifo.py'");
        for odd in ["", "it's $(x)", "a\nb", "n[1-2]", "~", "!\\\"^"] {
            assert_ne!(shell_word(odd), odd);
            assert_eq!(shlex::split(&shell_word(odd)), Some(vec![odd.into()]));
        }
    }
}
