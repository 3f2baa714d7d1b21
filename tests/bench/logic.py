"""Times `parse`, `map`, `window` and `join` through `gale run`, and a keyed window against bare simdjson."""

import json
import random
import signal
import subprocess
import time
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path

from figures import Figure
from runs import expect, seconds_for
from width_jobs import OUTPUT, Job

SMALL, LARGE = 1_000, 3_000_000
RUNS = 5

EVENTS = "path: events.jsonl, format: jsonl, fields: {ts: time, user: string, bytes: int}"
TYPED = "fields: {ts: time, user: string, page: string, bytes: int, ms: float}"
TOTALS = "key: user, time: ts, aggregate: {n: count, total: sum(bytes)}"
FILE_SINK = f"plugin: file, options: {{path: {OUTPUT}}}"

# By name: the options of the `file` spout, and the plugin with its options.
CASES = {
    "parse json": ("path: events.jsonl", "parse", TYPED),
    "parse csv": ("path: events.csv", "parse", f"format: csv, {TYPED}"),
    "parse regex": ("path: events.csv", "parse", rf"pattern: '^(\d+),([^,]+),([^,]+),(\d+),(.*)', {TYPED}"),
    "parse nginx": ("path: events.log", "parse", "format: nginx"),
    "map where, set": (EVENTS, "map", "where: bytes > 1000, set: {kb: bytes / 1024}"),
    "map text": (EVENTS, "map", "set: {name: 'user:upper()'}"),
    "window tumbling": (EVENTS, "window", f"size: 1m, {TOTALS}"),
    "window sliding x10": (EVENTS, "window", f"size: 10m, slide: 1m, {TOTALS}"),
    "window sliding x60": (EVENTS, "window", f"size: 1h, slide: 1m, {TOTALS}"),
    "window top": (EVENTS, "window", f"size: 1m, top: {{n: 10, by: n}}, {TOTALS}"),
    "window sessions": (EVENTS, "window", f"gap: 10s, {TOTALS}"),
    "window count": (EVENTS, "window", "size: 100, key: user"),
    "join": (EVENTS, "join", "left: in, right: other, key: user, time: ts, within: 500ms"),
    "join, rare keys": (EVENTS, "join", "left: in, right: other, key: ts, time: ts, within: 1m"),
}


def write_events(folder: Path, count: int) -> int:
    """500 a second from 1,000 users, up to 3 s out of order. Returns the sum of their bytes."""
    folder.mkdir()
    rng = random.Random(1)
    total = 0
    with (
        (folder / "events.jsonl").open("w") as jsonl,
        (folder / "events.csv").open("w") as csv,
        (folder / "events.log").open("w") as log,
    ):
        for number in range(count):
            ts = 1_700_000_000_000 + 2 * number - rng.randrange(3000)
            user, page = f"user-{rng.randrange(1000)}", f"/docs/{rng.randrange(200)}.html"
            size, ms = rng.randrange(100, 50_000), rng.randrange(10_000) / 100
            total += size
            jsonl.write(f'{{"ts":{ts},"user":"{user}","page":"{page}","bytes":{size},"ms":{ms}}}\n')
            csv.write(f"{ts},{user},{page},{size},{ms}\n")
            stamp = datetime.fromtimestamp(ts // 1000, timezone.utc).strftime("%d/%b/%Y:%H:%M:%S +0000")
            log.write(f'192.0.2.1 - {user} [{stamp}] "GET {page} HTTP/1.1" 200 {size} "-" "curl/8.5"\n')
    return total


def job_for(case: tuple[str, str, str], records: int, sink: str = "plugin: drop") -> Job:
    source, plugin, options = case
    spouts = ["in", "other"] if plugin == "join" else ["in"]
    # A bolt that parses needs the cores that a spout needs when it parses itself.
    readers = 2 if "format" in source and plugin != "join" else 1
    return Job(
        [f"id: {name}, plugin: file, parallelism: {readers}, options: {{{source}}}" for name in spouts],
        [
            f"id: it, plugin: {plugin}, parallelism: 2, from: {spouts}, options: {{{options}}}",
            f"id: sink, from: it, {sink}",
        ],
        {"it.executed": records * len(spouts)},
    )


def measure_plugins(build: Path, small: Path, large: Path) -> Iterator[Figure]:
    for name, case in CASES.items():
        job = job_for(case, LARGE)
        rates = [job.counts["it.executed"] / 1e6 / seconds for seconds in job.times(build, large)]
        yield Figure(f"Logic plugins, {LARGE:,} records", name, "M records/s", rates)
    for name, case in CASES.items():
        times = [seconds * 1e3 for seconds in job_for(case, SMALL).times(build, small)]
        yield Figure(f"Logic plugins, {SMALL:,} records", name, "ms", times)


def measure_against_simdjson(build: Path, folder: Path, total: int) -> Iterator[Figure]:
    job = job_for(CASES["window tumbling"], LARGE, FILE_SINK)
    loop = [str(build / "tests/bench/simdjson_loop"), "events.jsonl"]
    ours: list[float] = []
    loops: dict[str, list[float]] = {"plain": [], "tuned": []}
    for _ in range(RUNS):
        ours.append(job.time(build, folder))
        with (folder / OUTPUT).open() as rows:
            expect("the sum of the windows", sum(json.loads(row)["total"] for row in rows), total)
        for kind, times in loops.items():
            times.append(seconds_for([*loop, kind], folder))
    section = "JSON lines to a keyed window and a file, against one thread of simdjson"
    yield Figure(section, "Gale", "s", ours)
    for kind, times in loops.items():
        yield Figure(section, f"{kind} loop", "s", times)
        shares = [bare / whole for bare, whole in zip(times, ours)]
        yield Figure(section, f"Gale's share of the {kind} loop's speed", "", shares)


def peak_mib_following(build: Path, folder: Path, copies: int) -> float:
    """Of the worker, once it has emitted the window that a last, later record closes."""
    followed, output = folder / "followed.jsonl", folder / OUTPUT
    events = (folder / "events.jsonl").read_text()
    with followed.open("w") as stream:
        # Another first digit makes each copy later than the one before.
        stream.writelines(events.replace('"ts":1', f'"ts":{copy}') for copy in range(1, copies + 1))
        stream.writelines(f'{{"ts":{(copies + later) * 10**12},"user":"last"}}\n' for later in (1, 2))
    source = EVENTS.replace("events", "followed") + ", follow: true"
    job = job_for((source, *CASES["window tumbling"][1:]), copies * LARGE, FILE_SINK)
    command = job.prepare(build, folder)
    output.write_text("")
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and b'"last"' not in output.read_bytes():
            time.sleep(0.5)
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        statuses = [Path(f"/proc/{child}/status").read_text() for child in children]
        run.send_signal(signal.SIGINT)
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024


def measure(build: Path, folder: Path) -> Iterator[Figure]:
    small, large = folder / "small", folder / "large"
    write_events(small, SMALL)
    total = write_events(large, LARGE)
    yield from measure_plugins(build, small, large)
    yield from measure_against_simdjson(build, large, total)
    section = "The worker's peak memory, following a file into that window"
    for copies in (1, 3, 10):
        peak = peak_mib_following(build, large, copies)
        yield Figure(section, f"{copies * LARGE:,} records", "MiB", [peak])
