"""What the benchmark's parts measure, and its two forms: a table and JSON."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Figure:
    section: str
    name: str
    unit: str
    runs: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.runs)


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_table(figures: Iterable[Figure]) -> list[Figure]:
    """Prints each as it comes, with the median and the range, and returns them all."""
    seen: list[Figure] = []
    for figure in figures:
        if not seen or seen[-1].section != figure.section:
            print(figure.section)
        spread = f"{rounded(min(figure.runs))} to {rounded(max(figure.runs))}" if len(figure.runs) > 1 else ""
        line = f"  {figure.name:<52}{rounded(figure.median):>9} {figure.unit:<14}{spread}"
        print(line.rstrip(), flush=True)
        seen.append(figure)
    return seen


def write_json(figures: list[Figure], machine: dict[str, object], path: Path) -> None:
    rows = [{**vars(figure), "median": figure.median} for figure in figures]
    path.write_text(json.dumps({"machine": machine, "figures": rows}, indent=1) + "\n")
