"""Measures latency, the time of a tiny run, memory, and the processor that an idle run takes."""

import json
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from figures import Figure
from peers import WORD_COUNT, Setting, write_gigabyte
from runs import HERE, expect, gale_command, output_of, seconds_for

SECTION = "Latency and footprint"


def latencies(setting: Setting, rate: int) -> Iterator[Figure]:
    command = gale_command(setting.build, HERE / "latency.yaml", rate=rate, warmup="1s",
                           seconds=f"{setting.seconds}s")
    runs = [json.loads(output_of(command, setting.folder)) for _ in range(setting.rounds)]
    expect("the spout kept its rate", all(run["per_second"] > 0.99 * rate for run in runs), True)
    for name, field in (("median", "p50_us"), ("99th percentile", "p99_us")):
        times = [run[field] / 1e3 for run in runs]
        yield Figure(SECTION, f"emit to ack at {rate:,} a second, {name}", "ms", times)


def tiny_run_seconds(setting: Setting) -> float:
    (setting.folder / "tiny.txt").write_text("to be or not to be\n")
    command = gale_command(setting.build, WORD_COUNT, input="tiny.txt", output="tiny.jsonl")
    return seconds_for([*command, "-c", "topology.workers=2"], setting.folder)


def processes_of(run: subprocess.Popen[bytes]) -> list[Path]:
    children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
    return [Path(f"/proc/{process}") for process in (run.pid, *children)]


def peak_mib(setting: Setting, text: Path) -> float:
    """The sum of each process's own peak, so shared libraries count once for each."""
    command = gale_command(setting.build, WORD_COUNT, input=text, output="peak.jsonl")
    peaks: dict[Path, int] = {}
    with subprocess.Popen(command, cwd=setting.folder, stderr=subprocess.DEVNULL) as run:
        time.sleep(0.2)  # The process that describes the plugins has then come and gone.
        while run.poll() is None:
            with suppress(OSError, IndexError):  # One has just ended.
                for process in processes_of(run):
                    peaks[process] = int((process / "status").read_text().partition("VmHWM:")[2].split()[0])
            time.sleep(0.05)
    expect("the exit status", run.returncode, 0)
    return sum(peaks.values()) / 1024


def idle_percent(setting: Setting) -> float:
    def nanoseconds() -> int:
        threads = [thread for process in processes_of(run) for thread in (process / "task").iterdir()]
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads)

    command = [*gale_command(setting.build, HERE / "idle.yaml", input=setting.corpus), "--fresh"]
    with subprocess.Popen(command, cwd=setting.folder, stderr=subprocess.DEVNULL) as run:
        time.sleep(3)
        before = nanoseconds()
        time.sleep(setting.seconds)
        used = nanoseconds() - before
        run.send_signal(signal.SIGINT)
    expect("the exit status", run.returncode, 0)
    return used / 1e7 / setting.seconds


def measure(setting: Setting) -> Iterator[Figure]:
    rounds = range(setting.rounds)
    for rate in (10_000, 100_000):
        yield from latencies(setting, rate)
    yield Figure(SECTION, "a run of one line on two workers", "s",
                 [tiny_run_seconds(setting) for _ in rounds])
    text, _ = write_gigabyte(setting)
    yield Figure(SECTION, "memory of all processes, counting 1 GB", "MiB",
                 [peak_mib(setting, text) for _ in rounds])
    yield Figure(SECTION, "an idle word count", "% of a core", [idle_percent(setting) for _ in rounds])
