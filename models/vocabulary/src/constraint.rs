//! Which features a job's nodes must have, spelled as for `sbatch --constraint`.

use std::fmt;
use std::str::FromStr;

use super::Name;
use super::spelling::{ParseError, spelled};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// `a&b` or `(a|b)&c`: each node has some feature of every group.
    All(Vec<Vec<Name>>),
    /// `a|b` or `(a&b)|c`: each node has every feature of some group.
    Any(Vec<Vec<Name>>),
    /// `[a|b]`: all the nodes have the same one.
    Same(Vec<Name>),
    /// `a*2` or `[a*2&b*1]`: at least so many of the nodes have each.
    Counted(Vec<(Name, u32)>),
}

impl Constraint {
    pub fn features(&self) -> Vec<Name> {
        match self {
            Constraint::All(groups) | Constraint::Any(groups) => groups.concat(),
            Constraint::Same(features) => features.clone(),
            Constraint::Counted(counts) => counts.iter().map(|&(feature, _)| feature).collect(),
        }
    }

    fn parse(text: &str) -> Result<Constraint, &'static str> {
        let bracketed = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        if text.contains('*') {
            let counted = |part: &str| {
                let (name, count) = part.split_once('*').ok_or("give each feature a count, or none")?;
                let count = count.trim().parse().ok().filter(|&count| count > 0);
                Ok((feature(name)?, count.ok_or("a count is a whole number from 1, and `&` joins counts")?))
            };
            let counts = bracketed.unwrap_or(text).split('&').map(counted);
            return counts.collect::<Result<_, _>>().map(Constraint::Counted);
        }
        if let Some(inside) = bracketed {
            return inside.split('|').map(feature).collect::<Result<_, _>>().map(Constraint::Same);
        }
        let groups = |outer: char, inner: char| -> Result<_, _> {
            let group =
                |part: &str| match part.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
                    Some(inside) => inside.split(inner).map(feature).collect(),
                    None => feature(part).map(|name| vec![name]),
                };
            text.split(outer).map(group).collect()
        };
        groups('&', '|').map(Constraint::All).or_else(|_| groups('|', '&').map(Constraint::Any))
    }
}

fn feature(text: &str) -> Result<Name, &'static str> {
    let is_plain = text.trim().chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    let name = text.trim().parse().ok().filter(|_| is_plain);
    name.ok_or("write a&b, a|b, (a|b)&c, (a&b)|c, [a|b] or [a*2&b*1], with parentheses where & meets |")
}

impl FromStr for Constraint {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Constraint::parse(&text.trim().replace(',', "&"))
            .map_err(|cause| ParseError::new(text, "a constraint", cause))
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let joined = |names: &[Name], by: &str| names.iter().map(Name::as_str).collect::<Vec<_>>().join(by);
        let grouped = |groups: &[Vec<Name>], outer: &str, inner: &str| {
            let group = |names: &Vec<Name>| match &names[..] {
                [only] => only.to_string(),
                _ => format!("({})", joined(names, inner)),
            };
            groups.iter().map(group).collect::<Vec<_>>().join(outer)
        };
        f.pad(&match self {
            Constraint::All(groups) => grouped(groups, "&", "|"),
            Constraint::Any(groups) => grouped(groups, "|", "&"),
            Constraint::Same(features) => format!("[{}]", joined(features, "|")),
            Constraint::Counted(counts) => {
                let parts: Vec<_> = counts.iter().map(|(name, count)| format!("{name}*{count}")).collect();
                if parts.len() == 1 { parts.concat() } else { format!("[{}]", parts.join("&")) }
            }
        })
    }
}

spelled!(Constraint, "a constraint such as a100&ib", deserialize_str);
