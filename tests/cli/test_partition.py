import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import HALOGNN, contents, flip_a_byte, refused, report, run, save_table, small_dataset
from examples import import_task
from shop import import_shop
from stored import stored


@pytest.mark.parametrize("method", ["cover", "libra"])
def test_the_report_adds_up_and_the_shards_repeat(method):
    run("generate -o data.h5 --nodes 2000")
    found = report(f"partition data.h5 --parts 3 --method {method} -o first")
    data = report("info data.h5")
    for per_part, whole in [("owned", "nodes"), ("edges", "edges"), ("train", "train")]:
        assert sum(part[per_part] for part in found["per_part"]) == data[whole]
    held = sum(part["copies"] + part["partials"] for part in found["per_part"])
    assert found["rows_per_exchange"] == held
    assert report("info first") == data | {"parts": 3, "method": method}
    run(f"partition data.h5 --parts 3 --method {method} -o second", ranks=2)
    assert contents("first") == contents("second")


def test_force_replaces_shards_and_nothing_else():
    small_dataset()
    run("partition data.h5 --parts 4 -o parts")
    refused("partition data.h5 --parts 2 -o parts", "--force")
    run("partition data.h5 --parts 2 -o parts/ --force")
    assert sorted(contents("parts")) == ["part-0.h5", "part-1.h5"]
    refused("partition ../data.h5 --parts 2 -o . --force", "working folder", cwd="parts")
    Path("parts/notes.txt").write_text("mine")
    refused("partition data.h5 --parts 2 -o parts --force", "notes.txt")


def test_a_graph_without_labels_is_partitioned_but_not_trained():
    Path("star.txt").write_text("".join(f"0 {leaf}\n" for leaf in range(1, 600)))
    run("import star.txt -o star.h5")
    assert report("partition star.h5 --parts 64 -o parts")["parts"] == 64
    refused("train star.h5 -o run", "no classes", "labels")


# The bounds are 0.95 times the rows of the best of four METIS runs, with a minimum cover.
@pytest.mark.parametrize(
    ("source", "parts", "rows"),
    [("labelled/pubmed-planetoid.npz", 8, 5508), ("labelled/amazon-photo.npz", 32, 17025)],
)
def test_cover_on_public_graphs(shared, source, parts, rows):
    run(f"import {shared}/data/{source} --undirected -o data.h5")
    found = report(f"partition data.h5 --parts {parts} -o parts")
    assert found["rows_per_exchange"] <= rows
    assert found["vertex_imbalance"] <= 1.05
    assert found["edge_imbalance"] <= 1.15


def test_libra_stays_balanced_on_slashdot_in_file_order(shared):
    run(f"import {shared}/data/graphs/soc-Slashdot0902.txt.gz -o data.h5")
    assert report("partition data.h5 --parts 8 --method libra -o parts")["edge_imbalance"] <= 1.05


@pytest.mark.parametrize("method", ["cover", "libra"])
def test_capacities_size_the_shards(method):
    run("generate --like arxiv --scale 0.05 -o data.h5")
    result = report(f"partition --capacities 3,1 data.h5 --method {method} -o parts")
    large, small = result["per_part"]
    for load in ["owned", "edges"]:
        assert large[load] / small[load] == pytest.approx(3, rel=0.1)
    assert max(result["vertex_imbalance"], result["edge_imbalance"]) <= 1.05


def test_bad_capacities_are_refused():
    small_dataset()
    refused("partition data.h5 -o parts", "--parts or --capacities")
    refused("partition data.h5 -o parts --parts 3 --capacities 3,1", "2 capacities for 3 parts")
    refused("partition data.h5 -o parts --capacities 1,1e9", "factor of 10000")
    for value in ["0", "-1", "nan", "3:1"]:
        refused(f"partition data.h5 -o parts --capacities 1,{value}", f'"{value}"', "above 0")


def test_owners_from_another_tool_are_kept():
    small_dataset()
    owners = np.arange(40) ** 2 % 7 % 3
    np.save("owners.npy", owners)
    np.savetxt("owners.txt", owners, header="From another tool", newline="\r\n\r\n")
    for name in ["npy", "txt"]:
        result = run(f"partition data.h5 --parts 3 --assignment owners.{name} -o {name}")
    for part in range(3):
        assert Path(f"npy/part-{part}.h5").read_bytes() == Path(f"txt/part-{part}.h5").read_bytes()
    owned = [int(line.split()[1]) for line in result.stdout.splitlines()[1:4]]
    assert owned == list(np.bincount(owners))
    command = "partition data.h5 --parts 3 --assignment bad.txt -o bad"
    for text, phrase in {
        "0\n3\n": "line 2",
        "0\n7 1\n": "line 2",
        "0\n": "fewer",
        "0\n" * 41: "more",
    }.items():
        Path("bad.txt").write_text(text)
        refused(command, "bad.txt", phrase)


def weighted_and_directed():
    random = np.random.default_rng(1)
    ends = (random.random((2, 12_000)) ** [[3], [1]] * 2950).astype(int)
    data = {"edge_weight": random.random(12_000), "edge_attr": random.random((12_000, 2))}
    small_dataset(nodes=3000, edge_index=ends, **data)


