"""Puts tables where the importer can read them, and declares them in a configuration file."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import pandas as pd

from halognn._arrays import save_features
from halognn._flags import checked
from halognn._folders import absolute
from halognn._frames import Objects, write_frame
from halognn.errors import InputError
from halognn.keywords import ImportKeywords

TableLike: TypeAlias = Any
"""A DataFrame of pandas or polars, anything that exports an Arrow stream, a dict of columns, the
path of a file or folder, or a list of these that are shards of one table."""

# What the importer says of a configuration file.
PHRASES = {
    "below its [[nodes]] or [[edges]]": "into its halognn.Table",
    "move it above the first table": "give it to from_tables",
    "[[nodes]]": "entry of nodes",
    "[[edges]]": "entry of edges",
    ", or pass --no-header if these are not names": "",
}


class Table:
    """One of a graph's several tables, with the keywords that concern only it.

    `keys` maps each column that is a foreign key to the type of node that it names.
    """

    def __init__(
        self,
        data: TableLike = None,
        *,
        keys: Mapping[str, str] | None = None,
        **keywords: Unpack[ImportKeywords],
    ) -> None:
        self.data = data
        if not isinstance(keys, Mapping | None):
            raise InputError('keys maps columns to types of node, as in keys={"race_id": "race"}')
        self.keys = dict(keys or {})
        self.keywords: dict[str, Any] = dict(keywords)


def _toml(value: object) -> str:
    # JSON spells strings and their lists as TOML does, but for one control code.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def with_rows_as_frame(table: TableLike) -> TableLike:
    """A list of records or of pairs is one table, and no list of shards."""
    first = table[0] if isinstance(table, list) and table else None
    if isinstance(first, Mapping) and any(map(pd.api.types.is_scalar, first.values())):
        return pd.DataFrame(table)
    if isinstance(first, tuple) and len(first) == 2:
        return pd.DataFrame(table, columns=["source", "target"])
    return table


class Staging:
    """The files of one command, and what its messages should call them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.names = dict(PHRASES)
        self.objects: Objects = {}
        self.config = folder / "import.toml"
        self.lines: list[str] = []

    def files_of(self, table: TableLike, name: str, of_nodes: bool) -> list[Path]:
        if _is_path(table):
            return [absolute(table)]
        table = with_rows_as_frame(table)
        if isinstance(table, list | tuple):
            if not table:
                raise InputError(f"{name} is an empty list; give a table")
            shards = (self.files_of(own, f"{name}[{at}]", of_nodes) for at, own in enumerate(table))
            return [file for files in shards for file in files]
        path = self._new_path()
        self.names[str(path)] = name
        write_frame(table, path, name, of_nodes, self.objects)
        return [path]

    def _new_path(self) -> Path:
        return self.folder / f"input-{len(self.names)}"

    def _add_line(self, line: str, table: str) -> None:
        self.lines.append(line)
        place = f"{self.config}, line {len(self.lines)}"
        self.names |= {f"{place}: ": f"{table}: " if table else "", place: table}

    def _add_keywords(self, keywords: Mapping[str, Any], table: str, data: list[Any]) -> None:
        """`data` has the tables that they concern, with any of nodes first."""
        keywords = dict(keywords)
        if (features := keywords.get("features")) is not None and not _is_path(features):
            name = f"the features of {table}" if table else "features"
            if isinstance(data[0], pd.DataFrame) and data[0].index.equals(
                getattr(features, "index", None)
            ):
                features = features.to_numpy()
            keywords["features"] = save_features(features, self._new_path(), name)
            self.names[str(keywords["features"])] = name
        # The file's own paths would start at its folder.
        for keyword in ("features", "for_model"):
            if keywords.get(keyword) is not None:
                keywords[keyword] = absolute(keywords[keyword])
        frames = [own for own in data if hasattr(own, "shape") and hasattr(own, "dtypes")]
        columns = {name for own in frames for name in getattr(own, "columns", ())}
        for flag, texts in checked("import", keywords).items():
            # As on a command line, commas separate names, unless a column has that very name.
            if isinstance(texts, str) and "," in texts and texts in columns:
                texts = [texts]
            self._add_line(f"{flag} = {_toml(texts)}", table)

    def _add_tables(self, kind: str, key: object, given: Any, roles: Mapping[str, object]) -> None:
        are_several = isinstance(given, list) and any(isinstance(own, Table) for own in given)
        for place, own in enumerate(given if are_several else [given]):
            name = f"{kind}[{key!r}]" + (f"[{place}]" if are_several else "")
            table = own if isinstance(own, Table) else Table(own)
            self._add_line(f"[[{kind}]]", name)
            for role, value in roles.items():
                self._add_line(f"{role} = {_toml(str(value))}", name)
            if table.data is not None:
                files = self.files_of(table.data, name, kind == "nodes")
                self._add_line(f"files = {_toml(list(map(str, files)))}", name)
            if table.keys:
                keys = ", ".join(
                    f"{{column = {_toml(str(column))}, target = {_toml(str(target))}}}"
                    for column, target in table.keys.items()
                )
                self._add_line(f"keys = [{keys}]", name)
            self._add_keywords(table.keywords, name, [table.data])

    def _add_types(self, nodes: Any, edges: Any) -> None:
        if not isinstance(nodes, Mapping | None) or not isinstance(edges, Mapping):
            raise InputError("with types of node, both nodes and edges must be dicts of tables")
        for ends in edges:
            if not isinstance(ends, tuple) or len(ends) not in (2, 3):
                raise InputError(
                    f"edges has the key {ends!r}; name the types of each table, as in "
                    '("user", "rates", "movie") or ("user", "movie")'
                )
        if nodes is None:
            nodes = {end: None for ends in edges for end in (ends[0], ends[-1])}
        for kind, given in nodes.items():
            self._add_tables("nodes", kind, given, {"type": kind})
        for ends, given in edges.items():
            keys = ("source", "type", "target") if len(ends) == 3 else ("source", "target")
            roles = dict(zip(keys, ends, strict=True))
            self._add_tables("edges", ends, given, roles)

    def declare(self, nodes: Any, edges: Any, keywords: Mapping[str, Any]) -> Path:
        """Returns the configuration file, which keeps names with commas whole."""
        if keywords.get("config") is not None:
            raise InputError("config is for Graph.from_files; give its settings as keywords")
        self.names[str(self.config)] = "the graph"
        # Without types, a table's own keywords are the graph's.
        nodes, of_nodes = _unwrapped(nodes)
        edges, of_edges = _unwrapped(edges)
        keywords = {**of_nodes, **of_edges, **keywords}
        self._add_keywords(keywords, "", [nodes, edges])
        if _has_types(nodes) or _has_types(edges):
            self._add_types(nodes, {} if edges is None else edges)
        elif edges is None:
            raise InputError("the graph has no edges; give from_tables a table of them")
        else:
            for kind, table in (("nodes", nodes), ("edges", edges)):
                if table is not None:
                    files = self.files_of(table, kind, kind == "nodes")
                    self._add_line(f"{kind} = {_toml(list(map(str, files)))}", "")
        self.config.write_text("\n".join(self.lines) + "\n", "utf-8", "surrogateescape")
        return self.config


def _unwrapped(table: Any) -> tuple[TableLike, dict[str, Any]]:
    if not isinstance(table, Table):
        return table, {}
    if table.keys:
        raise InputError("keys name types of node; give nodes as a dict of tables by type")
    return table.data, table.keywords


def _is_table(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and (isinstance(value[0], os.PathLike) or _is_frame(value[0]))
    return value is None or _is_path(value) or isinstance(value, Mapping) or _is_frame(value)


def _is_frame(value: object) -> bool:
    kind = type(value)
    return isinstance(value, Table) or hasattr(kind, "columns") or hasattr(kind, "schema")


def _has_types(tables: object) -> bool:
    """A dict holds either tables by their type, or the columns of one table."""
    if not isinstance(tables, Mapping):
        return False
    return any(isinstance(key, tuple) for key in tables) or all(map(_is_table, tables.values()))
