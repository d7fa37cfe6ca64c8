"""The sizes of a sweep, and its graphs."""

import os
import tomllib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from product import PROGRAM, ROOT, Argument, unique_name

from artifact.steps import Result, Step

CATALOGUE = {
    "reddit": "reddit",
    "products": "ogbn-products",
    "proteins": "proteins",
    "papers": "ogbn-papers100M",
}


@dataclass(frozen=True)
class Size:
    stand_ins: dict[str, str]  # The flags of 'generate'. Without any, the real graphs are fetched.
    parts: list[int]  # Empty for the paper's.
    trained_ranks: list[int]  # For accuracy and memory, which sharing cores does not change.
    timed_epochs: int
    trained_epochs: int | None  # None for the paper's.
    gigabits: float  # Of each rank's link in the projection.
    am_scale: float  # AM is a stand-in at every size, and runs only on one socket.
    checked_turns: int = 1  # Of each run in the projection's check, which takes their median.
    # The rest are for the paper's exchange beside ours.
    seeds: int = 3
    compared_ranks: int = 16
    compared_epochs: int = 200
    waited_epochs: int = 30  # cd-5 needs ten to send all that it will.


SIZES = {
    "tiny": Size(
        {"products": "--nodes 1000 --edges 8000 --classes 4"},
        parts=[2, 4],
        trained_ranks=[2],
        timed_epochs=2,
        trained_epochs=2,
        gigabits=1,
        am_scale=0.002,
        seeds=1,
        compared_ranks=2,
        compared_epochs=12,
        waited_epochs=2,
    ),
    "quick": Size(
        {
            "reddit": "--scale 0.04 --classes 8",
            "products": "--scale 0.02",
            "proteins": "--scale 0.003 --classes 16",
            "papers": "--scale 0.0005",
        },
        parts=[2, 4, 16, 64, 128],
        trained_ranks=[4],
        timed_epochs=6,
        trained_epochs=30,
        gigabits=1,
        am_scale=0.1,
        checked_turns=3,
        compared_ranks=8,
    ),
    "paper": Size(
        {},
        parts=[],
        trained_ranks=[],
        timed_epochs=11,
        trained_epochs=None,
        gigabits=100,
        am_scale=1,
    ),
}


@dataclass(frozen=True)
class Graph:
    name: str
    paper_name: str  # Empty for a user's own.
    label: str
    step: Step
    path: Path

    def recipe(self) -> Path:
        return ROOT / f"recipes/distgnn-{self.paper_name or 'products'}.toml"

    def model_flags(self) -> list[Argument]:
        settings = tomllib.loads(self.recipe().read_text())
        keys = [key for key in ["model", "layers", "hidden", "bases"] if key in settings]
        return [word for key in keys for word in [f"--{key}", settings[key]]]

    def weight_count(self, sizes: Result) -> int:
        """Each of the recipes' layers has one matrix."""
        settings = tomllib.loads(self.recipe().read_text())
        hidden = [settings["hidden"]] * (settings["layers"] - 1)
        widths: list[int] = [sizes["features"], *hidden, sizes["classes"]]
        return sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))


def known_graph(name: str, flags: str | None, work: Path) -> Graph:
    """With the flags of 'generate' it is a stand-in."""
    path = work / f"{name}.h5"
    making: list[Argument] = (
        ["generate", "--like", name, *flags.split()] if flags else ["fetch", CATALOGUE[name]]
    )
    label = f"{name} stand-in" if flags else name
    step = Step(f"making {label}", [PROGRAM, *making, "-o", path, "--force"], makes=path)
    return Graph(name, name, label, step, path)


def own_graph(source: Path, work: Path) -> Graph:
    files = [file for file in [source, *source.rglob("*")] if file.exists()]
    version = str(sorted((str(file), file.stat().st_mtime_ns) for file in files))
    name = f"own-{unique_name(source)}"
    # The first word also keeps a spreadsheet from taking the name for a formula.
    label = f"your {os.fsencode(source.name).decode(errors='replace')}"
    is_dataset = source.suffix.lower() == ".h5"
    path = source if is_dataset else work / f"{name}.h5"
    reading: list[Argument] = (
        ["info", source]
        if is_dataset
        else ["import", source, "--undirected", "-o", path, "--force"]
    )
    step = Step(f"reading {label}", [PROGRAM, *reading], makes=path, version=version)
    return Graph(name, "", label, step, path)
