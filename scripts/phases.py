"""Draws where an epoch's time goes."""

from collections.abc import Sequence
from typing import Any

COLOURS = {"aggregation": "#4c566a", "dense": "#88a0c0", "packing": "#ebcb8b", "wait": "#bf616a"}


def phase_milliseconds(summary: dict[str, Any]) -> dict[str, float]:
    """The mean over ranks and epochs."""
    scale = 1000 / summary["epochs"] / summary["ranks"]
    return {phase: scale * summary["total"][f"{phase}_seconds"] for phase in COLOURS}


def draw_phases(axes: Any, names: list[str], times: Sequence[dict[str, float]]) -> None:
    places = range(len(times))
    done = [0.0] * len(times)
    for phase, colour in COLOURS.items():
        widths = [each[phase] for each in times]
        axes.barh(places, widths, left=done, height=0.6, color=colour, label=phase)
        done = [before + width for before, width in zip(done, widths, strict=True)]
    axes.set_yticks(places, names)
    axes.set_xlim(0, 1.05 * max(done, default=1))
