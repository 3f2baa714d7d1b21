"""Runs word count on Gale and on Flink in turns, and measures Gale's latency, checkpoints and plugins.

Every run's totals are checked, and a wrong one ends the benchmark. See docs/performance.md.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import checkpoints
import logic

HERE = Path(__file__).resolve().parent
WARMUP_SECONDS = 5  # As in FlinkPeer.java, where the JVM needs them.
COUNTERS = {"exactly-once": "count", "at-least-once": "own_count"}

Figures = dict[str, Any]


def output_of(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def run_gale(build: Path, topology: str, guarantee: str, folder: Path, settings: dict[str, str]) -> Figures:
    """Returns the figures that the topology prints."""
    command = [str(build / "bin/gale"), "run", str(HERE / topology), "--summary", "summary.json"]
    command += ["--plugins", str(build / "tests/bench/plugins")]
    for name, value in settings.items():
        command += ["--set", f"{name}={value}"]
    figures: Figures = json.loads(output_of(command, folder))
    summary = json.loads((folder / "summary.json").read_text())
    source = summary["components"]["source"]
    if summary["guarantee"] != guarantee or source["acked"] != source["emitted"]:
        sys.exit(f"{topology}: not every tuple was acked under {guarantee}: {summary}")
    return figures


def gale_words_per_second(build: Path, guarantee: str, corpus: Path, seconds: int, folder: Path) -> float:
    output = folder / "totals.jsonl"
    output.unlink(missing_ok=True)
    timing = {"warmup": f"{WARMUP_SECONDS}s", "seconds": f"{seconds}s"}
    settings = {"corpus": str(corpus), "counter": COUNTERS[guarantee], **timing}
    figures = run_gale(build, "wordcount.yaml", guarantee, folder, settings)
    with output.open(encoding="utf-8") as lines:
        totals = {row["word"]: row["count"] for row in map(json.loads, lines)}
    if sum(totals.values()) != figures["words"]:
        sys.exit(f"Gale counted {sum(totals.values())} words of {figures['words']}")
    return float(figures["per_second"])


def flink_words_per_second(corpus: Path, seconds: int, folder: Path) -> float:
    printed = output_of([str(HERE / "flink"), "wordcount", str(seconds), "2", str(corpus)], folder)
    return float(json.loads(printed.splitlines()[-1])["per_second"])


def write_bible(folder: Path) -> Path:
    verses = output_of(["bible", "-f", "gen1:1-rev22:21"], folder).splitlines()
    corpus = folder / "bible.txt"
    corpus.write_text("".join(verse.partition(" ")[2] + "\n" for verse in verses))
    return corpus


def spread(values: list[float], unit: float) -> str:
    low, middle, high = (value / unit for value in (min(values), statistics.median(values), max(values)))
    return f"{middle:6.2f}  ({low:.2f} to {high:.2f})"


def ratios(ours: list[float], theirs: list[float]) -> list[float]:
    """Round by round."""
    return [one / other for one, other in zip(ours, theirs)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--rounds", type=int, default=3, help="runs of each system (default: 3)")
    parser.add_argument("--seconds", type=int, default=8, help="measured time of a run (default: 8)")
    parser.add_argument("--only", choices=["words", "checkpoints", "logic"], help="one part of it")
    parser.add_argument("--corpus", type=Path, help="the text (default: the King James Bible)")
    parser.add_argument("--no-flink", action="store_true", help="measure Gale alone")
    arguments = parser.parse_args()
    if arguments.only in (None, "words") and not arguments.no_flink and shutil.which("micromamba") is None:
        parser.error("Flink comes from conda-forge: install micromamba, or pass --no-flink")
    return arguments


def report_words(build: Path, folder: Path, arguments: argparse.Namespace) -> None:
    exact: list[float] = []
    acked: list[float] = []
    flink: list[float] = []
    latencies: list[Figures] = []
    corpus = arguments.corpus.resolve() if arguments.corpus else write_bible(folder)
    for number in range(1, arguments.rounds + 1):
        print(f"round {number} of {arguments.rounds}", file=sys.stderr)
        exact.append(gale_words_per_second(build, "exactly-once", corpus, arguments.seconds, folder))
        acked.append(gale_words_per_second(build, "at-least-once", corpus, arguments.seconds, folder))
        if not arguments.no_flink:
            flink.append(flink_words_per_second(corpus, arguments.seconds, folder))
        timing = {"warmup": "1s", "seconds": f"{arguments.seconds}s"}
        latencies.append(run_gale(build, "latency.yaml", "at-least-once", folder, timing))

    print("Word count, millions of words a second: median (range)")
    print(f"  Gale, exactly-once         {spread(exact, 1e6)}")
    print(f"  Gale, every line acked     {spread(acked, 1e6)}")
    print(f"  exactly-once / acked       {spread(ratios(exact, acked), 1)}")
    if flink:
        print(f"  Flink, checkpoints on      {spread(flink, 1e6)}")
        print(f"  exactly-once / Flink       {spread(ratios(exact, flink), 1)}")
        print(f"  acked / Flink              {spread(ratios(acked, flink), 1)}")
    rate = statistics.median(run["per_second"] for run in latencies)
    print(f"Emit to ack over two hops at {rate:,.0f} tuples a second, milliseconds: median (range)")
    print(f"  median                     {spread([run['p50_us'] for run in latencies], 1e3)}")
    print(f"  99th percentile            {spread([run['p99_us'] for run in latencies], 1e3)}")


def main() -> None:
    arguments = parse_arguments()
    parts: dict[str, Callable[[Path, Path], None]] = {
        "words": lambda build, folder: report_words(build, folder, arguments),
        "checkpoints": checkpoints.report,
        "logic": logic.report,
    }
    for name in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](arguments.build.resolve(), Path(folder))


if __name__ == "__main__":
    main()
