"""--precision mixed."""

import numpy as np
import pytest
from commands import losses, refused, run, small_dataset, summary


@pytest.mark.parametrize(
    "flags",
    [
        "--model gcn --input-dropout 0.3",
        "--exchange delayed --delay 3 --wire int8",
        "--model rgcn",
        "--model gat --heads 4 --norm layer --residual",
        "--aggregator max --norm batch",
    ],
)
def test_mixed_precision_follows_float32_and_repeats(flags):
    run("generate --nodes 2000 --features 41 --edges 8000 --edge-types 12 -o data.h5")
    command = f"train data.h5 --layers 3 --hidden 100 --epochs 15 {flags}"
    run(f"{command} -o wide", ranks=3)
    for name in ["run", "again"]:
        run(f"{command} -o {name} --precision mixed", ranks=3)
    assert losses() == losses("again") != losses("wide")
    assert losses() == pytest.approx(losses("wide"), rel=0.02)
    assert "mixed" in summary()["device"]


@pytest.mark.parametrize("message", ["add", "mul", "div", "copy-edge"])
def test_a_rounded_maximum_still_finds_its_message(message):
    small_dataset(edge_attr=np.random.default_rng(0).uniform(1, 2, (160, 3)).astype("f4"))
    command = f"train data.h5 --model edge --aggregator max --message {message} --epochs 20"
    run(f"{command} -o wide")
    run(f"{command} -o run --precision mixed", ranks=2)
    assert losses() == pytest.approx(losses("wide"), rel=0.05)


def test_mixed_precision_takes_sparse_features(shared):
    run(f"import {shared}/data/labelled/cora-planetoid.npz --undirected -o data.h5")
    command = "train data.h5 --model gcn --hidden 16 --input-dropout 0.5 --epochs 20"
    run(f"{command} -o wide")
    run(f"{command} -o run --precision mixed")
    assert losses() == pytest.approx(losses("wide"), rel=0.02)


def test_mixed_precision_is_refused_where_it_is_missing():
    small_dataset()
    refused("train data.h5 -o run --precision mixed --kernel xsmm", "float32", "--kernel auto")
    refused("train data.h5 -o run --precision Mixed --device cuda --gpu-kernel cusparse", "float32")
    refused("train data.h5 -o run --precision mixed --device remote", "halognn serve")
