"""Times epochs of PyTorch Geometric as an expert would run it on a GPU, and prints a line a case.

The whole model and its loss are one graph under torch.compile. Loops and scales are prepared once,
a sum takes the narrower side of its product, and Adam is fused. A sum goes to cuSPARSE with its
transpose kept, or over a list of edges, whichever is faster. Attention has only the second form.
Unlike halognn, it repeats the first layer's sum in every epoch, and computes every row.

Each case compiles in a process of its own, all at once. They are then timed one after another. A
line has the workload, the precision, the form of the sum, and the median seconds of the epochs that
follow three to warm up. The precisions match halognn's default, --gpu-math fast and --precision
mixed.
"""

import argparse
import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py
import torch
from time_peer import ATTENTION_DROPOUT, NORMS, read_edges, read_features, times_of
from torch_geometric import nn

MODES = ["fp32", "tf32", "mixed"]
# Past this many entries, a message for each edge and column may not fit beside the other cases.
MOST_MESSAGE_ENTRIES = 10**9

MATRICES: list[torch.Tensor] = []  # The adjacency and its transpose, which a graph cannot hold.


@dataclass(frozen=True)
class Case:
    name: str
    dataset: str
    flags: argparse.Namespace
    mode: str
    form: str


@torch.library.custom_op("peer::sparse_sum", mutates_args=())  # type: ignore[misc]
def sparse_sum(values: torch.Tensor, way: int) -> torch.Tensor:
    output = torch.empty_like(values)
    return torch.addmm(output, MATRICES[way], values, beta=0, out=output)


sparse_sum.register_fake(lambda values, _: torch.empty_like(values))
sparse_sum.register_autograd(lambda _, gradient: (sparse_sum(gradient.contiguous(), 1), None))


def prepared_edges(file: h5py.File, nodes: int, model: str, device: str) -> list[torch.Tensor]:
    """Destinations, sources and weights."""
    ends = torch.stack(read_edges(file)).to(device)
    if model in ["gcn", "gat"]:
        ends = ends[:, ends[0] != ends[1]]
    if model != "sage":
        ends = torch.cat([ends, torch.arange(nodes, device=device).int().expand(2, -1)], 1)
    destinations, sources = ends
    shares = 1 / destinations.bincount(minlength=nodes)
    if model == "gcn":
        return [destinations, sources, (shares[destinations] * shares[sources]).sqrt()]
    return [destinations, sources, shares[destinations]]


def compressed(
    rows: torch.Tensor, columns: torch.Tensor, weights: torch.Tensor, nodes: int
) -> torch.Tensor:
    order = (rows.long() * nodes + columns).argsort()
    offsets = torch.nn.functional.pad(rows.bincount(minlength=nodes).cumsum(0), (1, 0))
    return torch.sparse_csr_tensor(offsets.int(), columns[order], weights[order], (nodes, nodes))


class Layer(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: str, inputs: int, outputs: int, has_skip: bool) -> None:
        super().__init__()
        self.sums_first = inputs < outputs
        self.is_attention = model == "gat"
        self.edge_sum = nn.SimpleConv()
        self.skip = nn.Linear(inputs, outputs, bias=False) if has_skip else None
        if self.is_attention:
            self.main = nn.GATConv(inputs, outputs, dropout=ATTENTION_DROPOUT, add_self_loops=False)
        else:
            self.main = nn.Linear(inputs, outputs, bias=False)
            self.bias = torch.nn.Parameter(torch.zeros(outputs))

    def forward(self, values: torch.Tensor, edges: list[torch.Tensor]) -> torch.Tensor:
        def summed(rows: torch.Tensor) -> torch.Tensor:
            return self.edge_sum(rows, *edges) if edges else sparse_sum(rows, 0)

        if self.is_attention:
            output = self.main(values, edges[0])
        else:
            output = self.main(summed(values)) if self.sums_first else summed(self.main(values))
            output = output + self.bias.to(output.dtype)
        return output if self.skip is None else output + self.skip(values)


