//! How the cost of each command grows with its input. `growth.txt` has the commands and the inputs.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};

use crate::process::{Cost, cost};
use crate::{OWN, row};

const TABLE: &str = include_str!("growth.txt");

/// Of `i` or `n`, and the operations after it. `^` is two to that power.
fn value(formula: &str, i: u64, n: u64) -> Option<u64> {
    let mut value = [("i", i), ("n", n)].into_iter().find(|(name, _)| formula.starts_with(name))?.1;
    let is_sign = |c: char| !c.is_ascii_digit();
    for (sign, operand) in formula[1..].matches(is_sign).zip(formula[1..].split(is_sign).skip(1)) {
        value = match (sign, operand.parse::<u64>()) {
            ("^", _) => 1 << value,
            ("+", Ok(operand)) => value + operand,
            ("*", Ok(operand)) => value * operand,
            ("/", Ok(operand)) => value / operand,
            ("%", Ok(operand)) => value % operand,
            _ => return None,
        };
    }
    Some(value)
}

fn fill(line: &str, i: u64, n: u64) -> String {
    let mut parts = line.split('{');
    let first = parts.next().unwrap_or_default().to_string();
    let filled = parts.fold(first, |text, part| {
        match part.split_once('}').and_then(|(formula, rest)| Some((value(formula, i, n)?, rest))) {
            Some((value, rest)) => format!("{text}{value}{rest}"),
            None => format!("{text}{{{part}"),
        }
    });
    filled.replace("\\n", "\n")
}

fn play(lines: &str, n: u64) -> Cost {
    let folder = tempfile::tempdir().unwrap();
    let (mut file, mut last) = (None, None);
    for line in lines.lines() {
        let (mark, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (times, text) = if mark == "--" {
            file = Some(BufWriter::new(File::create(folder.path().join(rest)).unwrap()));
            continue;
        } else if let Some(exit_code) = mark.strip_prefix('$') {
            file = None;
            let mut command = Command::new(OWN);
            command.args(fill(rest, 0, n).split(' ')).current_dir(&folder).stderr(Stdio::null());
            last = Some(cost(&mut command, exit_code.parse().unwrap_or(0)));
            continue;
        } else {
            mark.strip_prefix('*').map_or((1, line), |times| (times.parse().unwrap_or(n), rest))
        };
        (0..times).for_each(|i| writeln!(file.as_mut().unwrap(), "{}", fill(text, i, n)).unwrap());
    }
    last.unwrap()
}

pub fn of_each_command() {
    for entry in TABLE.split("\n== ").skip(1) {
        let (head, lines) = entry.trim_end().split_once('\n').unwrap();
        let [work, size, goal] = head.split(" | ").collect::<Vec<_>>()[..] else { panic!("{head}") };
        let size: u64 = size.parse().unwrap();
        let [small, large] = [size, 10 * size].map(|n| play(lines, n));
        let (time, memory) =
            (large.cpu_seconds / small.cpu_seconds, large.peak_megabytes / small.peak_megabytes);
        row(
            &format!("{work}, {} against {size}", 10 * size),
            format!("{time:.1} times the time, {memory:.1} times the memory"),
            goal,
            format!("{:.3} s against {:.3} s", large.cpu_seconds, small.cpu_seconds),
        );
    }
}
