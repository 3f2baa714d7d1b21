"""Runs each workload of FlinkPeer.java on Gale and on Flink in turns, and checks every run's totals."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from figures import Figure
from runs import HERE, expect, gale_command, output_of, seconds_for, summary_in

RATES, RATIOS = "Throughput", "Gale over Flink, round by round"
WORD_COUNT = HERE / "file.yaml"


@dataclass
class Setting:
    build: Path
    folder: Path
    corpus: Path
    seconds: int
    rounds: int
    with_flink: bool


def totals_in(output: Path) -> dict[object, int]:
    """A key's last line has its total. The key is all its other fields."""
    with output.open(encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    output.unlink()
    totals: dict[object, int] = {}
    for row in rows:
        key = tuple(value for field, value in row.items() if field != "count")
        expect(f"the total of {key} rises", row["count"] > totals.get(key, 0), True)
        totals[key] = row["count"]
    return totals


def on_gale(setting: Setting, workload: str, guarantee: str, workers: int = 1, links: str = "tcp",
            **values: object) -> float:
    timing = {"warmup": "1s", "seconds": f"{setting.seconds}s"}
    command = gale_command(setting.build, HERE / f"{workload}.yaml", **timing, **values)
    if workers > 1:
        command = ["env", f"GALE_LINKS={links}", *command, "-c", f"topology.workers={workers}"]
    spouts = list(map(json.loads, output_of(command, setting.folder).splitlines()))
    summary = summary_in(setting.folder)
    source = summary["components"]["source"]
    expect(f"{workload}'s guarantee", summary["guarantee"], guarantee)
    expect(f"{workload}'s acks", source["acked"], source["emitted"])
    expect(f"{workload}'s total", sum(totals_in(setting.folder / "totals.jsonl").values()),
           sum(spout["expected"] for spout in spouts))
    return float(sum(spout["per_second"] for spout in spouts))


def on_flink(setting: Setting, workload: str, parallelism: int) -> float:
    """The job checks its own totals. Bytes are its faster payload."""
    command = ["env", "JAVA_OPTS=-Dbytes=true", str(HERE / "flink"), workload, str(setting.seconds)]
    printed = output_of([*command, str(parallelism), str(setting.corpus)], setting.folder)
    return float(json.loads(printed.splitlines()[-1])["per_second"])


def write_gigabyte(setting: Setting) -> tuple[Path, Counter[object]]:
    """The corpus over and over, and its words' totals."""
    text = setting.corpus.read_bytes().rstrip() + b"\n"
    copies = -(-10**9 // len(text))
    path = setting.folder / "gigabyte.txt"
    with path.open("wb") as large:
        large.writelines([text] * copies)
        os.fsync(large)  # Or it would be written out during the runs.
    return path, Counter({(word.decode(),): count * copies for word, count in Counter(text.split()).items()})


def from_file(setting: Setting, path: Path, totals: Counter[object], counters: int) -> float:
    output_of(["wc", "-l", str(path)], setting.folder)  # It brings the file into the page cache.
    command = gale_command(setting.build, WORD_COUNT, input=path, output="totals.jsonl", counters=counters)
    seconds = seconds_for(command, setting.folder)
    expect("the file's guarantee", summary_in(setting.folder)["guarantee"], "exactly-once")
    expect("the file's totals are right", totals_in(setting.folder / "totals.jsonl") == totals, True)
    return totals.total() / seconds


def turns(setting: Setting) -> dict[str, dict[str, Callable[[], float]]]:
    """By workload and by name. The machine drifts, so what is compared runs close together."""
    exact = partial(on_gale, setting, guarantee="exactly-once")
    acked = partial(on_gale, setting, guarantee="at-least-once")
    words = partial(exact, "wordcount", counter="count", corpus=setting.corpus)
    of_file = partial(from_file, setting, *write_gigabyte(setting))
    return {
        "word count": {
            "two workers": partial(words, workers=2),
            "exactly-once": words,
            "Flink": partial(on_flink, setting, "wordcount", 2),
            "from a 1 GB file": partial(of_file, counters=2),
            "from it to four counters": partial(of_file, counters=4),
            "acked": partial(acked, "wordcount", counter="own_count", corpus=setting.corpus),
        },
        "window": {
            "two workers": partial(exact, "window", workers=2),
            "exactly-once": partial(exact, "window"),
            "Flink": partial(on_flink, setting, "window", 2),
        },
        "chain": {
            "two workers": partial(exact, "chain", workers=2, counter="tally"),
            "exactly-once": partial(exact, "chain", counter="tally"),
            "Flink": partial(on_flink, setting, "chain", 1),
            "acked": partial(acked, "chain", counter="own_tally"),
        },
    }


def measure(setting: Setting) -> Iterator[Figure]:
    runs = {(workload, name): run for workload, named in turns(setting).items() for name, run in named.items()
            if name != "Flink" or setting.with_flink}
    rates: dict[tuple[str, str], list[float]] = {key: [] for key in runs}
    for number in range(1, setting.rounds + 1):
        print(f"round {number} of {setting.rounds}", file=sys.stderr)
        for key, run in runs.items():
            rates[key].append(run() / 1e6)

    def ratios(workload: str, name: str, other: str) -> list[float]:
        return [ours / theirs for ours, theirs in zip(rates[workload, name], rates[workload, other])]

    yield from (Figure(RATES, ", ".join(key), "M/s", values) for key, values in rates.items())
    for workload, name in rates:
        if setting.with_flink and name not in ("Flink", "two workers"):
            yield Figure(RATIOS, f"{workload}, {name}", "times", ratios(workload, name, "Flink"))
    for workload, name in rates:
        if name == "two workers":
            yield Figure("Two workers over TCP, against one", workload, "times",
                         ratios(workload, name, "exactly-once"))
