from pathlib import Path

import numpy as np
import pytest
from commands import contents, refused, report, run, small_dataset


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


# The bounds are 1.15 times the rows of plain METIS owners with a minimum cover.
@pytest.mark.parametrize(
    ("source", "parts", "rows"),
    [("labelled/pubmed-planetoid.npz", 8, 7417), ("labelled/amazon-photo.npz", 32, 21606)],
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
        "7 1\n": "line 1",
        "0\n": "fewer",
        "0\n" * 41: "more",
    }.items():
        Path("bad.txt").write_text(text)
        refused(command, "bad.txt", phrase)


def test_a_repeated_list_of_capacities_is_joined():
    small_dataset()
    parts = report("partition data.h5 -o parts --capacities 2 --capacities 1,3,")["per_part"]
    assert [part["capacity"] for part in parts] == [2, 1, 3]
