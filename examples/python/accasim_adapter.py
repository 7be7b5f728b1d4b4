"""Offers AccaSim 1.1.3, unmodified, to schedcheck. It needs Python 3.9; see ../README.md.

AccaSim's Simulator reads a whole trace and runs to its end, so this takes the place of that loop. Its own
event manager, resource manager, dispatchers and first-fit allocator do the rest. A node is one AccaSim core.
"""

import logging
import math
from importlib.metadata import version
from typing import Any

from accasim.base.allocator_class import FirstFit
from accasim.base.event_class import Event, EventManager
from accasim.base.resource_manager_class import ResourceManager, Resources
from accasim.base.scheduler_class import EASYBackfilling, FirstInFirstOut
from accasim.base.simulator_class import SimulatorBase
from accasim.utils.misc import CONSTANT

from wire import DiedError, Json, UnsupportedError, read_nodes, read_time, serve, write_time

CAPABILITIES = {
    "name": "accasim",
    "version": version("accasim"),
    "deterministic": True,
    "features": ["backfill"],
}
DISPATCHERS = {"none": FirstInFirstOut, "easy": EASYBackfilling}


class Adapter:
    def __init__(self, cluster: Json) -> None:
        self.backfill: str = cluster.get("backfill", "easy")
        if self.backfill not in DISPATCHERS:
            raise UnsupportedError("AccaSim has no conservative backfill")
        self.groups = {name: group for group in cluster["nodes"] for name in read_nodes(group["names"])}
        self.partition: str = cluster["partitions"][0]["name"]
        self.user: str = cluster["users"][0]
        self.resources = ResourceManager(Resources({"node": {"core": 1}}, {"node": len(self.groups)}))
        self.names = dict(zip(self.resources.node_names, self.groups))
        self.dispatcher = DISPATCHERS[self.backfill](FirstFit())
        self.dispatcher.set_resource_manager(self.resources)
        self.manager = EventManager(self.resources, self.dispatcher, [])
        self.manager.current_time = 0
        # AccaSim forgets a job when it ends, and has no notion of an exit code.
        self.jobs: dict[str, Any] = {}
        self.requests: dict[str, Json] = {}
        self.exits: dict[str, int] = {}

    def started(self) -> Json:
        promises = {"planned": "first-job" if self.backfill == "easy" else "none", "window": "unlimited"}
        return {"promises": promises, "observation": self.observe()}

    def step(self, at: float, actions: list[tuple[str, Any]]) -> Json:
        manager = self.manager
        while (due := self.next_event()) < at:
            manager.current_time = due
            self.dispatch()
        manager.current_time = max(manager.current_time, at)
        manager.release_ended_events(manager.events)
        refusals = [self.submit(body) if verb == "submit" else self.finish(body) for verb, body in actions]
        # Like the Simulator, it makes a pass only when something has happened.
        rejected = self.dispatch() if actions or due == at else []
        for index, (_, body) in enumerate(actions):
            if body["job"] in rejected:
                refusals[index] = "rejected by the dispatcher"
        replies = [{"refused": why} if why else "accepted" for why in refusals]
        return {"replies": replies, "observation": self.observe()}

    def next_event(self) -> float:
        ends = [end for end, jobs in self.manager.real_ending.items() if jobs]
        if not ends and self.manager.queued and self.backfill == "easy":
            # With nothing running, the Simulator makes a pass each second. The first that counts is this.
            ends = [max(self.dispatcher._reserved_slot[0], self.manager.current_time + 1)]
        return float(min(ends, default=math.inf))

    def submit(self, request: Json) -> str:
        name, limit = request["job"], read_time(request.get("limit", "1h"))
        job = Event(name, self.manager.current_time, limit, request.get("nodes", 1), {"core": 1})
        job.expected_duration = limit
        self.jobs[name], self.requests[name], self.manager.events[name] = job, request, job
        self.manager.submit_event(name)
        return ""

    def finish(self, finish: Json) -> str:
        """A trace gives each run time in advance, but only the event manager looks at it."""
        name, manager = finish["job"], self.manager
        if name not in manager.running:
            return "the job is not running"
        job = self.jobs[name]
        manager.real_ending[job.start_time + job.duration].remove(name)
        manager.real_ending.setdefault(manager.current_time, []).append(name)
        self.exits[name] = finish.get("exit", 0)
        return ""

    def dispatch(self) -> list[str]:
        """One turn of the Simulator's loop. Returns the jobs that the dispatcher rejected."""
        manager = self.manager
        try:
            manager.release_ended_events(manager.events)
            queue, manager.queued = manager.queued, []
            decisions, rejected = manager.call_dispatcher(manager.events, queue) if queue else ([], [])
            manager.dispatch_events(manager.events, decisions, 0)
        except Exception as error:
            raise DiedError(repr(error)) from error
        for name in rejected:
            del manager.events[name], self.jobs[name]
        return list(rejected)

    def observe(self) -> Json:
        free = self.resources.current_availability
        nodes = [
            {
                "node": name,
                "state": "idle" if free[own]["core"] else "allocated",
                "capacity": {key: self.groups[name][key] for key in ("cpus", "memory")},
            }
            for own, name in self.names.items()
        ]
        everything = {"names": ",".join(self.groups)}
        return {
            "now": write_time(self.manager.current_time),
            "jobs": [self.show_job(job, place) for place, job in enumerate(self.jobs.values())],
            "nodes": nodes,
            "partitions": [{"partition": self.partition, "nodes": everything, "max_time": "unlimited"}],
        }

    def show_job(self, job: Any, place: int) -> Json:
        view = {
            "job": job.id,
            "state": "pending",
            "priority": 2**32 - place,
            "terms": {
                "nodes": job.requested_nodes,
                "each": {"cpus": self.requests[job.id].get("cpus", 1), "memory": "1M"},
                "exclusive": self.requests[job.id].get("exclusive", False),
                "limit": write_time(job.expected_duration),
                "partitions": [self.partition],
                "user": self.user,
            },
        }
        if job.id in self.manager.running:
            names = ",".join(self.names[own] for own in self.resources.current_allocations[job.id])
            view.update(state="running", nodes={"names": names}, start=write_time(job.start_time))
            view.update(end=write_time(job.start_time + job.expected_duration))
        elif job.end_time is not None:
            code = self.exits.get(job.id)
            view.update(state="timeout" if code is None else "failed" if code else "completed", exit=code)
            view.update(start=write_time(job.start_time), end=write_time(job.end_time))
        return view


if __name__ == "__main__":
    # What the Simulator sets up for the parts that are used here.
    SimulatorBase._define_trace_logger(None)
    CONSTANT().load_constants({"SCHEDULING_OUTPUT": False, "PPRINT_OUTPUT": False})
    logging.getLogger("accasim").setLevel(logging.ERROR)
    serve(CAPABILITIES, Adapter)
