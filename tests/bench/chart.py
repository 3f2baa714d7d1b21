"""Draws the throughput of Gale and of Flink: a bar to the median, and a line over the range."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure as Drawing

from figures import Figure, rounded


def draw(rates: list[Figure], path: Path) -> None:
    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gale"})
    workloads = list(dict.fromkeys(rate.name.partition(",")[0] for rate in rates))
    shown = sorted((rate for rate in rates if "two workers" not in rate.name),
                   key=lambda rate: (workloads.index(rate.name.partition(",")[0]), "Flink" in rate.name))
    drawing = Drawing(figsize=(8, 3.6), layout="tight")
    axes = drawing.subplots()
    below = [rate.median - min(rate.runs) for rate in shown]
    above = [max(rate.runs) - rate.median for rate in shown]
    bars = axes.barh([rate.name for rate in shown], [rate.median for rate in shown], xerr=[below, above],
                     color=["#999999" if "Flink" in rate.name else "#2a7ab0" for rate in shown])
    axes.bar_label(bars, [rounded(rate.median) for rate in shown], padding=4)
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.set_xlabel("millions a second")
    axes.spines[["top", "right"]].set_visible(False)
    drawing.savefig(path, metadata={"Date": None, "Creator": None})
