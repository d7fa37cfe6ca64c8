"""A PyTorch Geometric model with halognn's skips, stem, head and further inputs.

Its state_dict() has the names of halognn's tensors, so weights pass both ways.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch_geometric import nn
from torch_geometric.nn.resolver import activation_resolver

# Makes a layer from its numbers of inputs and outputs, and whether it is the model's last.
MakeLayer = Callable[[int, int, bool], Any]


class Stack(torch.nn.Module):  # type: ignore[misc]
    def __init__(
        self,
        make_layer: MakeLayer,
        features: int,
        outputs: int,
        *,
        hidden: int = 64,
        layers: int = 2,
        norm: str = "none",
        activation: str = "relu",
        dropout: float = 0.5,
        skip: str = "none",
        stem: bool = False,
        head: bool = False,
        degree_input: bool = False,
        label_input: bool = False,
    ) -> None:
        """The keywords are the flags of 'halognn train'."""
        super().__init__()
        widths = [hidden if stem else features, *[hidden] * (layers - 1)]
        widths.append(hidden if head else outputs)
        self.stem = torch.nn.Linear(features, hidden) if stem else None
        self.head = torch.nn.Linear(hidden, outputs) if head else None
        self.convs, self.skips, self.norms = (torch.nn.ModuleList() for _ in range(3))
        for layer in range(layers):
            size, last = widths[layer : layer + 2], layer == layers - 1 and not head
            conv = make_layer(size[0], size[1], last)
            self.convs.append(conv)
            if skip == "linear":
                self.skips.append(torch.nn.Linear(*size))
            projects = isinstance(conv, nn.GATConv | nn.GATv2Conv) or size[0] != size[1]
            if skip == "identity" and (projects or (layer == 0 and not stem)):
                if hasattr(conv, "res"):
                    del conv.res  # PyG's attention layers have an empty one.
                conv.res = torch.nn.Linear(*size, bias=False)
            if not last:
                self.norms.append(norm_of(norm, hidden))

        def twin(columns: int) -> Any:
            if stem:
                return torch.nn.Linear(columns, hidden)
            return make_layer(columns, widths[1], layers == 1 and not head)

        self.degree_input = twin(2) if degree_input else None
        self.label_input = twin(outputs + 1) if label_input else None
        self.skip = skip
        is_linear = activation == "none"
        self.activation = torch.nn.Identity() if is_linear else activation_resolver(activation)
        self.dropout = torch.nn.Dropout(dropout)

    def forward(self, x: Any, edge_index: Any, labels: Any = None, **edge_data: Any) -> Any:
        """`labels` has the rows that the manual describes for --label-input."""
        ends = edge_index.flip(0)
        degrees = torch.stack([end.bincount(minlength=len(x)) for end in ends], 1).log1p()
        twins = [(self.degree_input, degrees), (self.label_input, labels)]
        twins = [(twin, rows) for twin, rows in twins if twin is not None]
        if self.stem is not None:
            x = self.dropout(self.stem(x) + sum(twin(rows) for twin, rows in twins))
        for layer, conv in enumerate(self.convs):
            y = conv(x, edge_index, **edge_data) + self.skipped(layer, x)
            if layer == 0 and self.stem is None:
                y = y + sum(twin(rows, edge_index, **edge_data) for twin, rows in twins)
            x = (
                self.dropout(self.activation(self.norms[layer](y)))
                if layer < len(self.norms)
                else y
            )
        return x if self.head is None else self.head(x)

    def skipped(self, layer: int, x: Any) -> Any:
        conv = self.convs[layer]
        if self.skip == "linear":
            return self.skips[layer](x)
        # PyG's attention layers apply their own `res`.
        if self.skip == "none" or isinstance(conv, nn.GATConv | nn.GATv2Conv):
            return 0
        return conv.res(x) if hasattr(conv, "res") else x


def norm_of(name: str, width: int) -> Any:
    if name == "batch":
        return nn.BatchNorm(width)
    return nn.LayerNorm(width, mode="node") if name == "layer" else torch.nn.Identity()
