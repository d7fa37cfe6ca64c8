"""What every task must do: any ranks, any device, checkpoints, early stopping and the dry run."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from commands import (
    ROOT,
    losses,
    metrics,
    model_bytes,
    refused,
    report,
    run,
    served,
    small_dataset,
    summary,
    table,
)
from examples import import_task

CASES = [
    ("regression", "--loss mae"),
    ("links", "--hide-links 0.4 --negatives 2 --metric recall@5"),
    ("links", "--decoder mlp --loss bpr --model gat"),
    ("edge values", "--model gcn --norm batch"),
    ("edge classes", "--class-weights balanced"),
]


@pytest.fixture(params=CASES, ids=" ".join)
def flags(request):
    task, own = request.param
    import_task(task)
    return f"--hidden 8 --eval-every 2 --force {own}"


def prediction_numbers(ranks):
    top = "--top 3" if summary()["settings"]["decoder"] == "dot" else ""
    run(f"predict run data.h5 -o out.csv --logits out.npy --force {top}", ranks)
    return [list(row.values())[:-1][:2] for row in table("out.csv")], np.load("out.npy")


def test_ranks_change_only_rounding(flags):
    run(f"train data.h5 -o alone --epochs 6 {flags}")
    run(f"train data.h5 -o run --epochs 6 {flags}", ranks=3)
    assert losses() == pytest.approx(losses("alone"), rel=1e-4)
    assert summary()["test"] == pytest.approx(summary("alone")["test"], rel=1e-3)
    assert summary()["baseline"]["test"] == pytest.approx(summary("alone")["baseline"]["test"])
    assert summary()["halo_bytes_per_epoch"] == pytest.approx(
        report(f"train run/parts --dry-run {flags}")["halo_bytes_per_epoch"], rel=0.02
    )
    (ids, numbers), (ids_alone, numbers_alone) = prediction_numbers(3), prediction_numbers(None)
    assert ids == ids_alone
    assert numbers == pytest.approx(numbers_alone, abs=1e-4)


@pytest.mark.usefixtures("_fake_gpus")
def test_other_devices_agree(flags):
    run(f"train data.h5 -o cpu --epochs 4 {flags}")
    run(served(f"train data.h5 -o run --epochs 4 {flags}", "--device cuda"), ranks=1)
    assert losses() == pytest.approx(losses("cpu"), rel=1e-4)
    assert summary()["test"] == pytest.approx(summary("cpu")["test"], rel=1e-3)
    run(f"train data.h5 -o run --epochs 4 {flags} --precision mixed")
    assert losses() == pytest.approx(losses("cpu"), rel=0.03)


def test_a_resumed_run_ends_with_the_same_model_and_evaluate_repeats_its_scores(flags):
    run(f"train data.h5 -o whole --epochs 7 {flags}")
    run(f"train data.h5 -o run --epochs 3 {flags}")
    run("train data.h5 -o run --epochs 7 --resume")
    assert model_bytes() == model_bytes("whole")
    run("train data.h5 -o again --config whole/config.toml")
    assert model_bytes("again") == model_bytes("whole")
    scores = report("evaluate run data.h5")
    metric = summary()["metric"]
    assert scores["scores"]["test"][metric] == pytest.approx(summary()["test"], rel=1e-5)
    assert scores["baseline"]["scores"]["test"][metric] == pytest.approx(
        summary()["baseline"]["test"]
    )
    run("train data.h5 -o later --init-weights run --epochs 0")
    later = summary("later")
    assert later["test"] == pytest.approx(summary()["scores"]["test"][later["metric"]], rel=1e-5)


@pytest.mark.parametrize(("metric", "best"), [("rmse", min), ("mae", min), ("r2", max)])
def test_early_stopping_follows_the_metrics_direction(metric, best):
    import_task("regression")
    run(f"train data.h5 -o run --metric {metric} --eval-every 1 --patience 5 --epochs 2000")
    scores = [line["valid"] for line in metrics()]
    assert summary()["valid"] == best(scores) != scores[0]
    assert (summary()["stopped_early"], len(scores)) == (True, summary()["best_epoch"] + 5)


def test_a_plot_keeps_the_users_units():
    import_task("regression")
    run("train data.h5 -o run --epochs 20")
    plot = [sys.executable, ROOT / "scripts/plot.py", "run", "-o", "run.svg"]
    subprocess.run(plot, check=True, timeout=120)
    assert ">rmse<" in Path("run.svg").read_text()


def test_the_commonest_class_is_the_baseline_of_classes():
    small_dataset(y=np.array([0, 1, 1, 1] * 5 + [0, 0, 1] * 6 + [1, 1]))
    printed = run("train data.h5 -o run --epochs 1").stdout
    assert [summary()["baseline"][split] for split in ["valid", "test"]] == [1 / 3, 1]
    assert "(baseline 33.33%)" in printed


@pytest.mark.parametrize(
    ("task", "flag", "phrase"),
    [
        ("regression", "--metric accuracy", "rmse, mae, r2"),
        ("regression", "--loss bpr", "mse, mae"),
        ("regression", "--decoder dot", "nodes"),
        ("regression", "--class-weights balanced", "leave it out"),
        ("edge values", "--hide-links 0.3", "leave it out"),
        ("edge values", "--decoder dot", "mlp"),
        ("links", "--metric hits@0", "0"),
        ("links", "--metric recall@5 --decoder mlp", "--decoder dot"),
        ("links", "--hide-links 0.3 --exchange delayed", "--exchange exact"),
        ("links", "--hide-links 0.3 --model gat", "attention"),
    ],
)
def test_a_flag_for_another_task_is_refused(task, flag, phrase):
    import_task(task)
    refused(f"train data.h5 -o run {flag}", flag.split()[0], phrase)
    assert not Path("run").exists()
