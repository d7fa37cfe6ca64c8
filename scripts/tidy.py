#!/usr/bin/env python3
"""Runs clang-tidy on a build's sources, except those that have passed as they are now.

A pass is remembered in the user's cache, so that all checkouts share it.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "halognn-tidy"
# From version 22 on it skips library headers, and takes half the time.
TIDY = "clang-tidy-22"


def output_of(command: list[str], folder: str | Path = ROOT) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


def key_of(unit: dict[str, str], tidy: list[str]) -> str:
    """Covers the checker, its settings, the flags and every file that the source includes."""
    flags = shlex.split(unit["command"])
    del flags[flags.index("-o") : flags.index("-o") + 2]
    included = shlex.split(output_of([*flags, "-M"], unit["directory"]).replace("\\\n", " "))[1:]
    parts = [" ".join([*tidy, *flags]).encode(), output_of([TIDY, "--version"]).encode()]
    parts += [Path(unit["directory"], name).read_bytes() for name in included]
    parts += [(ROOT / ".clang-tidy").read_bytes()]
    return hashlib.sha256(b"\0".join(parts).replace(bytes(ROOT), b"")).hexdigest()


def passes(unit: dict[str, str], tidy: list[str]) -> bool:
    mark = PASSES / key_of(unit, tidy)
    if mark.exists():
        return True
    result = subprocess.run([*tidy, unit["file"]], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, file=sys.stderr)
        return False
    mark.touch()
    return True


def main() -> None:
    build = Path(sys.argv[1])
    # Clang borrows GCC's omp.h.
    gcc_headers = output_of(["g++", "-print-file-name=include"]).strip()
    tidy = [TIDY, "-p", str(build), "--quiet", f"--extra-arg=-idirafter{gcc_headers}"]
    units = json.loads((build / "compile_commands.json").read_text())
    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: passes(unit, tidy), units))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
