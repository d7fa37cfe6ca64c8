"""The shop's models in plain PyTorch, which shares no code with halognn.

It writes the losses that test_node_types.py compares with. Run it with a Python that has torch,
and with HALOGNN set as for the tests, whose helpers it imports.
"""

import json
from pathlib import Path

import numpy as np
import shop

EPOCHS = 6
WIDTH = 5
LOSSES = Path(__file__).with_name("shop_losses.json")
RELATIONS = {
    "bought": ("user", "item", shop.BOUGHT),
    "follows": ("user", "user", shop.FOLLOWS),
    "made by": ("item", "brand", list(enumerate(shop.ITEM_BRANDS.tolist()))),
    "tagged": ("item", "tag", shop.TAGGED),
}
FEATURES = {"user": shop.USER_FEATURES, "item": np.eye(9)[shop.ITEM_KINDS]}
CASES = ["sage", "gcn", "rgcn", "lightgcn", "sage --inductive", "rgcn --inductive"]


def layer_shapes(model, inputs, outputs):
    matrix, bias = (outputs, inputs), (outputs,)
    return {
        "sage": {"lin_l.weight": matrix, "lin_l.bias": bias, "lin_r.weight": matrix},
        "gcn": {"lin.weight": matrix, "bias": bias},
        "rgcn": {"weight": (8, inputs, outputs), "root": (inputs, outputs), "bias": bias},
        "lightgcn": {"embedding.weight": (inputs, outputs)},
    }[model]


def starting_weights(model):
    shapes = {f"embeddings.{kind}.weight": (shop.COUNTS[kind], WIDTH) for kind in ["brand", "tag"]}
    for kind, features in FEATURES.items():
        shapes[f"encoders.{kind}.weight"] = (WIDTH, features.shape[1])
        shapes[f"encoders.{kind}.bias"] = (WIDTH,)
    for layer, outputs in enumerate([3] if model == "lightgcn" else [WIDTH, 3]):
        for name, shape in layer_shapes(model, WIDTH, outputs).items():
            shapes[f"convs.{layer}.{name}"] = shape
    random = np.random.default_rng(5)
    return {
        name: random.uniform(-0.5, 0.5, size).astype(np.float32) for name, size in shapes.items()
    }


def adjacencies(inductive):
    """A matrix for each relation and then for each inverse, with a row for each destination."""
    nodes = sum(shop.COUNTS.values())
    forward = np.zeros((len(RELATIONS), nodes, nodes))
    for matrix, (source, target, pairs) in zip(forward, RELATIONS.values(), strict=True):
        for one, other in pairs:
            matrix[shop.FIRST_ROWS[target] + other, shop.FIRST_ROWS[source] + one] += 1
    held_out = [user for user, split in enumerate(shop.SPLITS) if inductive and split != "train"]
    forward[:, held_out] = forward[:, :, held_out] = 0
    return np.concatenate([forward, forward.transpose(0, 2, 1)])


def layer_output(model, weights, edges, x):
    def mean(matrix):
        return matrix / matrix.sum(-1, keepdim=True).clamp(min=1)

    def symmetric(matrix):
        scales = matrix.sum(1).clamp(min=1) ** -0.5
        return scales[:, None] * matrix * scales

    every = edges.sum(0)
    if model == "sage":
        near = mean(every) @ x @ weights["lin_l.weight"].T
        return near + weights["lin_l.bias"] + x @ weights["lin_r.weight"].T
    if model == "gcn":
        return symmetric(every.fill_diagonal_(1)) @ x @ weights["lin.weight"].T + weights["bias"]
    if model == "rgcn":
        return (mean(edges) @ x @ weights["weight"]).sum(0) + x @ weights["root"] + weights["bias"]
    powers = sum(symmetric(every).matrix_power(hops) for hops in range(4))
    return powers / 4 @ x @ weights["embedding.weight"]


def losses_of(case):
    import torch

    model = case.split()[0]
    weights = {
        name: torch.tensor(values, dtype=torch.float64, requires_grad=True)
        for name, values in starting_weights(model).items()
    }
    edges = torch.tensor(adjacencies("--inductive" in case))
    trained = [user for user, split in enumerate(shop.SPLITS) if split == "train"]
    optimiser = torch.optim.Adam(weights.values(), lr=0.01)
    losses = []
    for _ in range(EPOCHS):
        encoded = [
            torch.tensor(features) @ weights[f"encoders.{kind}.weight"].T
            + weights[f"encoders.{kind}.bias"]
            for kind, features in FEATURES.items()
        ]
        x = torch.cat(
            [*encoded, weights["embeddings.brand.weight"], weights["embeddings.tag.weight"]]
        )
        for layer in range(1 if model == "lightgcn" else 2):
            own = {name.removeprefix(f"convs.{layer}."): tensor for name, tensor in weights.items()}
            x = layer_output(model, own, edges, x.relu() if layer > 0 else x)
        loss = torch.nn.functional.cross_entropy(x[trained], torch.tensor(shop.CLASSES[trained]))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(round(loss.item(), 8))
    return losses


if __name__ == "__main__":
    lines = [f"  {json.dumps(case)}: {losses_of(case)}" for case in CASES]
    LOSSES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
