"""What an experiment hands to the page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]


@dataclass
class Table:
    name: str  # Of its CSV file.
    caption: str
    rows: list[Row] = field(default_factory=list)

    def where(self, **wanted: object) -> list[Row]:
        return [row for row in self.rows if all(row[key] == wanted[key] for key in wanted)]

    def distinct(self, key: str) -> list[Any]:
        return list(dict.fromkeys(row[key] for row in self.rows))


@dataclass
class Section:
    """The figure has a panel for each graph of the first table."""

    title: str
    text: str
    tables: list[Table]
    draw: Callable[[Any, str], None] | None = None  # Takes the axes and the graph.


def quotient(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top is not None and bottom else None
