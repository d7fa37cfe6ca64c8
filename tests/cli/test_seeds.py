"""train --seeds"""

import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from commands import ROOT, STOPPED, launch, model_bytes, refused, run, small_dataset, summary

COMMAND = "train data.h5 --model gcn --epochs 10"


def test_each_seed_is_an_ordinary_run_and_the_folder_has_the_best():
    small_dataset()
    printed = run(f"{COMMAND} -o run --seed 4 --seeds 3", ranks=2).stdout
    seeds = [summary(f"run/seed-{seed}") for seed in [4, 5, 6]]
    for split in ["valid", "test"]:
        scores = [each[split] for each in seeds]
        mean, deviation = statistics.mean(scores), statistics.stdev(scores)
        assert summary()["seeds"][split] == pytest.approx({"mean": mean, "deviation": deviation})
        assert f"{split} accuracy {mean:.2%} +/- {deviation:.2%}" in printed
    assert summary()["valid"] == max(each["valid"] for each in seeds)
    assert model_bytes() == model_bytes(f"run/seed-{summary()['seed']}")
    run(f"{COMMAND} -o alone --seed 5", ranks=2)
    assert model_bytes("alone") == model_bytes("run/seed-5")
    assert Path("alone/config.toml").read_text() == Path("run/seed-5/config.toml").read_text()
    subprocess.run([sys.executable, ROOT / "scripts/plot.py", "run", "-o", "plot.svg"], check=True)
    assert "run (3 seeds)" in Path("plot.svg").read_text()


def test_seeds_resume_and_never_mix_with_an_earlier_jobs():
    small_dataset()
    run(f"{COMMAND} -o whole --seeds 2")
    run(f"{COMMAND} -o run --seeds 2 --lr 0.5")
    earlier = model_bytes()
    refused(f"{COMMAND} -o run --seeds 2", "--resume", "--force")
    assert launch(f"{COMMAND} -o run --seeds 2 --force --time-limit 0").returncode == STOPPED
    assert model_bytes() == earlier
    run("train data.h5 -o run --resume")
    assert summary()["seeds"] == summary("whole")["seeds"]
    assert model_bytes("run/seed-1") == model_bytes("whole/seed-1")
    refused("train data.h5 -o run --resume --seed 7 --lr 0.1", "--lr 0.01")
    run("train data.h5 -o run --resume --seeds 3")
    assert len(summary()["seeds"]["runs"]) == 3
    run(f"{COMMAND} -o single")
    refused(f"{COMMAND} -o single --seeds 2 --resume", "one seed")
