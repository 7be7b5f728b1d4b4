"""Offers scheduler.py to schedcheck: `schedcheck run --target 'exec:python3 adapter.py'`."""

import math
from typing import Any

from scheduler import Job, Node, RefusedError, Scheduler
from wire import Json, UnsupportedError, read_nodes, read_size, read_time, serve, write_time

CAPABILITIES = {
    "name": "python-example",
    "version": "1.0",
    "deterministic": True,
    "features": [
        *("cancel", "epilog", "node-state", "reconfigure", "restart"),  # commands
        *("consumable", "memory", "node-choice", "backfill"),  # ways to place jobs
        *("estimates", "counters"),  # what it shows
    ],
}


def read_job(request: Json) -> Job:
    required = read_nodes(request.get("nodelist", ""))
    epilog = request.get("epilog", "instant")
    return Job(
        name=request["job"],
        count=max(request.get("nodes", 1), len(required)),
        cpus=int(request.get("cpus", 1)),
        memory=read_size(request.get("memory", "1M")),
        limit=read_time(request.get("limit", "1h")),
        exclusive=request.get("exclusive", False),
        required=required,
        excluded=read_nodes(request.get("exclude", "")),
        epilog=epilog if epilog in ("instant", "failing") else "held",  # schedcheck ends a timed one.
    )


def resources(cpus: int, memory: int) -> Json:
    return {"cpus": cpus, "memory": f"{memory}B"}


class Adapter:
    def __init__(self, cluster: Json) -> None:
        backfill = cluster.get("backfill", "easy")
        if backfill == "conservative":
            raise UnsupportedError("its backfill is not conservative")
        nodes = [
            Node(name, int(group["cpus"]), read_size(group["memory"]))
            for group in cluster["nodes"]
            for name in read_nodes(group["names"])
        ]
        self.scheduler = Scheduler(nodes, cluster.get("select") == "whole-node", backfill == "easy")
        self.partition: str = cluster["partitions"][0]["name"]
        self.user: str = cluster["users"][0]

    def started(self) -> Json:
        promises = {
            "planned": "first-job" if self.scheduler.backfill else "none",
            "window": "unlimited",
            "completing_holds": {"cpus": True, "memory": True},
        }
        return {"promises": promises, "observation": self.observe()}

    def step(self, at: float, actions: list[tuple[str, Any]]) -> Json:
        self.scheduler.advance(at)
        replies: list[object] = []
        for verb, body in actions:
            try:
                self.apply(verb, body)
                replies.append("accepted")
            except RefusedError as why:
                replies.append({"refused": str(why)})
        self.scheduler.schedule()
        return {"replies": replies, "observation": self.observe()}

    def apply(self, verb: str, body: Any) -> None:
        scheduler = self.scheduler
        on_nodes = {"down": scheduler.down, "drain": scheduler.drain, "resume_node": scheduler.resume}
        if verb == "submit":
            scheduler.submit(read_job(body))
        elif verb == "cancel":
            scheduler.cancel(body)
        elif verb == "finish":
            scheduler.finish(body["job"], body.get("exit", 0))
        elif verb == "end_epilog":
            scheduler.end_epilog(body["job"], read_nodes(body.get("nodes", "")), body.get("exit", 0))
        elif verb in ("restart", "reconfigure"):
            scheduler.restart()
        else:
            on_nodes[verb](read_nodes(body))

    def observe(self) -> Json:
        jobs, nodes = self.scheduler.jobs, self.scheduler.nodes
        return {
            "now": write_time(self.scheduler.now),
            "jobs": [self.show_job(job, place) for place, job in enumerate(jobs.values())],
            "nodes": [self.show_node(node) for node in nodes.values()],
            "partitions": [
                {"partition": self.partition, "nodes": {"names": ",".join(nodes)}, "max_time": "unlimited"}
            ],
        }

    def show_job(self, job: Job, place: int) -> Json:
        return {
            "job": job.name,
            "state": "completing" if job.holds and job.state != "running" else job.state,
            "priority": 2**32 - place,
            "terms": {
                "nodes": job.count,
                "each": resources(job.cpus, job.memory),
                "exclusive": job.exclusive,
                "nodelist": ",".join(job.required),
                "exclude": ",".join(job.excluded),
                "limit": write_time(job.limit),
                "partitions": [self.partition],
                "user": self.user,
            },
            "start": None if job.start is None or job.start == math.inf else write_time(job.start),
            "end": None if job.state == "pending" else write_time(job.end),
            "planned": ",".join(job.planned),
            "nodes": {"names": ",".join(job.holds)},
            "shares": [
                {"nodes": node, "each": resources(cpus, job.memory)} for node, cpus in job.holds.items()
            ],
            "exit": job.exit,
        }

    def show_node(self, node: Node) -> Json:
        holders = self.scheduler.holders(node)
        busy = sum(job.holds[node.name] for job in holders if job.state == "running")
        load = "idle" if busy == 0 else "allocated" if busy == node.cpus else "mixed"
        return {
            "node": node.name,
            "state": "down" if node.down else load,
            "drain": node.drain,
            "completing": any(job.state != "running" for job in holders),
            "capacity": resources(node.cpus, node.memory),
            "used": resources(node.used_cpus, node.used_memory),
        }


if __name__ == "__main__":
    serve(CAPABILITIES, Adapter)
