"""Times full-graph training in DGL or PyG on a halognn dataset, and prints the result as JSON.

The model has the peer's stock layers, in float32 with dense features. An epoch is the forward pass,
loss, backward pass and Adam step. `epoch_seconds` is the median without the first epoch, and
`training_seconds` the sum of all. `peak_rss_bytes` is the process's peak up to then, and
`aggregation_seconds` the median of three plain sums at the hidden width, after one to warm up.
"""

import argparse
import json
import resource
import statistics
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import h5py
import torch

ATTENTION_DROPOUT = 0.5
NORMS = {"none": torch.nn.Identity, "batch": torch.nn.BatchNorm1d, "layer": torch.nn.LayerNorm}


def read_list(file: h5py.File, name: str) -> tuple[torch.Tensor, torch.Tensor]:
    """Each entry's row, and the entries."""
    offsets = torch.from_numpy(file[f"{name}_offsets"][:])
    rows = torch.arange(len(offsets) - 1, dtype=torch.int32).repeat_interleave(offsets.diff())
    return rows, torch.from_numpy(file[name][:]).int()


def read_edges(file: h5py.File) -> tuple[torch.Tensor, torch.Tensor]:
    """Destinations and sources, from a dataset or from the shard of a one-part partition."""
    return read_list(file, "sources" if "sources" in file else "owned_to_owned")


def read_features(file: h5py.File, nodes: int) -> torch.Tensor:
    """Dense, as both peers' own datasets give them."""
    values = torch.from_numpy(file["features"][:])
    if "feature_columns" not in file:
        return values.view(nodes, -1)
    width = json.loads(file["header"][:].tobytes())["dataset"]["features"]
    cells = torch.stack(read_list(file, "feature_columns"))
    return torch.sparse_coo_tensor(cells, values, (nodes, width)).to_dense()


class Dgl:
    """Uses 32-bit ids, DGL's faster and smaller choice."""

    def __init__(self, file: h5py.File, nodes: int, options: argparse.Namespace) -> None:
        import dgl

        dgl.use_libxsmm(not options.no_xsmm)
        destinations, sources = read_edges(file)
        self.model = options.model
        self.graph = dgl.graph((sources, destinations), num_nodes=nodes)
        if self.model in ["gcn", "gat"]:
            self.graph = self.graph.remove_self_loop().add_self_loop()
        self.graph.create_formats_()

    def layer(self, inputs: int, outputs: int) -> Any:
        from dgl import nn

        if self.model == "gcn":
            return nn.GraphConv(inputs, outputs)
        if self.model == "gat":
            return nn.GATConv(inputs, outputs, num_heads=1, attn_drop=ATTENTION_DROPOUT)
        return nn.SAGEConv(inputs, outputs, "mean" if self.model == "sage" else "gcn")

    def apply(self, layer: Any, values: torch.Tensor) -> torch.Tensor:
        return layer(self.graph, values).flatten(1)

    def sum_neighbours(self, values: torch.Tensor) -> torch.Tensor:
        from dgl import ops

        return ops.copy_u_sum(self.graph, values)


class RelationalDgl(Dgl):
    """Has the edges sorted by type, DGL's faster choice."""

    def __init__(self, file: h5py.File, nodes: int, options: argparse.Namespace) -> None:
        import dgl

        dgl.use_libxsmm(not options.no_xsmm)
        self.bases = options.bases
        self.types, order = torch.from_numpy(file["edge_types"][:]).sort()
        destinations, sources = (ends[order] for ends in read_edges(file))
        self.graph = dgl.graph((sources, destinations), num_nodes=nodes)
        self.graph.create_formats_()
        means = self.types.long() * nodes + destinations
        _, mean_of_edge, sizes = means.unique(return_inverse=True, return_counts=True)
        self.shares = (1 / sizes[mean_of_edge]).unsqueeze(1)

    def layer(self, inputs: int, outputs: int) -> Any:
        from dgl import nn

        form = "basis" if self.bases else None
        return nn.RelGraphConv(inputs, outputs, int(self.types.max()) + 1, form, self.bases)

    def apply(self, layer: Any, values: torch.Tensor) -> torch.Tensor:
        return layer(self.graph, values, self.types, self.shares, presorted=True)


