"""Times `parse`, `map`, `window` and `join` through `gale run`, and a keyed window against bare simdjson."""

import json
import os
import random
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import datetime, timezone
from pathlib import Path

SMALL, LARGE = 1_000, 3_000_000
RUNS = 5

EVENTS = "path: events.jsonl, format: jsonl, fields: {ts: time, user: string, bytes: int}"
TYPED = "fields: {ts: time, user: string, page: string, bytes: int, ms: float}"
TOTALS = "key: user, time: ts, aggregate: {n: count, total: sum(bytes)}"
FILE_SINK = "plugin: file, options: {path: windows.jsonl}"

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


def write_topology(folder: Path, case: tuple[str, str, str], sink: str = "plugin: drop") -> None:
    source, plugin, options = case
    spouts = ["in", "other"] if plugin == "join" else ["in"]
    # A bolt that parses needs the cores that a spout needs when it parses itself.
    readers = 2 if "format" in source and plugin != "join" else 1
    reading = f"plugin: file, parallelism: {readers}, options: {{{source}}}"
    lines = ["name: bench", "spouts:", *(f"- {{id: {name}, {reading}}}" for name in spouts)]
    lines += [
        "bolts:",
        f"- {{id: it, plugin: {plugin}, parallelism: 2, from: {spouts}, options: {{{options}}}}}",
        f"- {{id: sink, from: it, {sink}}}",
    ]
    (folder / "topology.yaml").write_text("\n".join(lines) + "\n")


def gale_command(build: Path) -> list[str]:
    return [str(build / "bin/gale"), "run", "topology.yaml", "--plugins", str(build / "tests/bench/plugins")]


def seconds_for(command: list[str], folder: Path) -> float:
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr}")
    return time.monotonic() - started


def median_of(measure: Callable[[], float], runs: int) -> float:
    return statistics.median(measure() for _ in range(runs))


def report_plugins(build: Path, small: Path, large: Path) -> None:
    print(f"Through `gale run`: ms for {SMALL:,} records, and millions a second for {LARGE:,}")
    for name, case in CASES.items():
        write_topology(small, case)
        write_topology(large, case)
        start = median_of(lambda: seconds_for(gale_command(build), small), 3)
        whole = median_of(lambda: seconds_for(gale_command(build), large), 3)
        records = LARGE * (2 if case[1] == "join" else 1)
        print(f"  {name:<22} {start * 1e3:4.0f}   {records / whole / 1e6:5.2f}")


def report_against_simdjson(build: Path, folder: Path, total: int) -> None:
    write_topology(folder, CASES["window tumbling"], FILE_SINK)
    output = folder / "windows.jsonl"
    loop = [str(build / "tests/bench/simdjson_loop"), "events.jsonl"]
    times: dict[str, list[float]] = {"gale": [], "plain": [], "tuned": []}
    for _ in range(RUNS):
        output.unlink(missing_ok=True)
        times["gale"].append(seconds_for(gale_command(build), folder))
        with output.open() as rows:
            if sum(json.loads(row)["total"] for row in rows) != total:
                sys.exit("the windows do not add up to the input")
        for kind in ("plain", "tuned"):
            times[kind].append(seconds_for([*loop, kind], folder))
    print("JSON lines to a keyed window and a file, against one thread of simdjson: median of seconds")
    print(f"  Gale                   {statistics.median(times['gale']):.3f}")
    for kind in ("plain", "tuned"):
        share = statistics.median(bare / ours for bare, ours in zip(times[kind], times["gale"]))
        seconds = statistics.median(times[kind])
        print(f"  {kind + ' loop':<22} {seconds:.3f}   Gale has {share:.2f} of its speed")


def peak_mib_following(build: Path, folder: Path, copies: int) -> float:
    """Of the worker, once it has emitted the window that a last, later record closes."""
    followed, output = folder / "followed.jsonl", folder / "windows.jsonl"
    events = (folder / "events.jsonl").read_text()
    with followed.open("w") as stream:
        # Another first digit makes each copy later than the one before.
        stream.writelines(events.replace('"ts":1', f'"ts":{copy}') for copy in range(1, copies + 1))
        stream.writelines(f'{{"ts":{(copies + later) * 10**12},"user":"last"}}\n' for later in (1, 2))
    source = EVENTS.replace("events", "followed") + ", follow: true"
    write_topology(folder, (source, *CASES["window tumbling"][1:]), FILE_SINK)
    output.write_text("")
    with subprocess.Popen([*gale_command(build), "--fresh"], cwd=folder, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and b'"last"' not in output.read_bytes():
            time.sleep(0.5)
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        statuses = [Path(f"/proc/{child}/status").read_text() for child in children]
        os.kill(run.pid, signal.SIGINT)
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024


def report(build: Path, folder: Path) -> None:
    small, large = folder / "small", folder / "large"
    write_events(small, SMALL)
    total = write_events(large, LARGE)
    report_plugins(build, small, large)
    report_against_simdjson(build, large, total)
    print("The worker's peak memory in MiB, following a file into that window")
    for copies in (1, 3, 10):
        print(f"  {copies * LARGE:>10,} records     {peak_mib_following(build, large, copies):.0f}")
