"""Runs `schedcheck fuzz` on one mutant, and says what became of it."""

import difflib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .listing import Mutant

MOST_KIBIBYTES = 4 << 20
ALIKE, DIFFERENT = SURVIVED = (
    "survived, and never answered differently",
    "survived, and answered differently",
)


@dataclass(frozen=True)
class Fate:
    kind: str
    detail: str
    # For a survivor, a small scenario in which it differs from the sound scheduler.
    example: str = ""


@dataclass(frozen=True)
class Run:
    status: int
    stderr: str
    report: dict[str, Any]


@dataclass(frozen=True)
class Trials:
    binary: Path
    out: Path
    seed: int
    cases: int

    def fuzz(self, name: str, focus: str | None, shrink: str, **variables: str) -> Run:
        out = self.out / name
        shutil.rmtree(out, ignore_errors=True)
        bounded = ["sh", "-c", f'ulimit -c 0; ulimit -v {MOST_KIBIBYTES}; exec "$@"', "sh", str(self.binary)]
        options = [f"--seed={self.seed}", f"--cases={self.cases}", f"--shrink-time={shrink}", f"--out={out}"]
        command = [
            *bounded,
            "fuzz",
            "--jobs=1",
            "--fail-fast",
            *options,
            *([f"--focus={focus}"] if focus else []),
        ]
        done = subprocess.run(
            command, env=os.environ | variables, check=False, capture_output=True, text=True
        )
        report = out / "report.json"
        return Run(done.returncode, done.stderr, json.loads(report.read_text()) if report.exists() else {})

    def require_quiet(self, focus: str | None) -> None:
        """A false alarm would kill every mutant."""
        name = f"sound-{focus or 'any'}"
        run = self.fuzz(name, focus, "10s", MUTANT="0")
        if run.status:
            sys.exit(f"{run.stderr}the sound reference exits with {run.status}: see {self.out / name}")

    def fate(self, number: int, mutant: Mutant) -> Fate:
        run = self.fuzz(str(number), mutant.focus, "0s", MUTANT=str(mutant.switch))
        if run.status == 0:
            differs = "the mutant differs" in run.stderr
            return (
                Fate(DIFFERENT, "see below", self.example(number, mutant))
                if differs
                else Fate(ALIKE, "see below")
            )
        if panic := re.search(r"panicked at (.*)\n(.*)", run.stderr):
            is_own = re.match("models/judge|harness|reports", panic[1])
            return Fate("made schedcheck panic" if is_own else "crashed", f"{panic[1]} {panic[2]}")
        if run.status == -signal.SIGVTALRM or "memory allocation" in run.stderr:
            return Fate("hung, or ran out of memory", f"signal {-run.status}")
        for finding in run.report.get("findings", []):
            kinds = {"counter.no-underflow": "killed by its own alarm", "target.alive": "crashed"}
            detail = f"{finding['invariant']} ({finding['signature']['symptom']}) in case {finding['case']}"
            return Fate(kinds.get(finding["invariant"], "killed by an invariant"), detail)
        if run.report:
            return Fate("made the run inconclusive", "; ".join(run.report["problems"])[:200])
        return Fate("crashed", f"status {run.status}: {run.stderr.strip()[-200:]}")

    def example(self, number: int, mutant: Mutant) -> str:
        run = self.fuzz(
            str(number), mutant.focus, "5s", MUTANT=str(mutant.switch), MUTANT_DIES_OF_DIFFERENCE="1"
        )
        for finding in run.report.get("findings", []):
            both, _ = json.JSONDecoder().raw_decode(finding["observed"], finding["observed"].index("[{"))
            sound, changed = (json.dumps(answer, indent=1).splitlines() for answer in both)
            lines = list(difflib.unified_diff(sound, changed, "sound", "mutant", lineterm="", n=2))
            return "\n".join(
                ["\nFor example:", *finding["cluster_lines"], *finding["step_lines"], *lines[:40]]
            )
        return ""
