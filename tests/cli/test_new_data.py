"""A saved model meets next month's data by name: predict, evaluate and --init-weights."""

import csv
import io
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from commands import load_tensors, metrics, refused, report, run, save_table, summary, table
from stored import stored

RANDOM = np.random.default_rng(3)
CHURNS = RANDOM.random(300) < 0.4
NODES = [
    {
        "id": f"u{n}",
        "income": round(RANDOM.normal(50_000 + 20_000 * churns, 9000)),
        "age": "" if n % 9 == 0 else RANDOM.integers(20, 70),
        "plan": RANDOM.choice(["free", "pro", "team"]),
        "fate": "left" if churns else "stayed",
    }
    for n, churns in enumerate(CHURNS)
]
EDGES = [
    (n, other)
    for n in range(300)
    for other in RANDOM.choice(np.flatnonzero(CHURNS[n] == CHURNS), 4)
]
FLAGS = "--label-column fate --split 0.6,0.2,0.2 --undirected"


def imported(name, nodes=NODES, columns=tuple(NODES[0]), flags=FLAGS):
    save_table("nodes.csv", [columns] + [[node[key] for key in columns] for node in nodes])
    ids = {node["id"] for node in nodes}
    edges = [(f"u{a}", f"u{b}") for a, b in EDGES if {f"u{a}", f"u{b}"} <= ids]
    save_table("edges.csv", [("src", "dst"), *edges])
    run(f"import --nodes nodes.csv --edges edges.csv {flags} -o {name}.h5")


def trained(**changes):
    imported("data", **changes)
    run("train data.h5 -o run --epochs 40 --hidden 16")


def risks(data, ranks=None, folder="run"):
    text = run(f"predict {folder} {data}.h5 -o -", ranks).stdout
    return {row["id"]: float(row["probability_left"]) for row in csv.DictReader(io.StringIO(text))}


@pytest.mark.parametrize("ranks", [None, 3])
def test_order_and_new_columns_and_categories_change_nothing(ranks):
    trained()
    newcomer = NODES[1] | {"id": "new", "plan": "campus", "income": 10**7}
    nodes = [node | {"visits": n % 5} for n, node in enumerate([newcomer, *NODES[::-1]])]
    imported("next", nodes, ["plan", "visits", "age", "id", "income"], "--for-model run")
    assert "plan=campus" in run("predict run next.h5 -o out.csv").stderr
    now = risks("next", ranks)
    del now["new"]
    assert now == pytest.approx(risks("data"), abs=1e-5)
    assert report("info next.h5")["train"] == 0


@pytest.mark.parametrize(("then", "now"), [("2026-05-31", "2026-06-30"), (0, 250), (1, 12)])
def test_a_column_that_was_constant_counts_for_nothing(then, now):
    columns = [*NODES[0], "month"]
    trained(nodes=[node | {"month": then} for node in NODES], columns=columns)
    imported("next", [node | {"month": now} for node in NODES], columns, "--for-model run")
    assert risks("next", ranks=2) == pytest.approx(risks("data"), abs=1e-5)


def test_for_model_reads_doubtful_and_blank_cells_as_before():
    def month(name, flags, **cells):
        nodes = [
            node | {key: own[n % 2] for key, own in cells.items()} for n, node in enumerate(NODES)
        ]
        imported(name, nodes, [*NODES[0], "fee", "since"], flags)

    month("data", FLAGS, fee=["1.250,50", "7,25"], since=["31/01/2024", "02/03/2024"])
    run("train data.h5 -o run --epochs 5")
    month("next", "--for-model run", fee=["1.250", "7"], since=["01/02/2024"] * 2, plan=[""] * 2)
    month("plain", "--for-model run", fee=["1250", "7"], since=["2024-02-01"] * 2, plan=["new"] * 2)
    assert risks("next") == risks("plain")


def test_a_list_denies_the_labels_that_no_row_has():
    lists = [node | {"fate": f"{node['fate']};{node['plan']}"} for node in NODES]
    trained(nodes=lists, flags=f"{FLAGS} --label-separator ;")
    imported("next", flags="--for-model run")
    run("predict run next.h5 -o out.csv")
    right = [
        row["prediction"] == node["fate"] for row, node in zip(table("out.csv"), NODES, strict=True)
    ]
    assert report("evaluate run next.h5")["scores"]["all"]["accuracy"] == pytest.approx(
        np.mean(right)
    )


def test_columns_that_differ_in_case_or_compare_are_told_apart():
    names = ["A", "a", "age>=18", "age>=65"]
    nodes = [node | dict(zip(names, RANDOM.normal(size=4), strict=True)) for node in NODES]
    trained(nodes=nodes, columns=["id", "fate", *names])
    imported("next", nodes, ["id", *names[::-1]], "--for-model run")
    assert risks("next") == pytest.approx(risks("data"), abs=1e-5)
    imported("less", nodes, ["id", *names[:3]], "--undirected")
    refused("predict run less.h5 -o out.csv", "age>=65")


@pytest.mark.parametrize(
    "command",
    ["predict run {} -o out.csv", "evaluate run {}", "train {} -o more --init-weights run"],
)
def test_data_that_does_not_fit_is_refused(command):
    trained()
    imported("less", columns=["id", "age", "plan", "fate"])
    refused(command.format("less.h5"), '"income"', ranks=2)
    imported("directed", flags=FLAGS.removesuffix("--undirected"))
    refused(command.format("directed.h5"), "--undirected", "--other-edges")
    run(command.format("directed.h5") + " --other-edges")