class Pyg:
    def __init__(self, file: h5py.File, nodes: int, options: argparse.Namespace) -> None:
        from torch_geometric import utils

        self.model = options.model
        edges = torch.stack(read_edges(file)).long()
        if self.model == "sage-gcn":
            edges, _ = utils.add_self_loops(edges, num_nodes=nodes)
        if options.adjacency == "torch-sparse":
            from torch_sparse import SparseTensor

            self.graph = SparseTensor.from_edge_index(edges, sparse_sizes=(nodes, nodes))
        else:
            self.graph = utils.to_torch_csr_tensor(edges, size=nodes)

    def layer(self, inputs: int, outputs: int) -> Any:
        from torch_geometric import nn

        if self.model == "gcn":
            return nn.GCNConv(inputs, outputs, cached=True)
        if self.model == "gat":
            return nn.GATConv(inputs, outputs, dropout=ATTENTION_DROPOUT)
        return nn.SAGEConv(inputs, outputs, root_weight=self.model == "sage")

    def apply(self, layer: Any, values: torch.Tensor) -> torch.Tensor:
        return layer(values, self.graph)

    def sum_neighbours(self, values: torch.Tensor) -> torch.Tensor:
        from torch_geometric import nn

        return nn.SimpleConv()(values, self.graph)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["dgl", "pyg"])
    parser.add_argument("dataset")
    models = ["gat", "gcn", "rgcn", "sage", "sage-gcn"]
    parser.add_argument("--model", choices=models, required=True)
    parser.add_argument("--bases", type=int)
    parser.add_argument("--norm", choices=NORMS, default="none")
    parser.add_argument("--residual", action="store_true")
    parser.add_argument("--dropout", type=float, default=0.5)
    for name in ["--layers", "--hidden", "--epochs"]:
        parser.add_argument(name, type=int, required=True)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--no-xsmm", action="store_true", help="DGL without DistGNN's kernel")
    forms = ["csr", "torch-sparse"]
    parser.add_argument("--adjacency", choices=forms, default="csr", help="PyG's form of the graph")
    options = parser.parse_args()
    if (options.peer, options.model) == ("pyg", "rgcn"):
        parser.error("rgcn is timed only in dgl")
    return options


def times_of(work: Callable[[], float], repeats: int) -> list[float]:
    """`work` returns a number from its result, so that a GPU has finished."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return seconds


def main() -> None:
    options = parse_options()
    torch.set_num_threads(options.threads)
    with h5py.File(options.dataset) as file:
        labels = torch.from_numpy(file["labels"][:]).long()
        in_dgl = RelationalDgl if options.model == "rgcn" else Dgl
        kind: type[Dgl] | type[Pyg] = in_dgl if options.peer == "dgl" else Pyg
        peer = kind(file, len(labels), options)
        features = read_features(file, len(labels))
        training = torch.from_numpy(file["splits"][:] & 1).nonzero().flatten()

    widths = [features.shape[1], *[options.hidden] * (options.layers - 1), int(labels.max()) + 1]
    layers = torch.nn.ModuleList(map(peer.layer, widths, widths[1:]))
    norms = torch.nn.ModuleList(map(NORMS[options.norm], widths[1:-1]))
    skips = torch.nn.ModuleList(
        torch.nn.Linear(*pair, bias=False) if at == 0 or pair[0] != pair[1] else torch.nn.Identity()
        for at, pair in enumerate(pairwise(widths))
    )
    optimiser = torch.optim.Adam(torch.nn.ModuleList([layers, norms, skips]).parameters(), lr=0.01)

    def run_layer(index: int, values: torch.Tensor) -> torch.Tensor:
        output = peer.apply(layers[index], values)
        return output + skips[index](values) if options.residual else output

    def run_epoch() -> float:
        values = features
        for index, normalise in enumerate(norms):
            values = normalise(run_layer(index, values))
            values = torch.nn.functional.dropout(values.relu(), options.dropout)
        logits = run_layer(-1, values)
        loss = torch.nn.functional.cross_entropy(logits[training], labels[training])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return float(loss.item())

    epochs = times_of(run_epoch, options.epochs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    hidden = torch.rand(len(labels), options.hidden)
    sums = times_of(lambda: float(peer.sum_neighbours(hidden)[0, 0]), 4)
    result = {
        "epoch_seconds": statistics.median(epochs[1:]),
        "training_seconds": sum(epochs),
        "aggregation_seconds": statistics.median(sums[1:]),
        "peak_rss_bytes": peak,
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
