import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import (
    HALOGNN,
    losses,
    metrics,
    model_bytes,
    refused,
    report,
    run,
    small_dataset,
    summary,
)

MODES = [
    "--exchange none",
    "--exchange distgnn",
    "--exchange delayed",
    "--exchange delayed --delay-output --wire int8",
]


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


def test_the_papers_exchange_sends_a_bin_each_way_and_resumes():
    run("generate -o data.h5 --nodes 500 --features 4 --classes 6")
    parts = report("partition data.h5 --parts 3 -o parts")["per_part"]
    command = "train parts --model sage-gcn --hidden 8 --exchange distgnn --delay 3"
    run(f"{command} -o whole --epochs 12", ranks=3)
    sent = [line["halo_bytes"] for line in metrics("whole")]
    # The layers sum 4 and 6 columns, and no gradient is sent.
    one_way = sum(part["held"] for part in parts) * (4 + 6) * 4
    assert [sum(sent[:3]), sum(sent[3:6]), sum(sent[9:])] == [one_way, 2 * one_way, 2 * one_way]
    run(f"{command} -o run --epochs 7", ranks=3)
    run(f"{command} -o run --epochs 12 --resume", ranks=3)
    assert model_bytes() == model_bytes("whole")
    run("train data.h5 -o exact --init-weights run --epochs 0")
    assert summary("exact")["test"] == summary()["test"]


def test_the_papers_exchange_refuses_what_it_has_no_rule_for():
    small_dataset()
    for flags, name in [("--model gat", "attention"), ("--norm batch", "--norm batch")]:
        refused(f"train data.h5 -o run --exchange distgnn {flags}", "distgnn", name)


def messages_of_rank_1(flags):
    """Those within collectives, and all, by Open MPI's own count."""
    monitor = {"enable": "2", "enable_output": "3", "filename": "counts"}
    variables = {f"OMPI_MCA_pml_monitoring_{key}": value for key, value in monitor.items()}
    command = f"train parts -o run --force --layers 3 --eval-every 0 --exchange delayed {flags}"
    run(command, ranks=8, env=os.environ | variables)
    if not Path("counts.1.prof").exists():
        pytest.skip("this MPI does not count messages")
    lines = [line.split("\t") for line in Path("counts.1.prof").read_text().splitlines()]
    return np.array(
        [
            sum(int(line[4].split()[0]) for line in lines if line[0] in kinds)
            for kinds in [["I"], ["I", "E"]]
        ]
    )


def test_bookkeeping_takes_few_messages():
    run("generate -o data.h5 --nodes 500")
    run("partition data.h5 --parts 8 -o parts")
    plain = messages_of_rank_1("--epochs 12 --checkpoint-every 0")
    # Each of three sums takes log P.
    assert (plain - messages_of_rank_1("--epochs 2 --checkpoint-every 0"))[0] <= 10 * 3 * 3
    assert (messages_of_rank_1("--epochs 12 --checkpoint-every 1") - plain)[1] <= 12 * 80
