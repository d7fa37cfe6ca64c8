"""Trains GraphSAGE in DGL until it reaches a validation accuracy, and prints the time as JSON.

The clock starts before the dataset is read, and after the imports. Evaluation is on the whole
graph, and with --sample follows every epoch. The seconds are null if the time limit came first.
"""

import argparse
import json
import time
from collections.abc import Iterable
from itertools import count, pairwise
from typing import Any

import dgl
import h5py
import torch
from time_peer import read_edges, read_features

# Those of DGL's own example for ogbn-products.
SAMPLED_NEIGHBOURS = 10
BATCH_NODES = 1024


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    for name in ["--layers", "--hidden", "--eval-every", "--seed", "--threads"]:
        parser.add_argument(name, type=int, required=True)
    for name in ["--target", "--lr", "--time-limit"]:
        parser.add_argument(name, type=float, required=True)
    parser.add_argument("--sample", action="store_true", help="train on sampled mini-batches")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    torch.set_num_threads(options.threads)
    torch.manual_seed(options.seed)
    dgl.seed(options.seed)
    start = time.perf_counter()
    with h5py.File(options.dataset) as file:
        labels = torch.from_numpy(file["labels"][:]).long()
        features = read_features(file, len(labels))
        destinations, sources = read_edges(file)
        splits = torch.from_numpy(file["splits"][:])
    graph = dgl.graph((sources, destinations), num_nodes=len(labels))
    if options.sample:
        graph = graph.long()  # With 32-bit ids, the sampled blocks of DGL 2.3 crash its sums.
    graph.create_formats_()
    training, validation = ((splits & bit).nonzero().flatten() for bit in [1, 2])
    widths = [features.shape[1], *[options.hidden] * (options.layers - 1), int(labels.max()) + 1]
    layers = torch.nn.ModuleList(dgl.nn.SAGEConv(*pair, "mean") for pair in pairwise(widths))
    # These start as halognn's and PyG's do. With DGL's larger ones, deep models learn more slowly.
    for layer, width in zip(layers, widths, strict=False):
        for weights in layer.parameters():
            torch.nn.init.uniform_(weights, -(width**-0.5), width**-0.5)
    optimiser = torch.optim.Adam(layers.parameters(), lr=options.lr)
    whole = [graph] * options.layers
    sampler = dgl.dataloading.NeighborSampler([SAMPLED_NEIGHBOURS] * options.layers)
    batches: Iterable[Any] = (
        dgl.dataloading.DataLoader(graph, training, sampler, batch_size=BATCH_NODES, shuffle=True)
        if options.sample
        else [(slice(None), training, whole)]
    )

    def logits_of(values: torch.Tensor, blocks: list[Any], drops: bool) -> torch.Tensor:
        for layer, block in zip(layers[:-1], blocks, strict=False):
            values = torch.nn.functional.dropout(layer(block, values).relu(), 0.5, drops)
        return layers[-1](blocks[-1], values)

    for epoch in count(1):
        for inputs, outputs, blocks in batches:
            logits = logits_of(features[inputs], blocks, True)
            chosen = logits if options.sample else logits[outputs]
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(chosen, labels[outputs]).backward()
            optimiser.step()
        if not options.sample and epoch % options.eval_every != 0:
            continue
        with torch.no_grad():
            predicted = logits_of(features, whole, False)[validation].argmax(1)
        reached = float((predicted == labels[validation]).float().mean()) >= options.target
        seconds = time.perf_counter() - start
        if reached or seconds > options.time_limit:
            print(json.dumps({"seconds": seconds if reached else None, "epochs": epoch}))
            return


if __name__ == "__main__":
    main()
