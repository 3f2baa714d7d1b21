"""Measures a cluster: the cost of encryption, how soon work starts and moves, and a simulated large one."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from figures import Figure
from peers import WORD_COUNT, Setting, on_gale, totals_in, write_gigabyte
from runs import HERE, expect, output_of

TIMES = "A dev-cluster of three supervisors with one slot each"
SIMULATED = {
    "placing_ms": ("the scheduler places 100 topologies", "ms"),
    "looking_ms": ("it looks, and finds nothing to do", "ms"),
    "moving_ms": ("it moves the work of 100 lost hosts", "ms"),
    "nodes": ("ZooKeeper's nodes", ""),
    "start_requests": ("its requests until all run", ""),
    "loss_requests": ("its requests until all run after that loss", ""),
    "requests": ("its requests, with a checkpoint each second", "a second"),
    "writes": ("of those, writes", "a second"),
    "processor_percent": ("its processor time then", "% of a core"),
}


def encryption(setting: Setting) -> Iterator[Figure]:
    run = partial(on_gale, setting, guarantee="exactly-once", workers=2)
    for name, job in (("word count", partial(run, "wordcount", counter="count", corpus=setting.corpus)),
                      ("window", partial(run, "window")), ("chain", partial(run, "chain", counter="tally"))):
        pairs = [(job(links="tcp"), job(links="curve")) for _ in range(setting.rounds)]
        section = "Two workers, with CURVE between them"
        yield Figure(section, name, "M/s", [curve / 1e6 for _, curve in pairs])
        yield Figure(section, f"{name}, against TCP", "times", [curve / plain for plain, curve in pairs])


def seconds_until(condition: Callable[[], bool]) -> float:
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > 60:
            sys.exit("the cluster did not get there in a minute")
        time.sleep(0.002)
    return time.monotonic() - started


def children_of(process: int) -> list[int]:
    return list(map(int, Path(f"/proc/{process}/task/{process}/children").read_text().split()))


@contextmanager
def dev_cluster(setting: Setting) -> Iterator[int]:
    command = [f"{setting.build}/bin/gale", "dev-cluster", "--data-dir=dev", "--supervisors=3", "--slots=1"]
    with subprocess.Popen(command, cwd=setting.folder, stderr=subprocess.DEVNULL) as cluster:
        try:
            seconds_until((setting.folder / "dev/client.yaml").exists)
            yield cluster.pid
        finally:
            cluster.terminate()


def gale(setting: Setting, *words: object) -> list[str]:
    return [str(setting.build / "bin/gale"), *map(str, words), f"--cluster={setting.folder}/dev/client.yaml"]


class Trickle:
    """steady.yaml on the cluster. `middle` is `split` for at-least-once, or `count` for exactly-once."""

    def __init__(self, setting: Setting, middle: str) -> None:
        self.input, self.output = setting.folder / "trickle.txt", setting.folder / "trickle.jsonl"
        self.submit = gale(setting, "submit", HERE / "steady.yaml", "--fresh", f"--set=input={self.input}",
                           f"--set=output={self.output}", f"--set=middle={middle}")
        self.kill = partial(output_of, gale(setting, "kill", "bench-steady", "-w", 0), HERE)
        self.words = 0
        for file in (self.input, self.output):
            file.write_text("")

    def seconds_to_pass(self) -> float:
        """From writing a new word until it is in the output."""
        self.words += 1
        with self.input.open("a") as lines:
            lines.write(f"word{self.words}\n")
        return seconds_until(lambda: f'"word{self.words}"' in self.output.read_text())

    def start(self) -> float:
        with subprocess.Popen(self.submit, stderr=subprocess.DEVNULL) as submit:
            seconds = self.seconds_to_pass()
        expect("the exit status of submit", submit.returncode, 0)
        return seconds


def gigabyte_rates(setting: Setting) -> list[float]:
    """Million words a second, from starting `submit` until the topology has finished."""
    text, totals = write_gigabyte(setting)
    output = setting.folder / "totals.jsonl"
    rates = []
    for _ in range(setting.rounds):
        started = time.monotonic()
        output_of(gale(setting, "submit", WORD_COUNT, f"--set=input={text}", f"--set=output={output}"), HERE)
        while json.loads(output_of(gale(setting, "list", "--json"), HERE))[0]["phase"] != "finished":
            time.sleep(0.2)
        rates.append(totals.total() / 1e6 / (time.monotonic() - started))
        output_of(gale(setting, "kill", "bench-file", "-w", 0), HERE)
        expect("the file's totals are right", totals_in(output) == totals, True)
    return rates


def busy_supervisor(cluster: int) -> int:
    """ZooKeeper and Nimbus have no children."""
    return next(daemon for daemon in children_of(cluster) if children_of(daemon))


def times(setting: Setting) -> Iterator[Figure]:
    starts, kills, losses = [], [], []
    with dev_cluster(setting) as cluster:
        yield Figure(TIMES, "word count of a 1 GB file, on one worker", "M/s", gigabyte_rates(setting))
        for _ in range(setting.rounds):
            job = Trickle(setting, "split")
            starts.append(job.start())
            job.kill()

            job = Trickle(setting, "count")
            job.start()
            supervisor = busy_supervisor(cluster)
            os.kill(children_of(supervisor)[0], signal.SIGKILL)
            kills.append(job.seconds_to_pass())
            os.kill(supervisor, signal.SIGSTOP)  # Its session stays open, as when its machine is gone.
            for process in children_of(supervisor):
                os.kill(process, signal.SIGKILL)
            losses.append(job.seconds_to_pass())
            os.kill(supervisor, signal.SIGCONT)
            job.kill()
            expect("each word is there once", len(job.output.read_text().splitlines()), job.words)
            time.sleep(3)  # For the supervisor to be back.
    yield Figure(TIMES, "from starting `submit` to the first output", "s", starts)
    yield Figure(TIMES, "from a worker's death to committed output", "s", kills)
    yield Figure(TIMES, "from a host's loss to committed output", "s", losses)


def measure(setting: Setting) -> Iterator[Figure]:
    yield from encryption(setting)
    yield from times(setting)
    program = setting.build / "tests/bench/simulated_cluster"
    figures = json.loads(output_of([str(program), str(setting.folder)], setting.folder))
    for key, (name, unit) in SIMULATED.items():
        yield Figure("1,000 simulated hosts with 10,000 tasks", name, unit, [figures[key]])
