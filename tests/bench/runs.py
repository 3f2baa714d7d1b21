"""Starts `gale run` and other commands for the benchmark. One that fails ends it."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


def output_of(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def seconds_for(command: list[str], folder: Path) -> float:
    started = time.monotonic()
    output_of(command, folder)
    return time.monotonic() - started


def gale_command(build: Path, topology: Path, **settings: object) -> list[str]:
    """It has the benchmark's plugins, and leaves a summary. Each setting is a `--set`."""
    command = [str(build / "bin/gale"), "run", str(topology), "--summary", "summary.json"]
    command += ["--plugins", str(build / "tests/bench/plugins")]
    for name, value in settings.items():
        command += ["--set", f"{name}={value}"]
    return command


def summary_in(folder: Path) -> dict[str, Any]:
    summary: dict[str, Any] = json.loads((folder / "summary.json").read_text())
    return summary


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: found {found}, expected {wanted}")
