"""Models on several types of node: exact, at any rank count, and on newer data."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import shop
import shop_reference
from commands import (
    ROOT,
    load_tensors,
    losses,
    model_bytes,
    refused,
    report,
    run,
    save_table,
    save_tensors,
    served,
    small_dataset,
    summary,
    table,
)
from shop import import_shop
from stored import pairs_in


@pytest.mark.parametrize(
    ("case", "ranks"),
    [
        *((case, None) for case in shop_reference.CASES),
        ("gcn", 2),
        ("sage", 3),
        ("rgcn --inductive", 7),
    ],
)
def test_losses_are_pytorchs(case, ranks):
    import_shop()
    save_tensors("start.safetensors", shop_reference.starting_weights(case.split()[0]))
    flags = f"--hidden {shop_reference.WIDTH} --dropout 0 --epochs {shop_reference.EPOCHS}"
    run(f"train data.h5 -o run --init-weights start.safetensors {flags} --model {case}", ranks)
    assert losses() == pytest.approx(json.loads(shop_reference.LOSSES.read_text())[case], rel=1e-5)


@pytest.mark.parametrize(
    ("task", "flags"),
    [
        ("classes", "--model gat --heads 2 --norm batch --input-dropout 0.2 --inductive"),
        ("regression", "--model gin --normalize quantile --residual"),
        ("links", "--model lightgcn --loss bpr --metric recall@5"),
        ("friends", "--aggregator max --decoder mlp"),
        ("ratings", "--model rgcn --bases 2 --normalize standard"),
    ],
)
def test_every_task_is_the_same_on_ranks_and_after_resuming(task, flags):
    import_shop(task)
    flags += " --hidden 8 --eval-every 2"
    run(f"train data.h5 -o alone --epochs 6 {flags}")
    run(f"train data.h5 -o run --epochs 6 {flags}", ranks=3)
    assert losses() == pytest.approx(losses("alone"), rel=1e-4)
    assert summary()["test"] == pytest.approx(summary("alone")["test"], rel=1e-3)
    assert report(f"train run/parts --dry-run {flags}")["halo_bytes_per_epoch"] > 0
    scores = report("evaluate alone data.h5")["scores"]["test"]
    assert scores[summary()["metric"]] == pytest.approx(summary("alone")["test"], rel=1e-5)
    run(f"train data.h5 -o halves --epochs 3 {flags}")
    run("train data.h5 -o halves --epochs 6 --resume")
    run("train -o again --config alone/config.toml")
    assert model_bytes("halves") == model_bytes("again") == model_bytes("alone")


@pytest.mark.usefixtures("_fake_gpus")
def test_other_devices_agree():
    import_shop()
    flags = "--epochs 4 --model rgcn --inductive --force"
    run(f"train data.h5 -o cpu {flags}")
    run(served(f"train data.h5 -o run {flags}", "--device cuda"), ranks=1)
    assert losses() == pytest.approx(losses("cpu"), rel=1e-4)
    run(f"train data.h5 -o run {flags} --precision mixed")
    assert losses() == pytest.approx(losses("cpu"), rel=0.03)


def test_a_single_layer_keeps_the_width_of_the_types():
    import_shop()
    run("train data.h5 -o run --layers 1 --hidden 7 --epochs 2")
    assert load_tensors("run/model.safetensors")["embeddings.brand.weight"].shape == (4, 7)
    refused("train data.h5 -o run --resume --epochs 3 --hidden 9", "--hidden 7")
    refused("train data.h5 -o next --init-weights run --hidden 9", "--hidden 7")
    run("train data.h5 -o run --resume --epochs 3")
    run("train -o again --config run/config.toml")
    assert model_bytes("again") == model_bytes()


def test_predictions_cover_the_labelled_type_and_embeddings_all():
    import_shop()
    run("train data.h5 -o run --epochs 3")
    run("predict run data.h5 -o out.csv --logits out.npy --embeddings rows.csv", ranks=2)
    assert [*table("out.csv")[0]] == ["id", "prediction", "probability", "type"]
    everyone = [(str(at), kind) for kind, count in shop.COUNTS.items() for at in range(count)]
    assert [(row["id"], row["type"]) for row in table("out.csv")] == everyone[:30]
    assert [(row["id"], row["type"]) for row in table("rows.csv")] == everyone
    assert ["abc"[at] for at in np.load("out.npy").argmax(1)] == [
        row["prediction"] for row in table("out.csv")
    ]


@pytest.mark.parametrize(("task", "kind"), [("links", "item"), ("friends", "user")])
def test_negatives_and_recommendations_are_of_the_target_type(task, kind):
    import_shop(task)
    rows = range(shop.FIRST_ROWS[kind], shop.FIRST_ROWS[kind] + shop.COUNTS[kind])
    negatives = pairs_in("data.h5", "test", label=0)
    assert negatives
    assert all(source < 30 and target in rows for source, target in negatives)
    run("train data.h5 -o run --epochs 3 --metric recall@3")
    run("predict run data.h5 -o top.csv --top 100")
    top = table("top.csv")
    assert {row["source"] for row in top} == {str(user) for user in range(30)}
    assert {row["target"] for row in top} == {str(at) for at in range(len(rows))}
    save_table("pairs.csv", [["source", "target"], [top[9]["source"], top[9]["target"]]])
    run("predict run data.h5 -o out.csv --pairs pairs.csv")
    assert float(table("out.csv")[0]["score"]) == pytest.approx(float(top[9]["score"]), abs=1e-5)
    save_table("pairs.csv", [["source", "target"], [1, 30]])
    refused("predict run data.h5 -o no.csv --pairs pairs.csv", "line 2", f'"30" of type "{kind}"')


def test_newer_data_is_matched_by_type_id_and_column():
    import_shop()
    run("train data.h5 -o run --epochs 5")
    run("predict run data.h5 -o before.csv")
    users = [[row[key] for key in ["z", "y", "x", "user_id"]] for row in table("users.csv")]
    save_table("users.csv", [["Z", "Y", "X", "user_id"], *reversed(users)])
    # An item without users, whose brand comes first, moves every learned row.
    Path("items.csv").write_text(
        Path("items.csv").read_text() + "18,new kind,-1.5x\n19,kind 1,-2\n20,kind 1,-3\n"
    )
    top, first, second, *others = Path("shop.toml").read_text().split("[[nodes]]")
    Path("shop.toml").write_text("[[nodes]]".join([top, others[0], second, first, *others[1:]]))
    run("import --config shop.toml --for-model run -o new.h5")
    notes = run("predict run new.h5 -o after.csv", ranks=2).stderr
    assert "3 node(s) are new" in notes
    for then, now in zip(table("before.csv"), reversed(table("after.csv")), strict=True):
        assert float(now.pop("probability")) == pytest.approx(
            float(then.pop("probability")), abs=1e-5
        )
        assert now == then


def test_other_types_than_the_models_are_refused():
    import_shop()
    run("train data.h5 -o run --epochs 1")
    refused("import --edges follows.csv --for-model run -o no.h5", "--config")
    Path("other.toml").write_text(Path("shop.toml").read_text().replace('"brand"', '"firm"'))
    run("import --config other.toml -o other.h5")
    refused("predict run other.h5 -o no.csv", 'no nodes of type "brand"')
    small_dataset("plain")
    refused("predict run plain.h5 -o no.csv", "one set of nodes")


def test_lightgcn_refuses_layers_and_edges_that_run_one_way():
    small_dataset()
    refused("train data.h5 -o run --model lightgcn --layers 2", "--hops")
    refused("train data.h5 -o run --hops 2", "lightgcn")
    refused("train data.h5 -o run --model lightgcn", "--undirected")


def test_a_delayed_checkpoint_of_rgcn_follows_the_edges_and_not_types_times_nodes():
    sizes = []
    for types in [4, 40]:
        run(f"generate --nodes 4000 --edges 4000 --features 4 --edge-types {types} -o {types}.h5")
        flags = "--model rgcn --hidden 16 --exchange delayed --delay 2"
        run(f"train {types}.h5 -o run-{types} {flags} --epochs 3", ranks=2)
        sizes.append(Path(f"run-{types}/checkpoint.h5").stat().st_size)
    assert sizes[1] < 2 * sizes[0]
    run(f"train 40.h5 -o whole {flags} --epochs 5", ranks=2)
    run("train 40.h5 -o run-40 --resume --epochs 5", ranks=2)
    assert model_bytes("run-40") == model_bytes("whole")


def test_learned_rows_with_bases_take_no_memory_for_each_type_and_node():
    nodes = 5000
    save_table("nodes.csv", [["id", "label"], *([at, "ab"[at % 2]] for at in range(nodes))])
    sizes = []
    for types in [10, 200]:
        edges = ([at, 7 * at % nodes, f"t{at % types}"] for at in range(nodes))
        save_table("edges.csv", [["source", "target", "type"], *edges])
        run("import --nodes nodes.csv --edges edges.csv --split 0.6,0.2,0.2 -o data.h5 --force")
        plan = report("train data.h5 --dry-run --model rgcn --bases 4 --hidden 16")
        sizes.append(plan["expected_bytes"])
    assert sizes[1] - sizes[0] < 190 * nodes * 16 * 4 / 5


def test_a_real_database_beats_its_baseline(shared):
    for path in (shared / "data/tasks/formula1").iterdir():
        Path(path.name).symlink_to(path)
    shutil.copy(ROOT / "scripts/measure/formula1.toml", ".")
    run("import --config formula1.toml -o formula1.h5")
    sizes = {"result": 26559, "race": 1125, "driver": 859, "constructor": 212, "circuit": 77}
    assert report("info formula1.h5")["node_types"] == sizes
    run("train formula1.h5 -o run --epochs 30")
    assert summary()["settings"]["inductive"]
    assert summary()["test"] < 0.85 * summary()["baseline"]["test"]
