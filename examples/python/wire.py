"""The protocol's plumbing: its loop, and its spellings of times, sizes and node lists."""

import json
import math
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any, Protocol

Json = dict[str, Any]

VERSION = 1
SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


class Cluster(Protocol):
    """A running scheduler. Each method returns the body of an answer."""

    def started(self) -> Json: ...

    def step(self, at: float, actions: list[tuple[str, Any]]) -> Json: ...


class UnsupportedError(Exception):
    """The scheduler cannot be configured as this cluster, so the case is not played."""


class DiedError(Exception):
    """The scheduler crashed, which is a finding. Any other exception is the adapter's own fault."""


def read_time(text: str) -> float:
    if text == "unlimited":
        return math.inf
    return sum(int(count) * SECONDS[unit] for count, unit in re.findall(r"(\d+)([dhms])", text))


def write_time(seconds: float) -> str:
    return "unlimited" if seconds == math.inf else f"{seconds:.0f}s"


def read_size(text: str) -> int:
    return int(text[:-1]) << 10 * "BKMGTPE".index(text[-1])


def read_nodes(text: str) -> list[str]:
    """Expands `n[08-10,3],login`."""
    names = []
    for stem, ranges in re.findall(r"([^,\[]+)(?:\[(.*?)\])?", text):
        if not ranges:
            names.append(stem)
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", ranges):
            numbers = range(int(first), int(last or first) + 1)
            names += [f"{stem}{number:0{len(first)}}" for number in numbers]
    return names


def tagged(value: Any) -> tuple[str, Any]:
    """Splits a call or an action, which is `{"word": body}` or a bare `"word"`."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def serve(capabilities: Mapping[str, Any], start: Callable[[Json], Cluster]) -> None:
    """Answers calls until standard input ends."""
    answers, sys.stdout = sys.stdout, sys.stderr  # A stray print() must not pass for an answer.
    for line in sys.stdin.buffer:
        call, body = tagged(json.loads(line))
        answer: Json
        try:
            if body.get("protocol", VERSION) != VERSION:
                answer = {"error": {"unavailable": f"this adapter speaks only protocol {VERSION}"}}
            elif call == "describe":
                answer = {"described": {"protocol": VERSION, "capabilities": capabilities}}
            elif call == "start":
                cluster = start(body["cluster"])
                answer = {"started": cluster.started()}
            else:
                actions = [tagged(action) for action in body["actions"]]
                answer = {"stepped": cluster.step(read_time(body["at"]), actions)}
        except UnsupportedError as why:
            answer = {"error": {"unsupported": str(why)}}
        except DiedError as death:
            answer = {"error": {"died": {"kind": type(death.__cause__).__name__, "detail": str(death)}}}
        print(json.dumps(answer), file=answers, flush=True)
