"""Trains graph neural networks on the whole graph, from DataFrames to predictions.

    graph = halognn.Graph.from_tables(nodes=people, edges=friends, split=(0.6, 0.2, 0.2))
    run = halognn.train(graph, model="sage", layers=3)
    predictions = run.predict(graph)

Keywords are the flags of the `halognn` program, with underscores, and `settings("train")` lists
them. That program does the work, as a child process, so it shares no library with this one.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from halognn.errors import Error, InputError, Interrupted, Stopped

if TYPE_CHECKING:
    from halognn._example import example
    from halognn._tables import Table
    from halognn.graph import Graph
    from halognn.run import Run
    from halognn.training import dry_run, settings, train, tune

__all__ = [
    "RECIPES",
    "Error",
    "Graph",
    "InputError",
    "Interrupted",
    "Run",
    "Stopped",
    "Table",
    "dry_run",
    "example",
    "settings",
    "train",
    "tune",
]

RECIPES = Path(__file__).parent / "native/share/halognn/recipes"
"""The folder of configuration files that `config=` takes."""

if not TYPE_CHECKING:
    # The command line starts here too, and should not wait for pandas.
    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("halognn")
        if name not in __all__:
            raise AttributeError(f"module 'halognn' has no attribute {name!r}")
        homes = {"Graph": "graph", "Run": "run", "Table": "_tables", "example": "_example"}
        return getattr(import_module(f"halognn.{homes.get(name, 'training')}"), name)

    def __dir__() -> list[str]:
        return __all__
