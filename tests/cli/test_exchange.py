import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import HALOGNN, losses, refused, report, run, small_dataset, summary

MODES = ["--exchange none", "--exchange delayed", "--exchange delayed --delay-output --wire int8"]


def bytes_sent(flags):
    run(f"train parts -o run --force --layers 3 --hidden 256 --epochs 6 {flags}", ranks=3)
    return summary()["halo_bytes_per_epoch"]


@pytest.mark.parametrize("method", ["cover", "libra"])
def test_bytes_sent_in_each_mode(method):
    run("generate -o data.h5 --nodes 2000 --classes 40")
    run(f"partition data.h5 --parts 3 --method {method} -o parts")
    exact = bytes_sent("")
    assert bytes_sent("--wire bf16") == exact / 2
    assert bytes_sent("--exchange delayed --delay 5") <= 0.25 * exact
    assert bytes_sent("--exchange delayed --delay 5 --wire int8") <= 0.08 * exact
    assert bytes_sent("--exchange none") == 0


def test_the_last_layer_sends_only_what_training_nodes_need():
    small_dataset("all", train_idx=np.arange(40), valid_idx=None, test_idx=None)
    small_dataset("few", train_idx=np.arange(3))
    rows = report("partition all.h5 --parts 2 -o parts")["rows_per_exchange"]
    run("train all.h5 -o all-run --epochs 2", ranks=2)
    run("train few.h5 -o few-run --epochs 2", ranks=2)
    # The first layer's aggregation is cached, and the second has 3 columns, in both passes.
    assert summary("all-run")["halo_bytes_per_epoch"] == rows * 3 * 4 * 2
    assert summary("few-run")["halo_bytes_per_epoch"] < rows * 3 * 4


def test_on_one_rank_every_mode_is_exact():
    small_dataset()
    run("train data.h5 -o exact --layers 3 --epochs 8")
    for mode in MODES:
        run(f"train data.h5 -o run --force --layers 3 --epochs 8 {mode}")
        assert losses() == losses("exact")


def test_costs_are_reported_for_each_rank_and_in_total():
    small_dataset()
    printed = run("train data.h5 -o run --layers 3 --epochs 4", ranks=3).stdout
    found = summary()
    assert len(found["per_rank"]) == 3
    for key, total in found["total"].items():
        assert total > 0
        assert total == pytest.approx(sum(rank[key] for rank in found["per_rank"]))
    for rank in found["per_rank"]:
        assert sum(rank[key] for key in rank if key.endswith("_seconds")) <= rank["seconds"]
    assert found["bottleneck"] in printed.split("bottleneck: ")[1]


def test_each_rank_may_see_only_its_own_shard():
    small_dataset()
    run("partition data.h5 --parts 3 -o parts")
    for rank in range(3):
        Path(f"disk{rank}/parts").mkdir(parents=True)
        shutil.copy(f"parts/part-{rank}.h5", f"disk{rank}/parts")
    for command in ["train parts -o run --epochs 5 --exchange delayed", "predict run parts -o csv"]:
        run(command, ranks=3)
        on_own_disk = f'cd disk$OMPI_COMM_WORLD_RANK && exec "$0" {command}'
        launch = ["mpirun", "--timeout", "60", "-np", "3", "sh", "-c", on_own_disk, HALOGNN]
        subprocess.run(launch, stdin=subprocess.DEVNULL, timeout=90, check=True)
    assert Path("disk0/csv").read_bytes() == Path("csv").read_bytes()
    assert [path.name for path in Path("disk1").iterdir()] == ["parts"]


def test_a_wide_cut_is_warned_of_and_an_idle_flag_refused():
    small_dataset()
    run("partition data.h5 --parts 7 --method libra -o parts")
    assert "can then diverge" in run("train parts -o run --exchange delayed --epochs 1", 7).stderr
    refused("train data.h5 -o run --delay 3", "--delay", "--exchange delayed")


def test_a_failure_with_slices_in_flight_prints_once():
    run("generate -o data.h5 --nodes 5000")
    delayed = "train data.h5 -o run --force --layers 3 --exchange delayed"
    refused(f"{delayed} --lr 1e30", "diverged", ranks=3, code=1)
    Path("run/metrics.jsonl").unlink()
    Path("run/metrics.jsonl").symlink_to("/dev/full")
    refused(f"{delayed} --delay 1 --delay-output", "No space", ranks=3, code=1)
