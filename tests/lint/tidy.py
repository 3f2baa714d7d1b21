"""clang-tidy, a folder at a time.

Most of its time goes on library headers, so a folder's sources are checked as one file. They are pasted
together rather than included, since some checks look only at the main file. A folder that does not
compile that way, as when two files give a private helper one name, is checked file by file. One
that has passed is not checked again until something that it includes changes.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PREPROCESSOR_FLAG = re.compile(r"-[DI]|-isystem")


def read_flags(build: Path) -> dict[Path, list[str]]:
    """The include paths and definitions of all the targets in each source folder."""
    flags: dict[Path, list[str]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(build):  # One of CMake's own unity files.
            folder = Path(str(source.relative_to(build)).partition("/CMakeFiles/")[0])
        else:
            folder = source.parent.relative_to(Path.cwd())
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags[folder] += [word for word in words if PREPROCESSOR_FLAG.match(word)]
    return flags


def flags_for(folder: Path, flags: dict[Path, list[str]]) -> list[str]:
    """A folder that no target compiles, such as one of headers, may include anything."""
    chosen = flags.get(folder) or [flag for some in flags.values() for flag in some if flag[:2] != "-D"]
    return ["-std=c++20", f"-iquote{folder.resolve()}", *dict.fromkeys(chosen)]


def paste(files: list[Path], unit: Path) -> list[str]:
    """Writes the files as one, and returns where each of its lines came from."""
    lines: list[tuple[str, str]] = []
    for index, file in enumerate(files):
        if file.suffix in (".h", ".hpp"):
            lines.append((f'#include "{file.resolve()}"', f"{file}:1"))
            continue
        # Every plugin defines gale_plugin.
        lines.append((f"#define gale_plugin gale_plugin_{index}  // NOLINT", f"{file}:1"))
        lines += [(line, f"{file}:{n}") for n, line in enumerate(file.read_text().split("\n"), start=1)]
        lines.append(("#undef gale_plugin", f"{file}:1"))
    unit.parent.mkdir(parents=True, exist_ok=True)
    unit.write_text("".join(line + "\n" for line, _ in lines))
    return [origin for _, origin in lines]


def fingerprint(unit: Path, flags: list[str]) -> str:
    """Of all that a verdict depends on: the unit with everything it includes, the checks and the tool."""
    digest = hashlib.sha256(Path(".clang-tidy").read_bytes() + Path(__file__).read_bytes())
    digest.update(" ".join(flags).encode())
    # With -fdirectives-only, comments and macros stay as they were written.
    for command in (["clang-tidy-19", "--version"], ["g++", "-E", "-fdirectives-only", *flags, str(unit)]):
        result = subprocess.run(command, capture_output=True, check=False)
        digest.update(result.stdout if result.returncode == 0 else os.urandom(16))
    return digest.hexdigest()


def check(files: list[Path], flags: list[str], build: Path) -> str:
    """The findings in some files of one folder; empty if there are none."""
    folder = files[0].parent
    unit = build / "lint" / folder / "unit.cpp"
    origins = paste(files, unit)
    passed = unit.with_name(fingerprint(unit, flags) + ".passed")
    if passed.exists():
        return ""
    own_headers = f"--header-filter=/{re.escape(str(folder))}/[^/]*$"
    command = ["clang-tidy-19", "--quiet", "--config-file=.clang-tidy", own_headers, str(unit), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        passed.touch()
        return ""
    if "error: redefinition of" in result.stdout or "is ambiguous" in result.stdout:
        sources = [file for file in files if file.suffix == ".cpp"]
        if len(sources) > 1:
            parts = [[source] for source in sources] + [[file for file in files if file not in sources]]
            return "".join(check(part, flags, build) for part in parts if part)
    findings = re.sub(re.escape(str(unit)) + r":(\d+)", lambda at: origins[int(at[1]) - 1], result.stdout)
    return findings or f"clang-tidy failed on {folder}:\n{result.stderr}"


def passes(files: list[Path], build: Path) -> bool:
    flags = read_flags(build)
    folders: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        if file.suffix == ".c":  # The checks are for C++; the compiler's warnings cover C.
            continue
        folders[file.parent].append(file)
    largest_first = sorted(folders.values(), key=lambda some: -sum(file.stat().st_size for file in some))

    def report(some: list[Path]) -> bool:
        findings = check(some, flags_for(some[0].parent, flags), build)
        print(findings, end="", flush=True)
        return not findings

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(report, largest_first)))