class Model(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, flags: argparse.Namespace, features: int, classes: int) -> None:
        super().__init__()
        self.flags = flags
        widths = [features, *[flags.hidden] * (flags.layers - 1), classes]
        self.layers = torch.nn.ModuleList(
            Layer(flags.model, *pair, flags.model == "sage" or flags.residual and len({*pair}) > 1)
            for pair in pairwise(widths)
        )
        self.norms = torch.nn.ModuleList(map(NORMS[flags.norm], widths[1:-1]))

    def forward(self, values: torch.Tensor, edges: list[torch.Tensor]) -> torch.Tensor:
        for layer, normalise in zip(self.layers, self.norms, strict=False):
            output = layer(values, edges)
            if self.flags.residual and output.shape == values.shape:
                output = output + values
            output = normalise(output).relu().to(values.dtype)
            values = torch.nn.functional.dropout(output, self.flags.dropout)
        return self.layers[-1](values, edges)


def prepare(case: Case, device: str) -> Callable[[], float]:
    """Returns a function that runs one epoch."""
    torch.set_float32_matmul_precision("highest" if case.mode == "fp32" else "high")
    entry = torch.bfloat16 if case.mode == "mixed" else torch.float32
    with h5py.File(case.dataset) as file:
        labels = torch.from_numpy(file["labels"][:]).long().to(device)
        features = read_features(file, len(labels)).to(device, entry)
        training = torch.from_numpy(file["splits"][:] & 1).nonzero().flatten().to(device)
        destinations, sources, weights = prepared_edges(file, len(labels), case.flags.model, device)
    edges = []
    if case.form == "sparse":
        for rows, columns in [(destinations, sources), (sources, destinations)]:
            MATRICES.append(compressed(rows, columns, weights.to(entry), len(labels)))
    else:
        edges = [torch.stack([sources, destinations]).long(), weights.to(entry)]
    model = Model(case.flags, features.shape[1], int(labels.max()) + 1).to(device)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)
    answers = labels[training]

    @torch.compile(fullgraph=True)  # type: ignore[misc]
    def find_loss() -> torch.Tensor:
        with torch.autocast(device, entry, enabled=case.mode == "mixed"):
            return torch.nn.functional.cross_entropy(model(features, edges)[training], answers)

    def run_epoch() -> float:
        optimiser.zero_grad()
        loss = find_loss()
        loss.backward()
        optimiser.step()
        return float(loss.item())

    return run_epoch


def time_case(case: Case, options: argparse.Namespace, turns: dict[str, Any]) -> None:
    torch.set_num_threads(1)
    try:
        run_epoch = prepare(case, options.device)
        run_epoch()
        torch.cuda.empty_cache()
    finally:
        turns["compiled"].wait()
    while options.after and not options.after.exists():
        time.sleep(0.1)
    with turns["timing"]:
        seconds = statistics.median(times_of(run_epoch, 3 + options.epochs)[3:])
        torch.cuda.empty_cache()
        print(case.name, case.mode, case.form, seconds, flush=True)


def cases_of(workload: str) -> list[Case]:
    parser = argparse.ArgumentParser()
    for name in ["name", "dataset", "--model"]:
        parser.add_argument(name)
    for name in ["--layers", "--hidden"]:
        parser.add_argument(name, type=int)
    parser.add_argument("--norm", choices=NORMS, default="none")
    parser.add_argument("--residual", action="store_true")
    parser.add_argument("--dropout", type=float, default=0.5)
    flags = parser.parse_args(workload.split())
    forms = ["edges"] if flags.model == "gat" else ["sparse"]
    with h5py.File(flags.dataset) as file:
        if flags.model != "gat" and len(file["sources"]) * flags.hidden < MOST_MESSAGE_ENTRIES:
            forms.append("edges")
    return [Case(flags.name, flags.dataset, flags, mode, form) for mode in MODES for form in forms]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="+", help="each is 'NAME DATASET FLAGS OF TRAIN'")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--after", type=Path, help="start timing only once this file exists")
    options = parser.parse_args()
    cases = [case for workload in options.workloads for case in cases_of(workload)]
    processes = multiprocessing.get_context("spawn")
    turns = {"compiled": processes.Barrier(len(cases), timeout=400), "timing": processes.Lock()}
    jobs = [processes.Process(target=time_case, args=(case, options, turns)) for case in cases]
    for job in jobs:
        job.start()
    for job in jobs:
        job.join()
    sys.exit(any(job.exitcode for job in jobs))


if __name__ == "__main__":
    main()
