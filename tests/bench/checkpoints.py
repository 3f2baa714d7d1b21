"""Measures what checkpoints cost: their pause, their size, and the time to restore one."""

import os
import re
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
KEYS = 10_000_000
FIGURES = re.compile(r"checkpoint \d+: paused ([\d.]+) ms, wrote (\d+) bytes of state, keeps (\d+)")


@dataclass
class Checkpoint:
    pause_ms: float
    written: int
    kept: int


@contextmanager
def log_of_run(build: Path, topology: str, folder: Path, flags: list[str]) -> Iterator[Iterator[str]]:
    """Gives the lines that a run logs, and stops it afterwards."""
    command = [str(build / "bin/gale"), "run", str(HERE / topology), *flags]
    command += ["--plugins", str(build / "tests/bench/plugins")]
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


def describe(name: str, taken: list[Checkpoint]) -> str:
    pauses = [checkpoint.pause_ms for checkpoint in taken]
    sizes = [checkpoint.written / 1e6 for checkpoint in taken]
    return (f"  {name:<26} {statistics.median(pauses):6.1f} ({max(pauses):.1f})"
            f"   {statistics.median(sizes):6.2f} ({max(sizes):.2f})   {taken[-1].kept / 1e6:6.1f}")


def report(build: Path, folder: Path) -> None:
    print("Checkpoints: pause in ms and MB written, as median (most); MB kept")
    # The second is long enough for all the unchanged keys to be rewritten once.
    for rate, count in ((KEYS // 1000, 20), (KEYS // 100, 120)):
        flags = ["--set", f"keys={KEYS}", "--set", f"rate={rate}"]
        with log_of_run(build, "keys.yaml", folder, [*flags, "--fresh"]) as log:
            wait_for("loaded", log)
            print(describe(f"10 M keys, {rate:,} a second", take_checkpoints(count, log)))
    started = time.monotonic()
    with log_of_run(build, "keys.yaml", folder, flags) as log:
        wait_for("running", log)
        restored = time.monotonic() - started
    with log_of_run(build, "slow.yaml", folder, ["--fresh"]) as log:
        print(describe("a bolt of 10 ms a tuple", take_checkpoints(20, log)))
    print(f"From `gale run` to running again with 10 M keys: {restored:.2f} s")