@pytest.mark.parametrize(
    ("make", "flags"),
    [
        (weighted_and_directed, "--parts 7"),
        (weighted_and_directed, "--capacities 3,1 --coarsen always"),
        # It takes several rounds of messages, and two levels of groups.
        (
            lambda: run("generate -o data.h5 --nodes 140000 --edges 1200000 --features 16"),
            "--parts 4 --coarsen always",
        ),
        (lambda: small_dataset(nodes=6), "--parts 9"),
        (lambda: import_shop("ratings"), "--parts 4"),
        (lambda: import_task("links"), "--parts 1"),
    ],
)
def test_the_shards_are_the_same_on_any_ranks(make, flags):
    make()
    alone = run(f"partition data.h5 {flags} -o alone").stdout
    shared = run(f"partition data.h5 {flags} -o shared", ranks=3)
    assert "on 3 ranks" in shared.stderr
    assert (shared.stdout, contents("shared")) == (alone, contents("alone"))


def test_a_fault_that_one_rank_meets_prints_once_and_leaves_nothing():
    run("generate -o data.h5 --nodes 30000 --features 100")
    flip_a_byte("data.h5")
    refused("partition data.h5 --parts 3 -o parts", "damaged", ranks=3)
    small_dataset("small")
    other = f": -np 1 {HALOGNN} partition small.h5 --parts 3 -o parts"
    refused(f"partition small.h5 --parts 2 -o parts {other}", "flags differ", ranks=1)
    assert not Path("parts").exists()


def test_a_shard_holds_nothing_for_parts_that_share_nothing():
    ring = np.arange(600)
    small_dataset(nodes=600, edge_index=np.array([ring, np.roll(ring, 1)]))
    np.save("runs.npy", ring // 2)
    run("partition data.h5 --assignment runs.npy -o parts")
    assert list(stored("parts/part-7.h5", "peers")) == [6, 8]
    assert Path("parts/part-7.h5").stat().st_size < 12_000


IDS = [f"user {number}" for number in range(12)]
ROWS = [[name, number % 3] for number, name in enumerate(IDS)][::-1]


def import_named_ring():
    save_table("edges.csv", [["source", "target"], *zip(IDS, IDS[1:] + IDS[:1], strict=True)])
    run("import --edges edges.csv -o data.h5")


@pytest.mark.parametrize(
    ("rows", "separator"),
    [
        ([["id", "part"], *ROWS], ","),
        (
            [
                ["Parts from a tool"],
                [],
                ["Partition", "note", "Node ID"],
                *([p, "", n] for n, p in ROWS),
            ],
            ";",
        ),
        ([["", "owner"], *ROWS, ROWS[0]], "\t"),
        (ROWS, ","),
        ([["", "0"], *ROWS], ","),
        ([["", "node", "cluster"], *([at, *row] for at, row in enumerate(ROWS))], ","),
    ],
)
def test_a_table_of_owners_needs_no_order_and_no_parts(rows, separator):
    import_named_ring()
    save_table("owners.csv", rows, separator)
    run("partition data.h5 --assignment owners.csv -o parts", ranks=2)
    assert len(contents("parts")) == 3
    names = bytes(stored("parts/part-1.h5", "names")).decode()
    assert sorted(names.split("user ")[1:], key=int) == ["1", "4", "7", "10"]


@pytest.mark.parametrize(
    ("rows", "phrases"),
    [
        ([["id", "part"], *ROWS[1:]], ["no part to 1 node", "user 11"]),
        ([["id", "part"], *ROWS, ["user 12", 0]], ["line 14", "no node", "user 12"]),
        ([["id", "part"], *ROWS, ["user 0", 1]], ["line 14", "user 0", "part 1", "part 0"]),
        ([["id", "part"], ["user 0", "east"]], ["line 2", "east", "not a part"]),
        ([["id", "part"], *([name, part + 1] for name, part in ROWS)], ["part 0", "--parts 4"]),
        ([["who", "where"], *ROWS], ["not clear", "header"]),
        ([["id", "rank", "metis"], *([*row, 0] for row in ROWS)], ["not clear"]),
        ([["part"], [0]], ["header", "remove"]),
    ],
)
def test_a_bad_table_of_owners_is_refused(rows, phrases):
    import_named_ring()
    save_table("owners.csv", rows)
    refused("partition data.h5 --assignment owners.csv -o parts", "owners.csv", *phrases)


def test_numbers_that_may_be_ids_or_places_need_a_name():
    save_table("nodes.csv", [["id", "x"], [2, 0.5], [0, 1.5], [1, 2.5]])
    save_table("edges.csv", [["source", "target"], [2, 0], [0, 1]])
    run("import --nodes nodes.csv --edges edges.csv -o data.h5")
    command = "partition data.h5 --assignment owners.csv -o parts"
    save_table("owners.csv", [["", "part"], [0, 0], [1, 0], [2, 1]])
    refused(command, "ids or their places", "name it id")
    save_table("owners.csv", [["id", "part"], [0.0, 0.0], [1.0, 0.0], [2.0, 1.0]])
    run(command)
    assert list(stored("parts/part-1.h5", "dataset_rows")) == [0]


def test_owners_may_come_through_a_pipe():
    small_dataset(nodes=6)
    for name, text in [
        ("list", "0\n1\n" * 3),
        ("table", "".join(f"{at} {at % 2}\n" for at in range(6))),
    ]:
        command = [HALOGNN, "partition", "data.h5", "--assignment", "/dev/stdin", "-o", name]
        subprocess.run(command, input=text, text=True, timeout=60, check=True)
    assert contents("list") == contents("table")


def test_a_repeated_list_of_capacities_is_joined():
    small_dataset()
    parts = report("partition data.h5 -o parts --capacities 2 --capacities 1,3,")["per_part"]
    assert [part["capacity"] for part in parts] == [2, 1, 3]