@pytest.mark.parametrize("ranks", [None, 3])
def test_evaluate_repeats_the_runs_scores(ranks):
    trained()
    scores = json.loads(run("evaluate run data.h5 --json", ranks).stdout)["scores"]
    for split, then in summary()["scores"].items():
        assert scores[split].pop("per_class") == then.pop("per_class")
        assert scores[split] == pytest.approx(then)


def test_evaluate_matches_classes_by_name_and_scores_all_rows_without_a_split():
    trained()
    nodes = [node | {"fate": "died"} if n % 10 == 0 else node for n, node in enumerate(NODES)]
    imported("next", nodes, flags="--for-model run")
    run("predict run next.h5 -o out.csv")
    right = [
        row["prediction"] == node["fate"] for row, node in zip(table("out.csv"), nodes, strict=True)
    ]
    scores = json.loads(run("evaluate run next.h5 --json", ranks=2).stdout)["scores"]
    assert list(scores) == ["all", "unseen"]
    assert scores["all"]["accuracy"] == pytest.approx(np.mean(right))
    unseen = stored("data.h5", "splits") & 1 == 0
    assert scores["unseen"]["accuracy"] == pytest.approx(np.mean(right, where=unseen))


def test_a_threshold_from_evaluate_gives_its_precision():
    trained()
    validates = stored("data.h5", "splits") & 2 > 0
    for choice in report("evaluate run data.h5")["thresholds"]:
        run(f"predict run data.h5 -o out.csv --force --threshold {choice['threshold']}")
        flagged = np.array([row["prediction"] == "left" for row in table("out.csv")])
        assert CHURNS[flagged & validates].mean() == pytest.approx(choice["precision"])


@pytest.mark.parametrize(
    ("columns", "ranks"), [(tuple(NODES[0]), None), (("id", "fate"), None), (("id", "fate"), 3)]
)
def test_a_model_continues_on_a_grown_graph(columns, ranks):
    trained(nodes=NODES[:240], columns=columns)
    learnt = {NODES[n]["id"] for n in np.flatnonzero(stored("data.h5", "splits") & 1)}
    imported("grown", NODES[::-1], columns, f"{FLAGS} --seed 5")
    run("train grown.h5 -o more --init-weights run --epochs 1", ranks)
    assert metrics("more")[0]["valid"] > 0.9
    tested = {NODES[::-1][n]["id"] for n in np.flatnonzero(stored("grown.h5", "splits") & 4)}
    assert tested & learnt
    assert summary("more")["scores"]["test"]["nodes"] == len(tested - learnt)
    scores = report("evaluate more grown.h5")["scores"]
    for split, then in summary("more")["scores"].items():
        assert scores[split]["per_class"] == then["per_class"]
    run("train grown.h5 -o more --resume --epochs 2", ranks)
    assert f'init-weights = "{Path.cwd()}/run"' in Path("more/config.toml").read_text()


def test_predictions_join_back_with_every_probability_and_embedding():
    trained()
    run("predict run data.h5 -o out.csv --probabilities all --embeddings hidden.csv", ranks=3)
    run("predict run data.h5 -o again.csv --embeddings hidden.npy")
    for row in table("out.csv"):
        own = float(row[f"probability_{row['prediction']}"])
        assert float(row["probability"]) == pytest.approx(own, abs=1e-6)
        assert float(row["probability_left"]) + float(row["probability_stayed"]) == pytest.approx(
            1, abs=2e-6
        )
    rows = table("hidden.csv")
    assert [row.pop("id") for row in rows] == [node["id"] for node in NODES]
    hidden = np.array([list(row.values()) for row in rows], float)
    assert hidden == pytest.approx(np.load("hidden.npy"), abs=1e-5)


def test_info_describes_a_run():
    trained()
    described = report("info run")
    assert described["positive_class"] == "left"
    assert "plan=pro" in described["feature_names"]
    assert "left, stayed" in run("info run/model.safetensors").stdout


def save_typed(path, tensors, dtype):
    """bfloat16 is the upper half of a float32."""
    header, data = {}, b""
    for name, tensor in tensors.items():
        halves = tensor.view("<u2")[..., 1::2]
        raw = {"F16": tensor.astype("<f2"), "BF16": halves, "F64": tensor.astype("<f8")}[dtype]
        header[name] = {"dtype": dtype, "shape": tensor.shape}
        header[name]["data_offsets"] = [len(data), len(data := data + raw.tobytes())]
    text = json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)


@pytest.mark.parametrize(
    ("prefix", "dtype", "digits"),
    [("module.", "F64", 1e-9), ("_orig_mod.module.", "F16", 1e-3), ("", "BF16", 1e-2)],
)
def test_weights_load_as_people_save_them(prefix, dtype, digits):
    trained()
    own = load_tensors("run/model.safetensors")
    theirs = {
        prefix + name.replace("convs.0", "conv1").replace("convs.1", "conv2"): tensor
        for name, tensor in own.items()
    }
    save_typed("theirs.safetensors", theirs, dtype)
    run("train data.h5 -o adopted --hidden 16 --epochs 0 --init-weights theirs.safetensors")
    assert report("info adopted")["normalize"] == "none"
    for name, tensor in load_tensors("adopted/model.safetensors").items():
        assert tensor == pytest.approx(own[name], rel=digits, abs=1e-6)
