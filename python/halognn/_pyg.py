"""PyTorch Geometric's graphs as arrays or tables. Neither it nor PyTorch is imported."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from halognn._arrays import dense, is_sparse
from halognn._tables import Table
from halognn.errors import InputError

MASKS = ("train_mask", "val_mask", "valid_mask", "test_mask")

Tables = tuple[dict[str, Table], dict[tuple[str, str, str], Table]]


def _unused(name: str) -> InputError:
    return InputError(
        f"{name} would not be used; give it a name that is read, such as x, y, train_mask or "
        f"edge_attr, or pass ignore={[name]}"
    )


def _attributes(store: Any, ignored: Collection[str], prefix: str = "") -> dict[str, Any]:
    """Those that may describe nodes or edges, and not a remark such as a name."""
    found = {}
    for name, value in store.to_dict().items():
        if name in ignored or prefix + name in ignored:
            continue
        if isinstance(value, Mapping):
            raise _unused(prefix + name)
        if isinstance(value, list) or hasattr(value, "shape") or hasattr(value, "sparse_sizes"):
            found[name] = value
    return _with_edge_index(found)


def _with_edge_index(attributes: dict[str, Any]) -> dict[str, Any]:
    """ToSparseTensor leaves the edges as a matrix with a row for each target."""
    if (matrix := attributes.pop("adj_t", None)) is None or "edge_index" in attributes:
        return attributes
    if hasattr(matrix, "to_torch_sparse_coo_tensor"):
        matrix = matrix.to_torch_sparse_coo_tensor()
    entries = matrix.to_sparse_coo().coalesce()
    values = dense(entries.values(), "adj_t")
    attributes["edge_index"] = dense(entries.indices(), "adj_t")[::-1]
    if values.ndim > 1 or (values != 1).any():
        attributes["edge_attr" if values.ndim > 1 else "edge_weight"] = values
    return attributes


def arrays_of(data: Any, ignored: Collection[str]) -> dict[str, Any]:
    return _attributes(data, ignored) | {"num_nodes": data.num_nodes}


class _Store:
    """The attributes of one type of node or edge, as they become a table's columns."""

    def __init__(self, attributes: dict[str, Any], prefix: str, rows: int) -> None:
        self.left = attributes
        self.prefix = prefix
        self.rows = rows
        self.columns: dict[str, Any] = {}

    def _take_rows(self, name: str) -> Any:
        array = dense(self.left.pop(name), self.prefix + name)
        if array.ndim not in (1, 2) or len(array) != self.rows:
            raise InputError(
                f"{self.prefix}{name} has the shape {array.shape}; give it {self.rows} rows, or "
                f"pass ignore={[self.prefix + name]}"
            )
        return array.reshape(self.rows, -1)

    def take_column(self, name: str | None) -> str | None:
        if name is None or name not in self.left:
            return None
        array = self._take_rows(name)
        if array.shape[1] != 1:
            raise InputError(f"{self.prefix}{name} has {array.shape[1]} columns; keep one of them")
        self.columns[name] = array[:, 0]
        return name

    def take_vectors(self, name: str) -> str | None:
        if name not in self.left:
            return None
        array = self._take_rows(name)
        # Tables share a column of one name, which must then have one length.
        column = f"{name}_{array.shape[1]}"
        self.columns[column] = pa.FixedSizeListArray.from_arrays(array.ravel(), array.shape[1])
        return column

    def take_labels(self) -> list[str] | None:
        if "y" not in self.left:
            return None
        array = self._take_rows("y")
        # As among arrays, and unlike in tables, -1 beside just 0 and 1 is no label.
        unknown = (array == -1) & (set(np.unique(array).tolist()) == {-1, 0, 1})
        names = ["y"] if array.shape[1] == 1 else list(map(str, range(array.shape[1])))
        for place, name in enumerate(names):
            self.columns[name] = pa.array(array[:, place], mask=unknown[:, place])
        return names

    def table(self, **keywords: Any) -> Table:
        for name in self.left:
            raise _unused(self.prefix + name)
        return Table(pa.table(self.columns), **keywords)


def _node_table(
    attributes: dict[str, Any], prefix: str, rows: int | None, time: str | None
) -> Table:
    if rows is None:
        raise InputError(f"the number of nodes is unknown; set {prefix}num_nodes")
    store = _Store(attributes, prefix, rows)
    store.columns["id"] = np.arange(rows)
    features = store.left.pop("x", None)
    if features is not None and not is_sparse(features):
        features = dense(features, f"{prefix}x")
    labels = store.take_labels()
    for name in (*MASKS, time):
        store.take_column(name)
    return store.table(features=features, label_column=labels)


def _edge_table(attributes: dict[str, Any], prefix: str, time: str | None) -> Table | None:
    if "edge_index" not in attributes:
        raise InputError(f"{prefix}edge_index is missing; give the edges")
    ends = dense(attributes.pop("edge_index"), f"{prefix}edge_index")
    if ends.ndim != 2 or len(ends) != 2:
        raise InputError(f"{prefix}edge_index has the shape {ends.shape}; give it two rows")
    if ends.size == 0:
        return None
    store = _Store(attributes, prefix, ends.shape[1])
    store.columns |= {"source": ends[0], "target": ends[1]}
    # With that index, the labels are of other pairs than the edges.
    labels = None if "edge_label_index" in attributes else store.take_column("edge_label")
    for name in ("edge_weight", time):
        store.take_column(name)
    types = store.take_column("edge_type") if not prefix else None
    features = store.take_vectors("edge_attr")
    return store.table(edge_feature_columns=features, edge_label_column=labels, type_column=types)


def needs_tables(data: Any, ignored: Collection[str], time: str | None) -> bool:
    """Arrays have no types of node, no times and no labels of edges."""
    if hasattr(data, "edge_types") or time is not None:
        return True
    return "edge_label" in data.to_dict() and "edge_label" not in ignored


def _plain_tables(data: Any, ignored: Collection[str], time: str | None) -> tuple[Table, Table]:
    nodes = _attributes(data, ignored)
    edges = {name: nodes.pop(name) for name in list(nodes) if name.startswith("edge_")}
    if time in nodes and len(nodes[time]) != data.num_nodes:
        edges[time] = nodes.pop(time)
    if not (edge_table := _edge_table(edges, "", time)):
        raise InputError("edge_index is empty; give the graph edges")
    return _node_table(nodes, "", data.num_nodes, time), edge_table


def _typed_tables(data: Any, ignored: Collection[str], time: str | None) -> Tables:
    nodes = {
        kind: _node_table(_attributes(data[kind], ignored, f"{kind}."), f"{kind}.", rows, time)
        for kind in data.node_types
        if (rows := data[kind].num_nodes) != 0
    }
    relations = [relation for _, relation, _ in data.edge_types]
    edges = {}
    for source, relation, target in data.edge_types:
        # PyG tells types of edge apart by their ends too, and many are just called "to".
        name = relation if relations.count(relation) == 1 else f"{source} {relation} {target}"
        attributes = _attributes(data[source, relation, target], ignored, f"{name}.")
        if relation.startswith("rev_") and (target, relation[4:], source) in data.edge_types:
            attributes.pop("edge_label", None)  # ToUndirected copies them.
        if table := _edge_table(attributes, f"{name}.", time):
            edges[source, name, target] = table
    return nodes, edges


def tables_of(data: Any, ignored: Collection[str], time: str | None) -> tuple[Any, Any]:
    return (_typed_tables if hasattr(data, "edge_types") else _plain_tables)(data, ignored, time)
