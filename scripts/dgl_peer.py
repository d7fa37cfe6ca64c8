"""Times full-graph GraphSAGE in DGL on a halognn dataset, and prints the result as JSON."""

import argparse
import json
import resource
import statistics
import time
from itertools import pairwise

import dgl
import h5py
import torch


def read_graph(file: h5py.File) -> dgl.DGLGraph:
    """Uses 32-bit ids, DGL's faster and smaller choice."""
    offsets = torch.from_numpy(file["sources_offsets"][:])
    sources = torch.from_numpy(file["sources"][:]).int()
    nodes = len(offsets) - 1
    destinations = torch.arange(nodes, dtype=torch.int32).repeat_interleave(offsets.diff())
    graph = dgl.graph((sources, destinations), num_nodes=nodes)
    graph.create_formats_()
    return graph


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--model", choices=["sage", "sage-gcn"], required=True)
    for name in ["--layers", "--hidden", "--epochs", "--threads"]:
        parser.add_argument(name, type=int, required=True)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)

    with h5py.File(options.dataset) as file:
        graph = read_graph(file)
        features = torch.from_numpy(file["features"][:]).view(graph.num_nodes(), -1)
        labels = torch.from_numpy(file["labels"][:]).long()
        training = torch.from_numpy(file["splits"][:] & 1).nonzero().flatten()

    widths = [features.shape[1], *[options.hidden] * (options.layers - 1), int(labels.max()) + 1]
    aggregator = "mean" if options.model == "sage" else "gcn"
    layers = torch.nn.ModuleList(
        dgl.nn.SAGEConv(inputs, outputs, aggregator) for inputs, outputs in pairwise(widths)
    )
    optimiser = torch.optim.Adam(layers.parameters(), lr=0.01)

    def run_epoch() -> float:
        start = time.perf_counter()
        values = features
        for layer in layers[:-1]:
            values = torch.nn.functional.dropout(layer(graph, values).relu(), 0.5)
        logits = layers[-1](graph, values)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits[training], labels[training]).backward()
        optimiser.step()
        return time.perf_counter() - start

    seconds = [run_epoch() for _ in range(options.epochs)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(json.dumps({"epoch_seconds": statistics.median(seconds[1:]), "peak_rss_bytes": peak}))


if __name__ == "__main__":
    main()
