"""The made-up shop of the manual."""

import tempfile
from pathlib import Path

import pandas as pd

from halognn._job import Display, run_job


def example() -> dict[str, pd.DataFrame]:
    """The tables that `halognn example` writes, by name, such as "customers" and "friends"."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "shop")
        run_job("example", [], {"output": folder}, Display(quiet=True))
        return {path.stem: pd.read_csv(path) for path in sorted(folder.iterdir())}
