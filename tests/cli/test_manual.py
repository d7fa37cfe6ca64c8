"""What the manual and the help tell users to type."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from commands import HALOGNN, ROOT, launch, losses, run, summary, table


def test_the_tutorial_works():
    lines = (ROOT / "docs/tutorial.md").read_text().splitlines()
    script = "\n".join(line for line in lines if line.startswith("    "))
    path = f"{Path(HALOGNN).parent}:{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-euc", script],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        timeout=120,
        check=True,
    )
    assert table("predictions.csv")[2]["id"] == "p2"
    assert summary()["test"] > 0.9
    assert len(losses()) == 150
    assert losses("run2") == pytest.approx(losses(), rel=0.01, abs=1e-4)


def test_every_command_has_an_example_with_its_own_flags():
    commands = re.findall(
        r"^\| `([a-z ]+)` \|", (ROOT / "docs/commands.md").read_text(), re.MULTILINE
    )
    listed = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.MULTILINE)
    assert set(listed) == {command.split()[0] for command in commands}
    for command in commands:
        options, example = run(f"{command} --help").stdout.split("Example:")
        words = shlex.split(example.split(f"halognn {command}")[1])
        assert all(word in options for word in words if word.startswith("-"))


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\(([\w/.-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.is_file(), (page.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text() if anchor else "", re.MULTILINE)
            anchors = [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
            assert not anchor or anchor in anchors, (page.name, name, anchor)


def test_an_installed_copy_tells_its_version_and_finds_its_files():
    subprocess.run(["cmake", "--install", Path(HALOGNN).parent, "--prefix", "prefix"], check=True)
    version = run("--version", program="prefix/bin/halognn").stdout
    assert re.match(
        r"halognn [\d.]+\ncommit: .+\nbuilt with: .*HDF5 \d.*\nSIMD.+\nCUDA: .", version
    )
    environment = {name: value for name, value in os.environ.items() if name != "HALOGNN"}
    commands = run(
        "memory --dry-run", program="prefix/share/halognn/scripts/artifact/run", env=environment
    ).stdout
    installed = [word for word in shlex.split(commands) if "/prefix/" in word]
    assert {Path(word).name for word in installed} == {"halognn", "distgnn-papers.toml"}
    assert all(Path(word).exists() for word in installed)


def test_the_measuring_scripts_that_the_manual_names_exist_and_start():
    pages = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    runner = ROOT / "scripts/measure/run"
    listed = launch("", program=runner).stderr.splitlines()[1:]
    assert set(re.findall(r"measure/run ([a-z_]+)", pages)) == set(listed)
    assert "--sparse" in run("compare_peers --help", program=runner).stdout
