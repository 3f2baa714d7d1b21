"""Measures what checkpoints cost: their pause, their size, and the time to restore one."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from figures import Figure
from runs import HERE, gale_command

SECTION = "Checkpoints"
KEYS = 10_000_000
FIGURES = re.compile(r"checkpoint \d+: paused ([\d.]+) ms, wrote (\d+) bytes of state, keeps (\d+)")


@dataclass
class Checkpoint:
    pause_ms: float
    written: int
    kept: int


@contextmanager
def log_of_run(command: list[str], folder: Path) -> Iterator[Iterator[str]]:
    """Gives the lines that a run logs, and stops it afterwards."""
    environment = {**os.environ, "GALE_DEBUG": "1"}
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as run:
        assert run.stderr is not None
        try:
            yield iter(run.stderr)
        finally:
            run.send_signal(signal.SIGINT)
            rest = run.stderr.read()
    if run.returncode != 0:
        sys.exit(f"{' '.join(command)} exited with {run.returncode}:\n{rest}")


def wait_for(word: str, log: Iterator[str]) -> None:
    if not any(line.endswith(f"]: {word}\n") for line in log):
        sys.exit(f"the run ended before it was {word}")


def take_checkpoints(count: int, log: Iterator[str]) -> list[Checkpoint]:
    """Leaves out two that have what came before: one that may be under way, and the next."""
    matches = filter(None, map(FIGURES.search, log))
    taken = [next(matches) for _ in range(count + 2)]
    return [Checkpoint(float(match[1]), int(match[2]), int(match[3])) for match in taken[2:]]


def figures_of(name: str, taken: list[Checkpoint]) -> Iterator[Figure]:
    yield Figure(SECTION, f"{name}: pause", "ms", [checkpoint.pause_ms for checkpoint in taken])
    yield Figure(SECTION, f"{name}: written", "MB", [checkpoint.written / 1e6 for checkpoint in taken])
    yield Figure(SECTION, f"{name}: kept", "MB", [taken[-1].kept / 1e6])


def measure(build: Path, folder: Path) -> Iterator[Figure]:
    # The second is long enough for all the unchanged keys to be rewritten once.
    for rate, count in ((KEYS // 1000, 20), (KEYS // 100, 120)):
        command = gale_command(build, HERE / "keys.yaml", keys=KEYS, rate=rate)
        with log_of_run([*command, "--fresh"], folder) as log:
            wait_for("loaded", log)
            taken = take_checkpoints(count, log)
        yield from figures_of(f"10 M keys, {rate:,} changes a second", taken)
    started = time.monotonic()
    with log_of_run(command, folder) as log:
        wait_for("running", log)
        restored = time.monotonic() - started
    yield Figure(SECTION, "10 M keys: from `gale run` to running again", "s", [restored])
    with log_of_run([*gale_command(build, HERE / "slow.yaml"), "--fresh"], folder) as log:
        taken = take_checkpoints(20, log)
    yield from figures_of("a bolt of 10 ms a tuple", taken)
