"""Measures Gale, against Flink in turns and by itself, and prints a table of medians and ranges.

Every run's result is checked, and a wrong one ends the benchmark. See docs/performance.md.
"""

import argparse
import os
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import chart
import checkpoints
import cluster
import connectors
import footprint
import logic
import peers
import width
from figures import Figure, print_table, write_json
from runs import output_of

PARTS: dict[str, Callable[[peers.Setting], Iterator[Figure]]] = {
    "peers": peers.measure,
    "footprint": footprint.measure,
    "checkpoints": lambda setting: checkpoints.measure(setting.build, setting.folder),
    "logic": lambda setting: logic.measure(setting.build, setting.folder),
    "width": lambda setting: width.measure(setting.build, setting.folder),
    "cluster": cluster.measure,
    "connectors": connectors.measure,
}


def write_bible(folder: Path) -> Path:
    verses = output_of(["bible", "-f", "gen1:1-rev22:21"], folder).splitlines()
    corpus = folder / "bible.txt"
    corpus.write_text("".join(verse.partition(" ")[2] + "\n" for verse in verses))
    return corpus


def machine() -> dict[str, object]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return {"processor": names[0] if names else platform.machine(), "cores": len(os.sched_getaffinity(0)),
            "system": platform.freedesktop_os_release()["PRETTY_NAME"]}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=PARTS, action="append", help="one part of it; may be repeated")
    parser.add_argument("--rounds", type=positive, default=3, help="runs of each workload (default: 3)")
    parser.add_argument("--seconds", type=positive, default=5, help="measured time of a run (default: 5)")
    parser.add_argument("--corpus", type=Path, help="the text (default: the King James Bible)")
    parser.add_argument("--no-flink", action="store_true", help="measure Gale alone")
    parser.add_argument("--out", type=Path, metavar="FOLDER",
                        help="for bench.json and the chart, bench.svg (default: the build folder)")
    arguments = parser.parse_args()
    if "peers" in (arguments.only or PARTS) and not arguments.no_flink and shutil.which("micromamba") is None:
        parser.error("Flink comes from conda-forge: install micromamba, or pass --no-flink")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    out = arguments.out or arguments.build
    out.mkdir(parents=True, exist_ok=True)
    figures: list[Figure] = []
    for name in arguments.only or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            corpus = arguments.corpus.resolve() if arguments.corpus else write_bible(Path(folder))
            figures += print_table(PARTS[name](peers.Setting(
                arguments.build.resolve(), Path(folder), corpus, arguments.seconds, arguments.rounds,
                not arguments.no_flink)))
        write_json(figures, machine(), out / "bench.json")
    if rates := [figure for figure in figures if figure.section == peers.RATES]:
        chart.draw(rates, out / "bench.svg")
    print(f"The figures are in {out / 'bench.json'}")


if __name__ == "__main__":
    main()
