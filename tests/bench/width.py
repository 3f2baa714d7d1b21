"""Times the built-in plugins, groupings and formats, and how cost grows with size, keys, tasks and workers.

Each figure is of a whole `gale run` with default settings, its start and exit included. logic.py has the
other plugins.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from figures import Figure
from runs import HERE
from width_inputs import write_input
from width_jobs import OUTPUT, Job

M = 1_000_000
DROP = "id: it, plugin: drop, from: in"

GROUPINGS = {name: name for name in ("shuffle", "none", "local_or_shuffle", "all", "global", "direct")} | {
    "fields": "{type: fields, args: [key]}",
    "partial_key": "{type: partial_key, args: [key]}",
    "custom": "{type: custom, plugin: by_letter}",
}
# A tuple's bytes, and how many are sent.
SIZES = {"10 B": (10, 15 * M), "100 B": (100, 10 * M), "1 KiB": (1024, 2 * M), "64 KiB": (65536, 40_000),
         "1 MiB": (1048576, 2000)}
KEYS = {f"{10**power:,} keys": f"keys: {10**power}" for power in range(2, 8)} | {
    "1,000 keys, Zipf": "keys: 1000, skew: true",
    "10,000,000 keys, Zipf": "keys: 10000000, skew: true",
    "1,000 keys of 100 B": "keys: 1000, key_bytes: 100",
    "1,000,000 keys of 100 B": "keys: 1000000, key_bytes: 100",
}
# The format, a record's fields or a line's most words, and how many there are.
FILES = {"lines": ("lines", 20, 3 * M), "long lines": ("lines", 200, 400_000),
         "jsonl": ("jsonl", 5, 2 * M), "jsonl of 50 fields": ("jsonl", 50, 200_000),
         "csv": ("csv", 5, 2 * M), "csv of 50 fields": ("csv", 50, 200_000)}

# A name, a job, and how much it does in that unit.
Case = tuple[str, Job, float, str]


def seeded(count: int, options: str = "") -> list[str]:
    return [f"id: in, plugin: seeded, options: {{count: {count}, {options}}}"]


def counting(count: int, options: str, tasks: str = "parallelism: 2", workers: int = 1) -> Job:
    counter = f"id: it, plugin: count, from: in, {tasks}, options: {{key: key}}"
    bolts = [counter, "id: sink, plugin: drop, from: it"]
    return Job(seeded(count, options), bolts, {"it.executed": count}, workers)


def groupings() -> Iterator[Case]:
    count = 10 * M
    for workers in (1, 2):
        for name, grouping in GROUPINGS.items():
            spouts = seeded(count, "direct_to: it" if name == "direct" else "")
            bolts = [f"{DROP}, parallelism: 4, grouping: {grouping}"]
            job = Job(spouts, bolts, {"it.executed": count * (4 if name == "all" else 1)}, workers)
            yield f"{name}, workers: {workers}", job, count / M, "M tuples/s"


def sizes() -> Iterator[Case]:
    for workers in (1, 2):
        for name, (size, count) in SIZES.items():
            job = Job(seeded(count, f"payload_bytes: {size - 8}"), [DROP], {"it.executed": count}, workers)
            yield f"{name}, workers: {workers}", job, count * size / M, "MB/s"


def keys() -> Iterator[Case]:
    for name, options in KEYS.items():
        yield name, counting(10 * M, options), 10, "M tuples/s"


def tasks() -> Iterator[Case]:
    for workers in (1, 2, 4, 16):
        few = max(2, workers)
        shapes = [(count, min(count, few)) for count in (1, 10, 100, 1000)]
        for count, executors in shapes + [(count, count) for count in (10, 100, 1000) if count > few]:
            job = counting(5 * M, "keys: 10000", f"parallelism: {executors}, numTasks: {count}", workers)
            yield f"workers: {workers}, executors: {executors:,}, tasks: {count:,}", job, 5, "M tuples/s"


def files(folder: Path) -> Iterator[Case]:
    for name, (form, width, records) in FILES.items():
        packings = ["", "gzip", "UTF-16LE"] if name == form else [""]
        for packing in packings:
            given = write_input(folder, form, width, records // (2 if packing else 1), packing)
            spouts = [f"id: in, plugin: file, options: {{{given.options}}}"]
            job = Job(spouts, [DROP], {"it.executed": given.records})
            yield f"read {name}" + (packing and f" in {packing}"), job, given.megabytes, "MB/s"
            for written in () if packing else ("lines", "jsonl", "csv") if name == form else (form,):
                sink = f"id: it, plugin: file, from: in, options: {{path: {OUTPUT}, format: {written}}}"
                job = Job(spouts, [sink], {}, lines=given.records + (written == "csv"))
                yield f"read {name}, write {written}", job, given.megabytes, "MB/s"


def shell(arguments: str) -> str:
    command = [sys.executable, str(HERE / "width_child.py"), *arguments.split()]
    return f"plugin: shell, options: {{command: {command}, fields: [word]}}"


def plugins(folder: Path) -> Iterator[Case]:
    count = 15 * M
    for name, options in {"numbers": "", "rows": "fields: [a, b], values: [[1, one], [2, two]]"}.items():
        spouts = [f"id: in, plugin: generate, options: {{count: {count}, {options}}}"]
        yield f"generate {name}", Job(spouts, [DROP], {"it.executed": count}), count / M, "M tuples/s"
    splitters = {
        "split": ("plugin: split, parallelism: 2", "drop", 2 * M),
        "split and count": ("plugin: split, parallelism: 2", "count", 2 * M),
        "shell bolt, Python": (shell("split"), "drop", 10_000),
        "shell bolt, Python, no task ids": (shell("split no-task-ids"), "drop", 10_000),
    }
    for name, (splitter, last, lines) in splitters.items():
        given = write_input(folder, "lines", 20 if lines > M else 6, lines)
        spouts = [f"id: in, plugin: file, options: {{{given.options}}}"]
        bolts = [f"id: split, from: in, {splitter}", f"id: it, plugin: {last}, parallelism: 2, from: split"]
        yield name, Job(spouts, bolts, {"it.executed": given.words}), given.words / M, "M words/s"
    job = Job([f"id: in, {shell('10000')}"], [DROP], {"it.executed": 10_000})
    yield "shell spout, Python", job, 10_000 / M, "M tuples/s"


def sections(folder: Path) -> dict[str, Iterator[Case]]:
    """A case's input is there until the next is taken."""
    return {
        "Plugins": plugins(folder),
        "Files, by the size of the input's text": files(folder),
        "Groupings, to four executors": groupings(),
        "Sizes of tuples": sizes(),
        "Keys of `count`, for 10 million tuples": keys(),
        "Tasks of `count`, for 5 million tuples": tasks(),
    }


def measure(build: Path, folder: Path) -> Iterator[Figure]:
    for section, cases in sections(folder).items():
        for name, job, amount, unit in cases:
            yield Figure(section, name, unit, [amount / seconds for seconds in job.times(build, folder)])
