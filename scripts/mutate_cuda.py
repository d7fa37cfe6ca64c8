#!/usr/bin/env python3
"""Breaks the CUDA back end in one place at a time, and fails unless the tests notice.

It removes each wait and each record of an event, and swaps each leading dimension. Run
scripts/test.sh first. The sources and the build stay as they are.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
MUTATIONS = {
    "wait": (
        r"(?<=  )[\w.>()-]*(synchronise|wait_for|record)\(.*\);|(?<=  )cudaDeviceSynchronize\(\);",
        ";",
    ),
    "stride": (r"\b(left|right|result|matrix|to|from)\.stride\b", r"\1.rows"),
}


class Unit(NamedTuple):
    """A source file of the module that the tests load."""

    source: Path
    compiler: list[str]
    object_file: Path


def units() -> Iterator[Unit]:
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        *compiler, _, object_file, _, source = shlex.split(entry["command"])
        if re.search(r"(halognn_cuda_objects|fake_cuda)\.dir", object_file):
            yield Unit(Path(source), compiler, BUILD / object_file)


def survives(unit: Unit, text: str, others: list[Unit], folder: Path) -> bool:
    (folder / "mutant.cpp").write_text(text)
    objects = [other.object_file for other in others if other != unit]
    link: list[str | Path] = ["-shared", "-o", folder / "libhalognn_cuda.so", *objects, "-lfmt"]
    subprocess.run([*unit.compiler, "-O0", "-w", folder / "mutant.cpp", *link], check=True)
    (folder / "libnccl.so.2").symlink_to("libhalognn_cuda.so")
    return passes(folder)


def passes(module_folder: Path) -> bool:
    operations = [str(BUILD / "tests/device_tests"), "--gtest_fail_fast"]
    on_ranks = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "2"]
    return (
        passes_on("cusparse", [*operations, "--gtest_filter=Agg*"], module_folder)
        and passes_on(
            "nccl",
            [*on_ranks, str(BUILD / "tests/mpi_tests"), "--gtest_filter=Devices.*"],
            module_folder,
        )
        and passes_on("cuda", operations, module_folder)
    )


def passes_on(device: str, tests: list[str], module_folder: Path) -> bool:
    settings = {"LD_LIBRARY_PATH": str(module_folder), "HALOGNN_TEST_DEVICES": device}
    result = subprocess.run(
        tests, env=os.environ | settings, capture_output=True, timeout=300, check=False
    )
    if b"--device cuda needs" in result.stdout:
        sys.exit(f"the module did not load:\n{result.stdout.decode()}")
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most", type=int, default=sys.maxsize, help="mutants of each kind")
    options = parser.parse_args()
    if not passes(BUILD / "tests/fake_cuda"):
        sys.exit("the device tests fail even without a mutation")
    module = list(units())
    survivors = 0
    for pattern, replacement in MUTATIONS.values():
        sites = [
            (unit, match)
            for unit in module
            if unit.source.parent.name == "cuda"
            for match in re.finditer(pattern, unit.source.read_text())
        ]
        if not sites:
            sys.exit(f"nothing matches {pattern}")
        for unit, match in sites[: options.most]:
            before, after = match.string[: match.start()], match.string[match.end() :]
            with tempfile.TemporaryDirectory() as folder:
                mutant = before + match.expand(replacement) + after
                survived = survives(unit, mutant, module, Path(folder))
            survivors += survived
            place = f"{unit.source.relative_to(ROOT)}:{before.count(os.linesep) + 1}"
            print("SURVIVED" if survived else "caught  ", place, match[0], flush=True)
    sys.exit(survivors > 0)


if __name__ == "__main__":
    main()
