"""A topology that is timed from start to exit, with the counts that it must reach."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from runs import expect, gale_command, seconds_for, summary_in

OUTPUT = "output"  # The file for a job to write.
RUNS = 3
PATIENCE = 6  # A job is not run again once it has taken this many seconds.


@dataclass
class Job:
    spouts: list[str]  # Each is a YAML map without its braces.
    bolts: list[str]
    counts: dict[str, int]  # By "COMPONENT.COUNTER" of the summary.
    workers: int = 1
    lines: int | None = None  # In the output.

    def prepare(self, build: Path, folder: Path) -> list[str]:
        """Clears what the last run left, and returns the command."""
        shutil.rmtree(folder / ".gale", ignore_errors=True)
        (folder / OUTPUT).unlink(missing_ok=True)
        text = f"name: bench\nconfig: {{topology.workers: {self.workers}}}\n"
        for kind, components in (("spouts", self.spouts), ("bolts", self.bolts)):
            text += f"{kind}: [" + ", ".join(f"{{{component}}}" for component in components) + "]\n"
        (folder / "topology.yaml").write_text(text)
        return gale_command(build, folder / "topology.yaml")

    def time(self, build: Path, folder: Path) -> float:
        seconds = seconds_for(self.prepare(build, folder), folder)
        components = summary_in(folder)["components"]
        for name, wanted in self.counts.items():
            component, _, counter = name.partition(".")
            expect(f"{name} of {self}", components[component][counter], wanted)
        if self.lines is not None:
            expect(f"the lines of {self}", (folder / OUTPUT).read_bytes().count(b"\n"), self.lines)
        return seconds

    def times(self, build: Path, folder: Path) -> list[float]:
        times: list[float] = []
        while len(times) < RUNS and sum(times) < PATIENCE:
            times.append(self.time(build, folder))
        return times
