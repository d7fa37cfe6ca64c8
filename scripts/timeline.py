"""Draws the file of 'train --trace', with a row for each rank."""

from typing import Any

from phases import COLOURS

SHOWN_EPOCHS = 3
Event = dict[str, Any]


def draw_timeline(axes: Any, events: list[Event]) -> None:
    """Shows some epochs from the middle of the run."""
    epochs = [event for event in events if event["name"] == "epoch" and event["pid"] == 0]
    shown = epochs[max(len(epochs) - SHOWN_EPOCHS, 0) // 2 :][:SHOWN_EPOCHS]
    if not shown:
        return
    start, end = shown[0]["ts"], shown[-1]["ts"] + shown[-1]["dur"]
    spans: dict[tuple[int, str], list[tuple[float, float]]] = {}
    for event in events:
        if event["ph"] == "X" and start - event["dur"] < event["ts"] < end:
            span = ((event["ts"] - start) / 1000, event["dur"] / 1000)
            spans.setdefault((event["pid"], event["cat"]), []).append(span)
    ranks = sorted({rank for rank, _ in spans})
    # A wait lies within a step, so it is drawn over it.
    for kind, colour in [("step", COLOURS["dense"]), ("wait", COLOURS["wait"])]:
        for rank in ranks:
            bars = spans.get((rank, kind), [])
            label = kind if rank == 0 else None
            axes.broken_barh(bars, (rank - 0.35, 0.7), facecolors=colour, label=label)
    for epoch in shown[1:]:
        axes.axvline((epoch["ts"] - start) / 1000, color="black", linewidth=1)
    axes.locator_params(axis="y", integer=True)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(
        xlim=(0, (end - start) / 1000), ylim=(ranks[-1] + 0.5, -0.5), xlabel="ms", ylabel="rank"
    )
    axes.set(title=f"{len(shown)} epoch(s) from the middle of the run")
