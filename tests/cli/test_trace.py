"""What a job says of its slowest rank, and the trace that shows it."""

import json
import sys
from pathlib import Path

from commands import (
    HALOGNN,
    ROOT,
    STOPPED,
    launch,
    model_bytes,
    refused,
    run,
    small_dataset,
    summary,
)


def events_in(path):
    return json.loads(Path(path).read_text())["traceEvents"]


def test_a_trace_has_every_ranks_steps_and_waits_and_changes_nothing():
    small_dataset()
    run("train data.h5 -o plain --epochs 5", ranks=3)
    run("train data.h5 -o run --epochs 5 --trace run/trace.json", ranks=3)
    assert model_bytes() == model_bytes("plain")
    run(f"{ROOT}/scripts/plot.py run/trace.json -o trace.svg", program=sys.executable)
    assert "3 epoch(s)" in Path("trace.svg").read_text()
    events = events_in("run/trace.json")
    names = [event["args"]["name"] for event in events if event["name"] == "process_name"]
    assert [name.split(" on ")[0] for name in names] == ["rank 0", "rank 1", "rank 2"]
    for rank in range(3):
        own = [event for event in events if event["pid"] == rank and event["ph"] == "X"]
        assert {event["cat"] for event in own} == {"stage", "step", "wait"}
        stages = [event["name"] for event in own if event["cat"] == "stage"]
        assert stages == ["epoch"] * 5 + ["evaluation", "checkpoint"]
        open_until = []
        for event in own:
            end = event["ts"] + event["dur"]
            open_until = [until for until in open_until if until > event["ts"]]
            assert all(end <= until for until in open_until)
            open_until.append(end)


def test_a_trace_covers_all_seeds_and_a_run_that_ends_early():
    small_dataset()
    run("train data.h5 -o seeds --epochs 2 --seeds 3 --trace seeds.json")
    assert sum(event["name"] == "epoch" for event in events_in("seeds.json")) == 6
    assert launch("train data.h5 -o run --time-limit 0 --trace t.json").returncode == STOPPED
    assert sum(event["name"] == "epoch" for event in events_in("t.json")) == 1
    run("train data.h5 -o run --epochs 3 --resume --trace t.json")
    assert sum(event["name"] == "epoch" for event in events_in("t.json")) == 2
    refused("train data.h5 -o wild --lr 1e30 --trace wild.json", "diverged", ranks=2, code=1)
    assert {event["pid"] for event in events_in("wild.json")} == {0, 1}


def test_a_trace_takes_the_place_of_nothing():
    small_dataset()
    Path("mine.json").write_text("mine")
    for flag in ["", "--resume"]:
        refused(f"train data.h5 -o run --trace mine.json {flag}", "mine.json", "--force")
    refused("train data.h5 -o run --trace data.h5 --force", "input")
    for name in ["run", "run/", "run/../run/summary.json", "run/parts/t.json"]:
        refused(f"train data.h5 -o run --trace {name} --force", "the run itself")
    refused("train data.h5 --dry-run --trace t.json", "--trace", "--dry-run")
    assert Path("mine.json").read_text() == "mine"


def test_the_slowest_rank_is_named_with_its_cause():
    run("generate -o data.h5 --nodes 20000")
    command = "train parts -o run --force --hidden 128 --epochs 7 --threads 1"
    run("partition data.h5 --capacities 5,95 -o parts")
    printed = run(command, ranks=2).stdout
    found = summary()
    assert (found["slowest_rank"]["rank"], found["slowest_rank"]["cause"]) == (1, "shard")
    assert found["suggested_capacities"] == [1, 1]
    assert "slowest: rank 1" in printed
    assert "its shard has" in printed
    run("partition data.h5 --parts 2 -o parts --force")
    printed = run(f"{command} --kernel reference : -np 1 {HALOGNN} {command}", ranks=1).stdout
    assert (summary()["slowest_rank"]["rank"], summary()["slowest_rank"]["cause"]) == (0, "speed")
    assert "--capacities 1," in printed
