"""The mutants that cargo-mutants makes of the sound reference."""

import json
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .planted import planted_spans

# The first pattern that a file's path has gives the `--focus` of its campaign.
AREAS = {"bluegene|blocks": "bluegene", "accounting": "accounting", "buffer|health": "cray"}


@dataclass(frozen=True)
class Mutant:
    switch: int
    name: str
    diff: str
    file: str
    # Offsets in the file's text.
    function: range
    span: range
    replacement: str
    returns_iterator: bool

    @property
    def focus(self) -> str | None:
        return next((area for pattern, area in AREAS.items() if re.search(pattern, self.file)), None)


def offsets(text: str, span: dict[str, dict[str, int]]) -> range:
    lines = text.splitlines(keepends=True)
    start, end = (
        sum(map(len, lines[: at["line"] - 1])) + at["column"] - 1 for at in (span["start"], span["end"])
    )
    return range(start, end)


def shuffled(tree: Path, seed: int, pattern: str) -> list[Mutant]:
    command = ["cargo", "mutants", "--list", "--json", "--no-config", "--package", "schedcheck-reference"]
    listed = json.loads(subprocess.run(command, cwd=tree, check=True, stdout=subprocess.PIPE).stdout)
    texts = {file: (tree / file).read_text() for file in {entry["file"] for entry in listed}}
    planted = {file: planted_spans(text) for file, text in texts.items()}
    mutants = []
    for switch, entry in enumerate(sorted(listed, key=lambda entry: entry["name"]), 1):
        file, function = entry["file"], entry["function"]
        span = offsets(texts[file], entry["span"])
        # A constant cannot be switched while the program runs.
        if not function or file.endswith("/fault.rs") or not re.search(pattern, entry["name"]):
            continue
        if entry["genre"] != "FnValue" and any(span.start in region for region in planted[file]):
            continue
        mutants.append(
            Mutant(
                switch=switch,
                name=entry["name"],
                diff=entry["diff"],
                file=file,
                function=offsets(texts[file], function["span"]),
                span=span,
                replacement=entry["replacement"],
                returns_iterator=function["return_type"].startswith("-> impl Iterator"),
            )
        )
    print(f"{len(mutants)} of {len(listed)} mutants can be drawn", flush=True)
    random.Random(seed).shuffle(mutants)
    return mutants
