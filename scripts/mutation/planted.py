"""Finds the code that runs only with a planted fault. It relies on rustfmt's layout."""

import re

OPENING, CLOSING = "([{", ")]}"
# What ends a chain of `&&`. A closure's `|` counts, as `||` has it too.
BREAK = re.compile(r"[|;,{}]|=>| = |\b(if|while|return)\b")


def closing(text: str, opening: int) -> int:
    """The place after the bracket that closes this one."""
    depth = 0
    for at in range(opening, len(text)):
        depth += (text[at] in OPENING) - (text[at] in CLOSING)
        if depth == 0:
            return at + 1
    raise ValueError(f"no bracket closes {text[opening : opening + 40]!r}")


def edge(text: str, at: int, step: int) -> int:
    """Where the chain of `&&` around this place is broken, to the right or to the left."""
    inward, outward = (OPENING, CLOSING) if step > 0 else (CLOSING, OPENING)
    depth = 0
    while depth or not (text[at] in outward or BREAK.match(text, at)):
        depth += (text[at] in inward) - (text[at] in outward)
        at += step
    return at


def arm_end(text: str, arrow: int) -> int:
    return closing(text, arrow + 3) if text[arrow + 3] == "{" else text.index(",\n", arrow)


def planted_spans(text: str) -> list[range]:
    """A change here does nothing to the sound scheduler, or only switches a planted fault on."""
    spans = []
    for test in re.finditer(r"(!?)[\w.]*\bfault\.is\(Fault::", text):
        if test[1]:
            spans.append(range(test.start(), test.start() + 1))
            continue
        left, end = edge(text, test.start(), -1), edge(text, test.start(), 1)
        start = left - 1 if text[left - 1 : left + 1] == "!(" else left + 1
        if text.startswith("if", left) and text[end] == "{":
            end = closing(text, end)
        elif text.startswith("if", left) and text.startswith("=>", end):
            start, end = text.rindex("\n", 0, left), arm_end(text, end)
        spans.append(range(start, end))
    for arm in re.finditer(r"^ *(\([^|\n]*)?Some\(Fault::[^;{]*?=>", text, re.MULTILINE):
        spans.append(range(arm.start(), arm_end(text, arm.end() - 2)))
    return spans
