"""A graph that is ready to train on."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, Self, Unpack

from halognn import _networkx, _pyg
from halognn._arrays import save_arrays
from halognn._flags import checked, flags_of, keyword_of
from halognn._folders import WorkFolder, absolute
from halognn._job import Display, run_job, show_result
from halognn._stored import Stored
from halognn._tables import Staging, TableLike
from halognn.errors import Error, InputError
from halognn.keywords import (
    FetchKeywords,
    GenerateKeywords,
    ImportKeywords,
    PartitionKeywords,
)


class Graph(Stored):
    """A dataset or a folder of shards. `Graph(path)` opens one, and the `from_` methods make one.

    Those take the flags of `halognn import` as keywords, and print what they made of each column
    unless `quiet` is set. Without `output`, the file is a temporary one that goes with the object,
    so `save` what you want to keep. HALOGNN_WORK names the folder for such files. The default is
    the system's, or the working folder in a Slurm allocation of several nodes, since all ranks must
    see it.

    A pickle of a temporary graph holds its files, and that of any other holds only its path.

    Ids that Arrow has no type for, such as NetworkX's tuples, are known only to the object that
    imported them, and to its shards and pickles. They come back as text from a graph that is
    opened later.

    Data or keywords that are refused raise `InputError`.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path)
        if "fingerprint" not in self.info:
            raise InputError(f"{self.path} is a model and no graph; open it with halognn.Run")

    @classmethod
    def _made_by(
        cls,
        command: str,
        keywords: Mapping[str, Any],
        quiet: bool,
        prepare: Callable[[Staging, dict[str, Any]], list[str | Path]],
        ranks: int = 1,
    ) -> Self:
        """`prepare` returns the command's first words, and takes the keywords that those hold."""
        own = dict(keywords)
        checked(command, dict.fromkeys(own))
        given = own.pop("output", None)
        folder = None if given is not None else WorkFolder()
        name = "parts" if command == "partition" else "graph.h5"
        output = folder.path / name if folder else absolute(given)
        last = {"output": output, "force": own.pop("force", None) or None}
        parent = next(place for place in output.parents if place.is_dir())
        with WorkFolder(parent) as scratch:
            staging = Staging(scratch)
            try:
                words = prepare(staging, own)
            except OSError as error:
                raise Error(f"cannot hand the data over in {parent}: {error}") from None
            display = Display(quiet, staging.names)
            show_result(run_job(command, words, own | last, display, ranks), display)
        graph = cls(output)
        graph._objects = staging.objects
        return graph

    @classmethod
    def from_tables(
        cls,
        nodes: TableLike = None,
        edges: TableLike = None,
        *,
        quiet: bool = False,
        **keywords: Unpack[ImportKeywords],
    ) -> Self:
        """From a table of edges, and one of nodes if they have features or labels.

        A table is a DataFrame of pandas or polars, an Arrow table or stream, the path of a Parquet
        or CSV file or of a folder of them, or a list of such shards. `features` may be an array.

        A table in memory is handed over as a binary file beside the graph, which is removed after
        the import. So the disk needs room for about one copy of it. Columns of Python objects are
        first converted by pyarrow, which takes one copy of them in memory.

        With several types of node, `nodes` is a dict of tables by type, and `edges` a dict by
        `(source type, edge type, target type)`. A `Table` gives one of them keywords of its own.
        A list of several `Table`s of one type is joined by id. A type whose table is `None` has the
        ids that the edges and keys name.
        """

        def prepare(staging: Staging, own: dict[str, Any]) -> list[str | Path]:
            config = staging.declare(nodes, edges, own)
            own.clear()
            return ["--config", config]

        return cls._made_by("import", keywords, quiet, prepare)

    @classmethod
    def from_arrays(
        cls,
        edge_index: Any = None,
        x: Any = None,
        y: Any = None,
        *,
        quiet: bool = False,
        **more: Any,
    ) -> Self:
        """From arrays of NumPy or PyTorch. The first three may also be SciPy's sparse matrices.

        `edge_index` has the shape (2, edges), `x` a row of features for each node, and `y` the
        labels. Further arrays go by their usual names, such as `train_mask`, `edge_weight` and
        `node_names`, and the other keywords are flags.

        Arrays go by position, so a Series or a DataFrame with an index of its own is refused.
        """
        flags = set(map(keyword_of, flags_of("import")))

        def is_array(name: str) -> bool:
            has_rows = hasattr(more[name], "shape") or isinstance(more[name], list | tuple | range)
            # As a flag, that one is for tables.
            return name == "num_nodes" or (has_rows and name not in flags - {"features"})

        arrays = {"edge_index": edge_index, "x": x, "y": y}
        arrays |= {name: more.pop(name) for name in list(filter(is_array, more))}
        if str(getattr(y, "dtype", "")) == "category":
            more.setdefault("task", "classes")
        return cls._from_arrays(arrays, more, quiet)

    @classmethod
    def _from_arrays(
        cls, arrays: dict[str, Any], keywords: Mapping[str, Any], quiet: bool, leave_out: str = ""
    ) -> Self:
        def prepare(staging: Staging, _: dict[str, Any]) -> list[str | Path]:
            given = {name: array for name, array in arrays.items() if array is not None}
            staging.names |= save_arrays(given, staging.folder / "arrays")
            staging.names["add edge_index.npy"] = "give edge_index"
            staging.names["leave it out with --ignore-files "] = leave_out or "do not pass "
            return [staging.folder / "arrays"]

        return cls._made_by("import", keywords, quiet, prepare)

    @classmethod
    def from_pyg(
        cls,
        data: Any,
        *,
        ignore: Collection[str] = (),
        quiet: bool = False,
        **keywords: Unpack[ImportKeywords],
    ) -> Self:
        """From PyTorch Geometric's `Data` or `HeteroData`. A node's id is its row.

        An attribute that would not be used is refused, unless `ignore` names it, as in `"pos"` or
        `"author.y"`.
        """
        ignored = [ignore] if isinstance(ignore, str) else ignore
        if not hasattr(data, "to_dict") or not hasattr(data, "num_nodes"):
            raise InputError(f"from_pyg takes Data or HeteroData, and no {type(data).__name__}")
        time = None if keywords.get("time_column") is None else str(keywords["time_column"])
        if not _pyg.needs_tables(data, ignored, time):
            return cls._from_arrays(_pyg.arrays_of(data, ignored), keywords, quiet, "pass ignore=")
        nodes, edges = _pyg.tables_of(data, ignored, time)
        return cls.from_tables(nodes, edges, quiet=quiet, **keywords)

    @classmethod
    def from_networkx(
        cls, graph: Any, *, quiet: bool = False, **keywords: Unpack[ImportKeywords]
    ) -> Self:
        """From a NetworkX graph, whose attributes are read as the columns of two tables.

        The edges of a graph without direction run both ways. Where some edges have a `weight`, one
        that lacks it weighs 1.
        """
        if not hasattr(graph, "is_multigraph"):
            raise InputError(f"from_networkx takes a graph, and no {type(graph).__name__}")
        nodes, edges, objects = _networkx.tables_of(graph)
        if not graph.is_directed() and not keywords.get("add_inverses"):
            keywords.setdefault("undirected", True)
        made = cls.from_tables(nodes, edges, quiet=quiet, **keywords)
        made._objects |= objects
        return made

    @classmethod
    def from_files(
        cls,
        source: str | os.PathLike[str] | None = None,
        *,
        quiet: bool = False,
        **keywords: Unpack[ImportKeywords],
    ) -> Self:
        """From any other source of `halognn import`, or from the tables that `config` declares."""
        words: list[str | Path] = [] if source is None else [absolute(source)]
        return cls._made_by("import", keywords, quiet, lambda *_: words)

    @classmethod
    def fetch(cls, name: str, *, quiet: bool = False, **keywords: Unpack[FetchKeywords]) -> Self:
        """Downloads a public dataset, such as `"ogbn-arxiv"`."""
        if name.startswith("-"):
            raise InputError(f"no dataset is called {name!r}; see 'halognn fetch --help'")
        return cls._made_by("fetch", keywords, quiet, lambda *_: [name])

    @classmethod
    def generate(cls, *, quiet: bool = False, **keywords: Unpack[GenerateKeywords]) -> Self:
        """Makes a synthetic graph, as with `like="arxiv"`."""
        return cls._made_by("generate", keywords, quiet, lambda *_: [])

    def partition(
        self,
        parts: int | None = None,
        *,
        ranks: int = 1,
        quiet: bool = False,
        **keywords: Unpack[PartitionKeywords],
    ) -> Self:
        """Cuts the graph into a shard for each rank, so that later jobs need not."""
        own = {"parts": parts, **keywords}
        shards = self._made_by("partition", own, quiet, lambda *_: [self.path], ranks)
        shards._objects = self._objects
        return shards

    def __repr__(self) -> str:
        counts = ", ".join(f"{self.info[key]} {key}" for key in ("nodes", "edges", "features"))
        return f"<halognn.Graph of {counts}, for {self.info['task']}>"


GraphLike = Graph | str | os.PathLike[str]


def as_graph(graph: GraphLike) -> Graph:
    if isinstance(graph, Graph):
        return graph
    if not isinstance(graph, str | os.PathLike):
        raise InputError(f"the graph is a {type(graph).__name__}; make a halognn.Graph of it first")
    return Graph(graph)
