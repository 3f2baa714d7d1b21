"""A folder of runtime/ includes only the layers before it; the SDK and plugins include none of them."""

import re
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def read_layers() -> list[str]:
    listed = re.search(r"set\(layers\s([^)]*)\)", Path("runtime/CMakeLists.txt").read_text())
    if listed is None:
        raise SystemExit("runtime/CMakeLists.txt does not set `layers`")
    return listed[1].split()


def layer_of(included: str, file: Path) -> str | None:
    """The folder of runtime/ in which an include is found, if it is found in one."""
    runtime = Path("runtime").resolve()
    for base in (file.parent, runtime, Path()):
        header = (base / included).resolve()
        if header.is_file():
            return header.relative_to(runtime).parts[0] if header.is_relative_to(runtime) else None
    return None


def faults(file: Path, layers: list[str]) -> Iterator[str]:
    allowed = []
    if file.parts[0] == "runtime":
        if file.parts[1] not in layers:
            yield f"{file}: its folder is not among the `layers` of runtime/CMakeLists.txt"
            return
        allowed = layers[: layers.index(file.parts[1]) + 1]
    for number, line in enumerate(file.read_text().splitlines(), start=1):
        include = INCLUDE.match(line)
        layer = layer_of(include[1], file) if include else None
        if layer is not None and layer not in allowed:
            yield f"{file}:{number}: {file.parent} may not use runtime/{layer}"


def passes(files: list[Path]) -> bool:
    layers = read_layers()
    found = [fault for file in files if file.parts[0] != "tests" for fault in faults(file, layers)]
    for fault in found:
        print(fault)
    return not found
