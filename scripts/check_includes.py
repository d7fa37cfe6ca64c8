#!/usr/bin/env python3
"""Fails on an include that goes against the folder order, or takes a library out of its folder.

It also fails on two headers' types of one name, which the linker would silently take for one.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY_HOMES = {
    "mpi.h": {"comm/mpi"},
    "hwloc.h": {"comm/mpi"},
    "comm/mpi/progress_engine.h": {"comm/mpi"},
    "metis.h": {"partition"},
    "hdf5.h": {"graph"},
    "archive": {"datasets"},
    "curl/": {"datasets"},
    "unicode/": {"base", "datasets"},
    "libxsmm.h": {"aggregate"},
    "oneapi/": {"dense"},
    "hwy/": {"base", "aggregate", "dense", "bench"},
    "CLI/": {"cli"},
    "cusparse.h": {"aggregate"},
    "cublas": {"dense"},
}
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')
NAMESPACE_OR_TYPE = re.compile(
    r"^(?:namespace ([\w:]+)|(?:struct|class|enum class) (\w+) (?:final )?[{:])", re.MULTILINE
)


def folder_order(root: Path) -> list[str]:
    listed = re.search(r"set\(HALOGNN_FOLDERS([^)]+)\)", (root / "CMakeLists.txt").read_text())
    if listed is None:
        sys.exit("CMakeLists.txt does not set HALOGNN_FOLDERS")
    return listed[1].split()


def folder_of(path: Path, order: list[str]) -> str:
    """The innermost of the listed folders that holds the path."""
    return max((folder for folder in order if path.is_relative_to(folder)), key=len, default="")


def faults_in(path: Path, folder: str, order: list[str]) -> Iterator[str]:
    allowed = order[: order.index(folder) + 1]
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            continue
        bracket, header = include.groups()
        if bracket == '"' and (folder_of(Path(header), order) not in allowed or ".." in header):
            yield f"{path}:{number}: {folder} may include only from {', '.join(allowed)}"
        if "cuda" in header and "cuda" not in path.parts[-2:]:
            yield f"{path}:{number}: only a folder named cuda may include {header}"
        for prefix, homes in LIBRARY_HOMES.items():
            if header.startswith(prefix) and folder not in homes:
                yield f"{path}:{number}: {header} belongs in {', '.join(sorted(homes))}"


def repeated_types(headers: list[Path]) -> Iterator[str]:
    homes: dict[str, Path] = {}
    for path in headers:
        namespace = ""
        for opened, name in NAMESPACE_OR_TYPE.findall(path.read_text()):
            namespace = opened or namespace
            if name and (home := homes.setdefault(f"{namespace}::{name}", path)) != path:
                yield f"{path}: {home} has a type {name} too"


def main() -> None:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    order = folder_order(root)
    sources = {path for folder in order for path in (root / folder).rglob("*")}
    faults = [
        fault
        for path in sorted(sources)
        if path.suffix in {".h", ".cpp", ".cu"}
        for fault in faults_in(path, folder_of(path.relative_to(root), order), order)
    ]
    headers = [path for path in sources if path.suffix == ".h"] + list(root.glob("tests/**/*.h"))
    faults += repeated_types(sorted(headers))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
