//! What the value of an option may be made of. No form admits a space, a quote or a path.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Form {
    Flag,
    Choice,
    Choices,
    Number,
    /// Letters and digits, with these signs.
    Text {
        signs: &'static str,
        example: &'static str,
    },
    Tres,
}

const TERMS: &str = "_,:=.+-@*&|[]";

const FORMS: [(&str, Form); 10] = [
    ("flag", Form::Flag),
    ("choice", Form::Choice),
    ("choices", Form::Choices),
    ("number", Form::Number),
    ("time", Form::Text { signs: ":-", example: "a time such as 90, 12:00:00 or 7-0" }),
    ("size", Form::Text { signs: "", example: "a size such as 100M" }),
    ("word", Form::Text { signs: "_,:=.-", example: "letters, digits and any of _,:=.-" }),
    ("names", Form::Text { signs: "_,-", example: "names with commas between" }),
    ("terms", Form::Text { signs: TERMS, example: "letters, digits and any of _,:=.+-@*&|[]" }),
    ("tres", Form::Tres),
];

fn is_made_of(text: &str, signs: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

impl Form {
    pub fn named(word: &str) -> Option<Form> {
        FORMS.iter().find(|(name, _)| *name == word).map(|(_, form)| *form)
    }

    /// `value` is absent for a bare key, and `listed` are the row's own. An error says what to write.
    pub fn check(self, value: Option<&str>, listed: &[String]) -> Result<(), String> {
        let is_listed = |word: &str| listed.iter().any(|own| own.eq_ignore_ascii_case(word));
        let words = || Vec::from_iter(listed.iter().filter(|own| !own.is_empty()).cloned()).join(", ");
        let text = value.unwrap_or_default();
        let is_tres = |term: &str| {
            let plain = ["gres/", "license/"].iter().find_map(|kind| term.strip_prefix(kind));
            is_made_of(plain.unwrap_or(term), TERMS)
        };
        let is_number =
            text.parse::<f64>().is_ok() && text.chars().all(|c| c.is_ascii_digit() || ".-".contains(c));
        let (fits, wanted) = match self {
            Form::Flag => (value.is_none(), "no value".into()),
            Form::Choice => (!text.is_empty() && is_listed(text), format!("one of {}", words())),
            Form::Choices => (text.split(',').all(is_listed), format!("some of {}", words())),
            Form::Number => (is_number || (!text.is_empty() && is_listed(text)), "a number".into()),
            Form::Text { signs, example } => (is_made_of(text, signs), example.into()),
            Form::Tres => (text.split(',').all(is_tres), "counts such as cpu=2,gres/gpu=1".into()),
        };
        if fits || (value.is_none() && is_listed("")) { Ok(()) } else { Err(wanted) }
    }
}
