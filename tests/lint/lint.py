"""Runs every linter on the repository or on some of its folders. Start it with `./dev lint`."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import layering
import tidy

ROOT = Path(__file__).resolve().parents[2]


def files_under(folders: list[Path]) -> list[Path]:
    """Relative to the root, and without what builds and runs leave behind."""
    found = []
    for folder in folders:
        for parent, children, names in os.walk(folder):
            children[:] = [name for name in children if not is_generated(Path(parent, name))]
            found += [Path(parent, name).relative_to(ROOT) for name in names]
    return sorted(set(found))


def is_generated(folder: Path) -> bool:
    return folder.name in (".git", ".gale") or (folder / "CMakeCache.txt").exists()


def is_shell_script(file: Path) -> bool:
    with file.open("rb") as text:
        first_line = text.readline(80)
    return first_line.startswith(b"#!") and first_line.rstrip().endswith(b"sh")


def is_test_code(file: Path) -> bool:
    return file.parts[0] == "tests" and file.parts[1] not in ("bench", "lint")


def passes(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files], check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a build folder configured with tests")
    parser.add_argument("folders", type=Path, nargs="*", default=[ROOT])
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    folders = [folder.resolve() for folder in arguments.folders]
    for folder in folders:
        if not folder.is_dir() or not folder.is_relative_to(ROOT):
            parser.error(f"{folder} is not a folder of this repository")

    os.chdir(ROOT)
    files = files_under(folders)
    native = [file for file in files if file.suffix in (".c", ".h", ".cpp", ".hpp")]
    python = [file for file in files if file.suffix == ".py"]
    typed = [file for file in python if not is_test_code(file)]
    verdicts = {
        "clang-format": passes(["clang-format-19", "--dry-run", "--Werror"], native),
        "layering": layering.passes(native),
        "shellcheck": passes(["shellcheck"], [file for file in files if is_shell_script(file)]),
        "flake8": passes(["flake8"], python),
        "mypy": passes(["mypy", "--strict", "--no-error-summary", f"--cache-dir={build}/mypy"], typed),
        "clang-tidy": tidy.passes(native, build),
    }
    failed = [name for name, passed in verdicts.items() if not passed]
    print("lint failed: " + ", ".join(failed) if failed else "lint passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
