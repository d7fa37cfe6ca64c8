"""A trained model, with the record of its training."""

import json
import os
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, Literal, Unpack, overload

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa

from halognn._folders import WorkFolder
from halognn._job import Display, run_job
from halognn._results import read_result, restored, restored_classes
from halognn._stored import Stored
from halognn._tables import Staging, TableLike, with_rows_as_frame
from halognn.errors import InputError
from halognn.graph import Graph, GraphLike, as_graph
from halognn.keywords import EvaluateKeywords, PredictKeywords


def ranks_for(graph: Graph, ranks: int | None) -> int:
    return int(graph.info.get("parts", 1)) if ranks is None else ranks


def _spelt_as_in(graph: Graph, pairs: TableLike) -> TableLike:
    """Replaces ids such as tuples by the texts under which the graph knows them."""
    pairs = with_rows_as_frame(pairs)
    if not graph._objects or not isinstance(pairs, pd.DataFrame | Mapping):
        return pairs
    texts = {node: text for text, node in graph._objects.items() if isinstance(node, Hashable)}
    return {
        name: [texts.get(own, own) if isinstance(own, Hashable) else own for own in column]
        for name, column in pairs.items()
    }


class Run(Stored):
    """The folder that `train` or `tune` wrote. `Run(path)` opens one, also the command line's.

    The methods that apply the model take the flags of `halognn predict` or `halognn evaluate` as
    keywords. They use one rank, or one for each shard, unless `ranks` says otherwise.

    A temporary folder goes with the object, so `save` what you want to keep. A script that ends on
    an exception keeps the runs that it has not saved, and prints where they are. A pickle of a
    temporary run holds its files, and that of any other holds only its path.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path)
        has_model = os.path.exists(self.path / "model.safetensors")
        if not has_model and os.path.exists(self.path / "checkpoint.h5"):
            raise InputError(f"{self.path} has no model yet; finish its training with resume=True")
        if "layers" not in self.info:
            raise InputError(f"{self.path} is a graph and no model; open it with halognn.Graph")

    def _file(self, name: str) -> Path:
        if not (self.path / name).is_file():
            raise InputError(f"{self.path} has no {name}")
        return self.path / name

    @property
    def summary(self) -> dict[str, Any]:
        """The run as a whole, such as its `valid` and `test` scores and its `settings`."""
        summary: dict[str, Any] = json.loads(self._file("summary.json").read_bytes())
        return summary

    @property
    def history(self) -> pd.DataFrame:
        """A row for each epoch, with its `loss`, and `valid` and `test` where it was evaluated."""
        return pd.DataFrame(map(json.loads, self._file("metrics.jsonl").read_bytes().splitlines()))

    @property
    def trials(self) -> pd.DataFrame:
        """After `tune`, a row for each choice of settings that it tried."""
        return pd.read_csv(self._file("trials.csv"), keep_default_na=False, na_values=[""])

    def _names(self, graph: Graph) -> dict[str, str]:
        return graph._called("the graph") | self._called("the run")

    def _write_outputs(
        self,
        graph: Graph,
        staging: Staging,
        words: list[str | Path],
        ranks: int | None,
        quiet: bool,
        keywords: Mapping[str, Any],
    ) -> Path:
        own = dict(keywords)
        if "output" in own or "force" in own:
            raise InputError("predictions are returned and not written; save them with to_csv")
        if own.get("pairs") is not None:
            pairs = _spelt_as_in(graph, own["pairs"])
            own["pairs"] = staging.files_of(pairs, "pairs", of_nodes=False)
        own["output"] = table = staging.folder / "predictions.csv"
        words = [self.path, graph.path, "--raw-ids", *words]
        display = Display(quiet, staging.names | self._names(graph))
        run_job("predict", words, own, display, ranks_for(graph, ranks))
        return table

    def _label_type(self, graph: Graph) -> str:
        trained = self.summary.get("label_type") if (self.path / "summary.json").is_file() else ""
        return str(trained or (graph.info["label_type"] if graph.info["classes"] else ""))

    def _ids(self, table: pa.Table, column: str, graph: Graph) -> "pd.Series[Any]":
        known = graph.info["id_types"]
        shared = known.get(
            "", next(iter(known.values()), "") if not graph.info["node_types"] else ""
        )

        def of_type(texts: pa.ChunkedArray, kind: str) -> "pd.Series[Any]":
            return restored(texts, known.get(kind, shared), graph._objects)

        if "type" not in table.column_names:
            ends = self.info["example_types"] or [""]
            return of_type(table[column], ends[0] if column == "source" else ends[-1])
        kinds = table["type"].unique().to_pylist()
        counts = [graph.info["node_types"][kind] for kind in kinds]
        starts = np.cumsum([0, *counts])
        pieces = [
            of_type(table[column].slice(start, count), kind)
            for start, count, kind in zip(starts, counts, kinds, strict=False)
        ]
        if len({str(piece.dtype) for piece in pieces}) > 1:
            pieces = [piece.astype(object) for piece in pieces]
        return pd.concat(pieces, ignore_index=True)

    def _frame_of(self, path: Path, graph: Graph) -> pd.DataFrame:
        of_classes = self.info["task"] == "classes"
        texts = ["id", "source", "target", "type", *(["prediction"] if of_classes else [])]
        table = read_result(path, texts)

        def column(name: str) -> "pd.Series[Any]":
            if name in ("id", "source", "target"):
                return self._ids(table, name, graph)
            if name == "prediction" and of_classes:
                objects = graph._objects | self._objects
                return restored_classes(table[name], self.info, self._label_type(graph), objects)
            return pd.Series(table[name].to_pandas())

        return pd.concat(map(column, table.column_names), axis="columns", keys=table.column_names)

    def predict(
        self,
        graph: GraphLike,
        *,
        pairs: TableLike = None,
        ranks: int | None = None,
        quiet: bool = False,
        **keywords: Unpack[PredictKeywords],
    ) -> pd.DataFrame:
        """A row for each node or labelled edge, with ids and classes in the types they came in.

        So a merge finds them, and labels that came as lists come back as lists. Those from CSV
        files come back as integers if all of them are written so. The result is always a DataFrame
        of pandas.

        A model of links scores the table of `pairs`, or recommends each node's `top` new links.
        """
        graph = as_graph(graph)
        with WorkFolder() as folder:
            own = {"pairs": pairs, **keywords}
            return self._frame_of(
                self._write_outputs(graph, Staging(folder), [], ranks, quiet, own), graph
            )

    def _matrix(
        self,
        name: str,
        graph: GraphLike,
        as_frame: bool,
        ranks: int | None,
        quiet: bool,
        keywords: Mapping[str, Any],
    ) -> Any:
        graph = as_graph(graph)
        with WorkFolder() as folder:
            path = folder / f"{name}.{'csv' if as_frame else 'npy'}"
            self._write_outputs(graph, Staging(folder), [f"--{name}", path], ranks, quiet, keywords)
            return self._frame_of(path, graph) if as_frame else np.load(path)

    @overload
    def embeddings(
        self,
        graph: GraphLike,
        *,
        as_frame: Literal[False] = False,
        ranks: int | None = None,
        quiet: bool = False,
        **keywords: Unpack[EvaluateKeywords],
    ) -> npt.NDArray[np.float32]: ...

    @overload
    def embeddings(
        self,
        graph: GraphLike,
        *,
        as_frame: Literal[True],
        ranks: int | None = None,
        quiet: bool = False,
        **keywords: Unpack[EvaluateKeywords],
    ) -> pd.DataFrame: ...

    def embeddings(
        self,
        graph: GraphLike,
        *,
        as_frame: bool = False,
        ranks: int | None = None,
        quiet: bool = False,
        **keywords: Unpack[EvaluateKeywords],
    ) -> Any:
        """The last hidden layer, with a row for each node in the graph's order.

        It is an array, or with `as_frame` a DataFrame that also has the ids.
        """
        return self._matrix("embeddings", graph, as_frame, ranks, quiet, keywords)

    def logits(
        self,
        graph: GraphLike,
        *,
        ranks: int | None = None,
        quiet: bool = False,
        **keywords: Unpack[EvaluateKeywords],
    ) -> npt.NDArray[np.float32]:
        """The last layer, in the order of the predictions and of `info["class_names"]`."""
        return np.asarray(self._matrix("logits", graph, False, ranks, quiet, keywords))

    def evaluate(
        self,
        graph: GraphLike,
        *,
        ranks: int | None = None,
        quiet: bool = False,
        **keywords: Unpack[EvaluateKeywords],
    ) -> dict[str, Any]:
        """The model's `scores` on each split of a labelled graph, and those of a `baseline`."""
        graph = as_graph(graph)
        words: list[str | Path] = [self.path, graph.path, "--json"]
        display = Display(quiet, self._names(graph))
        # With several ranks, it partitions the graph in its working folder.
        with WorkFolder() as folder:
            text = run_job("evaluate", words, keywords, display, ranks_for(graph, ranks), folder)
        scores: dict[str, Any] = json.loads(text)
        return scores

    def __repr__(self) -> str:
        return f"<halognn.Run of {self.info['model']} for {self.info['task']}, in {self.path}>"
