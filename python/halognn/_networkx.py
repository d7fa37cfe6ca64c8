"""A NetworkX graph as a table of nodes and one of edges, with a column for each attribute."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import pandas as pd


class _Named:
    """A node that is no plain number or string, such as a tuple, which Arrow takes for a list."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def _frame(ids: Mapping[str, list[Any]], attributes: Iterable[Mapping[Any, Any]]) -> pd.DataFrame:
    # Objects keep large whole numbers exact beside a missing one.
    own = pd.DataFrame(list(attributes), dtype=object)
    return pd.concat([pd.DataFrame(ids, dtype=object), own], axis="columns")


def tables_of(graph: Any) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, object]]:
    """Also returns the nodes by the texts that stand for them, unless they stand for themselves."""
    is_plain = any(all(isinstance(node, kind) for node in graph) for kind in (Integral, str))
    others = {} if is_plain else {repr(node): node for node in graph if not isinstance(node, str)}
    # A string stands for itself, unless another node is spelt so.
    others |= {repr(text): text for text in others if text in graph}
    ids = {node: node for node in graph} | {node: _Named(text) for text, node in others.items()}
    ends = list(graph.edges(data=True))
    # These names outrank any that an attribute may have.
    nodes = _frame({":ID": list(ids.values())}, graph.nodes.values())
    edges = _frame(
        {":START_ID": [ids[edge[0]] for edge in ends], ":END_ID": [ids[edge[1]] for edge in ends]},
        (edge[2] for edge in ends),
    )
    # NetworkX itself takes a missing weight for 1.
    if "weight" in edges:
        edges["weight"] = pd.Series([edge[2].get("weight", 1) for edge in ends], dtype=object)
    return nodes, edges, others
