"""The sweep that reproduces the paper, at its smallest."""

import os
import re
import sys
from pathlib import Path

import pytest
from commands import HALOGNN, ROOT, launch, run, save_folder, small_arrays, table

SCRIPTS = ROOT / "scripts"
SWEEP = str(SCRIPTS / "artifact/run")
TINY = "--size tiny -o out --slow-link-megabits 0 --max-ranks 2"


def test_a_tiny_sweep_resumes_and_labels_what_it_did_not_measure():
    first = run(f"replication {TINY}", program=SWEEP).stderr
    rest = run(TINY, program=SWEEP).stderr
    assert "parts by" in first
    assert "parts by" not in rest
    assert run(f"{TINY} --dry-run", program=SWEEP).stdout == ""
    page = Path("out/index.html").read_text()
    for phrase in ["products stand-in", "DGL was not run", "not been checked on a slowed link"]:
        assert phrase in page
    assert "Nothing was measured" not in page
    assert [row["graph"] for row in table("out/one-socket.csv")] == [
        "products stand-in",
        "am stand-in",
    ]
    scaling = table("out/scaling.csv")
    assert {(row["ranks"], row["kind"]) for row in scaling} == {
        ("2", "measured"),
        ("4", "projection"),
    }
    assert len(scaling) == 2 * 2 * 5
    assert table("out/replication.csv")[1]["paper"] == "2.16"
    exact = [float(row["final loss"]) for row in table("out/accuracy.csv") if row["mode"] == "cd-0"]
    assert exact == pytest.approx([exact[0]] * 3, rel=1e-4)
    sent = {
        (row["method"], row["mode"]): float(row["MB sent"]) for row in table("out/exchange.csv")
    }
    assert sent["libra", "0c"] == 0 < sent["cover", "cd-5"] < sent["libra", "cd-5"]
    verdicts = table("out/verdicts.csv")
    assert all(row["tolerance"] for row in verdicts)
    assert verdicts[0]["verdict"] == "not tested"
    assert {row["kind"] for row in verdicts if row["claim"].startswith("Figure 5")} == {
        "projection"
    }
    assert "<svg" in Path("out/scaling.svg").read_text()


def test_another_build_measures_again_but_keeps_the_graphs():
    Path("other").write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && echo "$BUILD" || {HALOGNN} "$@"\n'
    )
    Path("other").chmod(0o755)
    for build in ["first", "second"]:
        environment = os.environ | {"HALOGNN": "other", "BUILD": build}
        steps = run(f"replication {TINY}", program=SWEEP, env=environment).stderr
        assert ("parts by" in steps, "making" in steps) == (True, build == "first")


def test_a_users_graph_keeps_its_name_as_text_and_a_bad_one_is_listed():
    Path("graphs").mkdir()
    save_folder("graphs/=<b>$x$", small_arrays())
    Path("graphs/broken.txt").write_text("one two three\n")
    Path("graphs/dangling").symlink_to("absent")
    Path(os.fsdecode(b"graphs/caf\xe9.txt")).write_text("")
    Path("product.py").write_text("")
    Path("graphs/out").mkdir()
    Path("out").symlink_to("graphs/out")
    result = launch(f"replication {TINY} --data graphs", program=SWEEP)
    assert result.returncode == 1
    assert table("out/replication.csv")[-1]["graph"] == "your =<b>$x$"
    page = Path("out/index.html").read_text()
    assert "<b>" not in page
    assert "Failed, and left out: reading your broken.txt" in page
    assert "reading your dangling" in page
    assert "your out" not in page


def test_the_papers_sweep_prints_its_commands_and_runs_none():
    commands = run("--size paper --launcher slurm --dry-run", program=SWEEP).stdout
    assert "fetch ogbn-papers100M" in commands
    assert "srun --ntasks 128" in commands
    assert "--lr 0.028" in commands
    assert not re.search("--ntasks 64 .*/papers-.* --resume", commands)
    assert not list(Path().iterdir())


def test_only_the_page_needs_matplotlib(monkeypatch):
    Path("sitecustomize.py").write_text("import sys\nsys.modules['matplotlib'] = None\n")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    assert "generate" in run(f"{TINY} --dry-run", program=SWEEP).stdout
    result = launch(TINY, program=SWEEP)
    assert (result.returncode, "needs Matplotlib" in result.stderr) == (2, True)


def test_a_projection_hides_transfers_only_as_far_as_the_mode_can(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(SCRIPTS), *sys.path])
    from artifact.projection import Rates, projected_seconds, rates_of

    parts = {
        "per_part": [{"edges": 10, "owned": 5, "held": 4, "rows_sent": rows} for rows in [0, 20]]
    }
    assert projected_seconds(Rates(1, 1, 0, 1, waits=True, weight_bytes=0), parts, 8) == 5 + 20
    assert projected_seconds(Rates(1, 1, 0, 1, waits=False, weight_bytes=3), parts, 8) == 20 + 3
    assert projected_seconds(Rates(1, 1, 0, 1, waits=True, weight_bytes=0), parts, 800) == 5 + 10

    phases = {f"{phase}_seconds": 1 for phase in ["aggregation", "dense", "packing"]}
    measured = {"epoch_seconds": 1, "ranks": 2, "halo_bytes_per_epoch": 20}
    measured["total"] = phases | {"seconds": 3}
    for mode, waits in [("delayed", True), ("delayed --delay-output", False), ("cd-5", False)]:
        assert rates_of(measured, parts, mode, 0).waits == waits
    assert projected_seconds(Rates(0, 1, 0, 0, False, 0, has_clones=True), parts, 8) == 5 + 4


def test_a_verdict_follows_its_tolerance(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(SCRIPTS), *sys.path])
    from artifact.section import Section, Table
    from artifact.verdicts import verdicts

    rows = [{"graph": name, "paper": 4, "libra": ours} for name, ours in [("a", 4.9), ("b", 2.9)]]
    judged = verdicts([Section("", "", [Table("replication", "", rows)])]).tables[0]
    assert [row["verdict"] for row in judged.rows if row["graph"]] == ["holds", "does not hold"]
