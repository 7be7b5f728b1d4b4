"""A small batch scheduler: first come, first served, with EASY backfill. It knows nothing of schedcheck."""

from __future__ import annotations

import math
from dataclasses import dataclass, field


class RefusedError(Exception):
    """A command is not allowed, and has changed nothing."""


@dataclass
class Node:
    name: str
    cpus: int
    memory: int
    used_cpus: int = 0
    used_memory: int = 0
    down: bool = False
    drain: bool = False


@dataclass
class Job:
    name: str
    count: int
    cpus: int
    memory: int
    limit: float
    exclusive: bool
    required: list[str]
    excluded: list[str]
    epilog: str  # instant, failing or held
    state: str = "pending"
    start: float | None = None  # While the job waits: its expected start.
    end: float = math.inf
    exit: int | None = None
    planned: list[str] = field(default_factory=list)
    # The CPUs that it holds on each node. It keeps them, and its memory, until the epilog there is over.
    holds: dict[str, int] = field(default_factory=dict)


class Scheduler:
    def __init__(self, nodes: list[Node], whole_nodes: bool, backfill: bool) -> None:
        self.nodes = {node.name: node for node in nodes}
        self.jobs: dict[str, Job] = {}
        self.whole_nodes = whole_nodes
        self.backfill = backfill
        self.now: float = 0

    # Commands

    def submit(self, job: Job) -> None:
        self.find_nodes(job.required + job.excluded)
        usable = {node.name for node in self.nodes.values() if self.suits(node, job)}
        if len(usable) < job.count or not usable.issuperset(job.required):
            raise RefusedError("no nodes could ever run this job")
        self.jobs[job.name] = job

    def cancel(self, name: str) -> None:
        self.end_run(self.find_job(name, "pending", "running"), "cancelled")

    def finish(self, name: str, exit_code: int) -> None:
        job = self.find_job(name, "running")
        job.exit = exit_code
        self.end_run(job, "failed" if exit_code else "completed")

    def end_epilog(self, name: str, nodes: list[str], exit_code: int) -> None:
        job = self.find_job(name, "completed", "failed", "cancelled", "timeout", "node-fail")
        waiting = [node for node in job.holds if not nodes or node in nodes]
        if not waiting:
            raise RefusedError("no epilog waits there")
        for node in waiting:
            self.release(job, node)
            self.nodes[node].drain |= exit_code != 0

    def down(self, names: list[str]) -> None:
        for node in self.find_nodes(names):
            node.down = True
        for job in self.jobs.values():
            lost = [name for name in names if name in job.holds]
            for name in lost:
                self.release(job, name)
            if lost and job.state == "running":
                self.end_run(job, "node-fail")

    def drain(self, names: list[str]) -> None:
        for node in self.find_nodes(names):
            node.drain = True

    def resume(self, names: list[str]) -> None:
        for node in self.find_nodes(names):
            node.down = node.drain = False

    def restart(self) -> None:
        """Jobs and the states of nodes outlive a restart. The counters are worked out again from them."""
        for node in self.nodes.values():
            holders = self.holders(node)
            node.used_cpus = sum(job.holds[node.name] for job in holders)
            node.used_memory = sum(job.memory for job in holders)

    def advance(self, to: float) -> None:
        """Moves the clock, and enforces each time limit on the way."""
        while self.now < to:
            running = [job for job in self.jobs.values() if job.state == "running"]
            self.now = min([to] + [job.end for job in running])
            for job in running:
                if job.end <= self.now:
                    self.end_run(job, "timeout")
            if self.now < to:
                self.schedule()

    # Scheduling

    def schedule(self) -> None:
        """Starts what can start. Nodes are kept for each job that is the first to wait for them."""
        kept_from: dict[str, float] = {}
        awaited: set[str] = set()
        for job in [job for job in self.jobs.values() if job.state == "pending"]:
            job.start, job.planned = None, []
            usable = [node for node in self.nodes.values() if self.suits(node, job)]
            usable = [node for node in usable if not (node.down or node.drain)]
            end = self.now + job.limit
            free = [node for node in usable if end <= kept_from.get(node.name, math.inf)]
            free = [node for node in free if self.fits(node, job, node.used_cpus, node.used_memory)]
            if chosen := self.choose(job, free):
                self.launch(job, chosen)
                continue
            if not self.backfill:
                return
            free_at = {node.name: self.free_at(node, job) for node in usable}
            chosen = self.choose(job, sorted(usable, key=lambda node: free_at[node.name]))
            if chosen and awaited.isdisjoint(free_at):
                job.start = max(free_at[node.name] for node in chosen)
                job.planned = [node.name for node in chosen]
                kept_from.update(dict.fromkeys(job.planned, job.start))
            if chosen:
                awaited.update(free_at)

    def suits(self, node: Node, job: Job) -> bool:
        return node.name not in job.excluded and job.cpus <= node.cpus and job.memory <= node.memory

    def cpus_for(self, node: Node, job: Job) -> int:
        return node.cpus if job.exclusive or self.whole_nodes else job.cpus

    def fits(self, node: Node, job: Job, used_cpus: int, used_memory: int) -> bool:
        return used_cpus + self.cpus_for(node, job) <= node.cpus and used_memory + job.memory <= node.memory

    def free_at(self, node: Node, job: Job) -> float:
        """When the node will have room. An epilog may end at any moment, so it counts as over."""
        time, cpus, memory = self.now, node.used_cpus, node.used_memory
        for other in sorted(self.holders(node), key=lambda other: other.end):
            if self.fits(node, job, cpus, memory):
                break
            time, cpus, memory = max(time, other.end), cpus - other.holds[node.name], memory - other.memory
        return time

    def choose(self, job: Job, nodes: list[Node]) -> list[Node]:
        """The required nodes and the first of the others, or none if these will not do."""
        chosen = sorted(nodes, key=lambda node: node.name not in job.required)[: job.count]
        has_required = {node.name for node in chosen}.issuperset(job.required)
        return chosen if has_required and len(chosen) == job.count else []

    # Books

    def launch(self, job: Job, nodes: list[Node]) -> None:
        job.state, job.start, job.end = "running", self.now, self.now + job.limit
        for node in nodes:
            job.holds[node.name] = self.cpus_for(node, job)
            node.used_cpus += job.holds[node.name]
            node.used_memory += job.memory

    def end_run(self, job: Job, state: str) -> None:
        if job.state == "pending":
            job.start, job.planned = None, []
        job.state, job.end = state, self.now
        if job.epilog != "held":
            for name in list(job.holds):
                self.release(job, name)
                self.nodes[name].drain |= job.epilog == "failing"

    def release(self, job: Job, name: str) -> None:
        node = self.nodes[name]
        node.used_cpus -= job.holds.pop(name)
        node.used_memory -= job.memory

    def holders(self, node: Node) -> list[Job]:
        return [job for job in self.jobs.values() if node.name in job.holds]

    def find_job(self, name: str, *states: str) -> Job:
        job = self.jobs.get(name)
        if job is None or job.state not in states:
            raise RefusedError(f"job {name} is not {' or '.join(states)}")
        return job

    def find_nodes(self, names: list[str]) -> list[Node]:
        if not set(names) <= self.nodes.keys():
            raise RefusedError("no such node")
        return [self.nodes[name] for name in names]
