"""Builds one `schedcheck` in a copy of the tree, with each mutant of a sample behind a switch."""

import json
import re
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

from .listing import Mutant

LIBRARY = "reference/scheduler/src/lib.rs"
# A check that only a debug build makes must not be what kills a mutant. The rest of the dev profile stays.
PROFILE = [
    f"--config=profile.dev.package.schedcheck-{crate}.{setting}"
    for crate in ("reference", "judge", "models")
    for setting in ("debug-assertions=false", "overflow-checks=false", "opt-level=2")
]


def write_if_changed(path: Path, content: bytes) -> None:
    """Cargo goes by the time of a file."""
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def body_of(text: str, function: range) -> range:
    signature = re.compile(r"^[^/\n]*\bfn (?s:.*?)(?=\{\}?$)", re.MULTILINE).search(
        text, text.rfind("\n", 0, function.start) + 1
    )
    assert signature, text[function.start : function.stop]
    return range(signature.end(), function.stop)


def switched(text: str, mutants: list[Mutant]) -> str:
    """Each function has its body once more for each of its mutants, between two marked lines."""
    # A function inside another is switched with the outer one.
    hosts = {it.function: it for it in sorted(mutants, key=lambda it: len(it.function))}

    def host(mutant: Mutant) -> int:
        return min(function.start for function in hosts if mutant.span.start in function)

    for start, group in groupby(sorted(mutants, key=host, reverse=True), key=host):
        outer = next(it for it in hosts.values() if it.function.start == start)
        body = body_of(text, outer.function)
        left, right = ("crate::Either::Left", "crate::Either::Right") if outer.returns_iterator else ("", "")
        new = text[body.start : body.stop]
        for it in group:
            changed = text[body.start : it.span.start] + it.replacement + text[it.span.stop : body.stop]
            new = (
                f"{{ if crate::is_on({it.switch}) {{ //<{it.switch}\n{left}({changed})\n"
                f"}} else {{ //>\n{right}({new}) }} }}"
            )
        text = text[: body.start] + new + text[body.stop :]
    return text


class Scratch:
    def __init__(self, root: Path, work: Path) -> None:
        self.work, self.tree = work, work / "tree"
        self.binary = work / "target/debug/schedcheck"
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        names = subprocess.run(listing, cwd=root, check=True, stdout=subprocess.PIPE, text=True).stdout
        files = {Path(name) for name in names.split("\0") if name and (root / name).exists()}
        for old in list(self.tree.rglob("*")):
            if old.is_symlink() or old.is_file() and old.relative_to(self.tree) not in files:
                old.unlink()
        for file in files:
            if (root / file).is_symlink():
                (self.tree / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(root / file, self.tree / file, follow_symlinks=False)
            else:
                write_if_changed(self.tree / file, (root / file).read_bytes())
        self.sound: dict[str, str] = {}

    def cargo(self, verb: str, *arguments: str) -> list[str]:
        return [
            "cargo",
            verb,
            "--locked",
            "--quiet",
            f"--target-dir={self.work / 'target'}",
            *PROFILE,
            *arguments,
        ]

    def plant(self, mutants: list[Mutant]) -> None:
        for file in {LIBRARY, *self.sound, *(it.file for it in mutants)}:
            sound = self.sound.setdefault(file, (self.tree / file).read_text())
            text = switched(sound, [it for it in mutants if it.file == file])
            if file == LIBRARY:
                allow = "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\n"
                switch = Path(__file__).with_name("switch.rs").read_text()
                text = allow + re.sub(r"\bReference\b", "Scheduler", text) + switch
            write_if_changed(self.tree / file, text.encode())

    def unviable(self) -> set[int]:
        """The switches of some mutants that do not compile. The compiler finds others once those are gone."""
        command = self.cargo("check", "--package=schedcheck-reference", "--message-format=json")
        checked = subprocess.run(command, cwd=self.tree, check=False, stdout=subprocess.PIPE, text=True)
        messages = [json.loads(line).get("message", {}) for line in checked.stdout.splitlines()]
        errors = [message for message in messages if message.get("level") == "error"]
        switches: set[int] = set()
        for span in (span for error in errors for span in error["spans"] if span["is_primary"]):
            while span["expansion"]:
                span = span["expansion"]["span"]
            before = (self.tree / span["file_name"]).read_text().splitlines()[: span["line_start"]]
            marks = re.findall(r"//(?:<(\d+)|>)$", "\n".join(before), re.MULTILINE)
            switches.update(int(mark) for mark in marks[-1:] if mark)
        if checked.returncode and not switches:
            sys.exit(
                "".join(error["rendered"] for error in errors)
                + "the copy does not compile, and no mutant is why"
            )
        return switches

    def build(self, order: list[Mutant], count: int) -> list[Mutant]:
        """Returns the first `count` viable mutants, or all if there are fewer."""
        dropped = 0
        while True:
            # With some to spare, few rounds are needed.
            batch = order[: count + count // 2 + 5]
            self.plant(batch)
            while unviable := self.unviable():
                order, batch = ([it for it in some if it.switch not in unviable] for some in (order, batch))
                dropped += len(unviable)
                self.plant(batch)
            if len(batch) >= min(count, len(order)):
                break
        print(f"{dropped} were tried and do not compile; building", flush=True)
        self.plant(batch[:count])
        if subprocess.run(
            self.cargo("build", "--workspace", "--bin=schedcheck"), cwd=self.tree, check=False
        ).returncode:
            sys.exit("the copy does not build")
        return batch[:count]
