"""What the manual and the help tell users to type."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from commands import HALOGNN, ROOT, launch, losses, run, summary, table

DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]
# scripts/test-install.sh runs the commands that install.
EXAMPLES = sorted(
    str(page.relative_to(DOCS))
    for page in DOCS.rglob("*.md")
    if "```sh" in page.read_text() and page.name != "installing.md"
)
# They act as a Slurm of four tasks would. tests/cluster has the real one.
STAND_INS = {
    "srun": """[[ $1 == --mpi=list ]] && exec echo pmix
        while [[ $1 != halognn ]]; do shift; done
        exec mpirun -np 4 "$@" """,
    "sbatch": f'exec bash {ROOT}/scripts/slurm/"${{@:3}}"',
}


def without_numbers(line):
    return re.sub(r"-?\d[\d.e-]*( [KMG]iB)?", "#", " ".join(line.split()))


def follow(name):
    """Types a page's commands and saves its files, and then looks for the output that it shows."""
    script, shown = [], []
    blocks = r"(?:`([\w.]+)`:\n\n)?```(\w+)\n(.*?)```"
    for file, language, text in re.findall(blocks, (DOCS / name).read_text(), re.DOTALL):
        if language == "sh":
            script.append(re.sub(r"(artifact/run(?!.*tiny).*)", r"\1 --dry-run", text))
        elif language == "toml":
            script.append(f"printf %s {shlex.quote(text)} > {file}")
        elif language == "text":
            shown += text.splitlines()
    Path("bin").mkdir()
    Path("scripts").symlink_to(ROOT / "scripts")
    for command, text in STAND_INS.items():
        Path("bin", command).write_text(f"#!/bin/bash\n{text}\n")
        Path("bin", command).chmod(0o755)
    path = f"{Path('bin').resolve()}:{Path(HALOGNN).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHON": sys.executable}
    Path("script.sh").write_text("\n".join(["exec 2>&1", *script]))
    result = launch("-eu script.sh", program="bash", env=environment)
    assert result.returncode == 0, result.stdout
    lines = set(map(without_numbers, result.stdout.splitlines()))
    assert [line for line in shown if without_numbers(line) not in lines] == []


def test_the_first_guide_shows_what_the_edges_are_worth():
    follow("guides/classify.md")
    assert summary("shop/run")["test"] > summary("shop/no-edges")["test"] + 0.1
    assert len(table("shop/left.csv")) == 2000


def test_the_cluster_guide_gives_one_model_on_two_ranks_and_on_four():
    follow("guides/cluster.md")
    assert len(losses()) == 80
    assert losses("job") == pytest.approx(losses()[:50], rel=0.01)


@pytest.mark.usefixtures("_fake_gpus")
def test_the_gpu_guide_gives_one_model_on_every_mix_of_devices():
    follow("guides/gpu.md")
    for other in ["two", "both", "remote"]:
        assert losses(other) == pytest.approx(losses(), rel=1e-3)


@pytest.mark.parametrize(
    "page", [page for page in EXAMPLES if Path(page).stem not in {"classify", "cluster", "gpu"}]
)
def test_the_other_pages_run_and_their_models_learn(page):
    follow(page)
    for path in Path("shop").glob("*/summary.json"):
        own = summary(path.parent)
        if own["test"] is None:
            continue
        gain = own["test"] - own["baseline"]["test"]
        assert (-gain if own["metric"] == "rmse" else gain) > 0.02, path


def test_the_layer_in_cpp_compiles():
    source = re.search(r"```cpp\n(.*?)```", (DOCS / "guides/layer.md").read_text(), re.DOTALL)[1]
    Path("sum.cpp").write_text(source)
    commands = json.loads((Path(HALOGNN).parent / "compile_commands.json").read_text())
    words = shlex.split(
        next(own["command"] for own in commands if "halognn_model" in own["command"])
    )
    subprocess.run([*words[: words.index("-o")], "-fsyntax-only", "sum.cpp"], check=True)


def test_the_example_replaces_nothing():
    run("example")
    Path("shop/customers.csv").write_text("mine")
    assert "name a new folder" in launch("example").stderr
    assert Path("shop/customers.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("script", "output"),
    [("write_reference.py", "reference.md"), ("write_headline.py", "figures/headline.svg")],
)
def test_generated_files_are_current(script, output):
    written = run(f"{ROOT}/scripts/{script} {HALOGNN}", program=sys.executable).stdout
    assert written == (DOCS / output).read_text(), f"run scripts/{script}"


def test_each_help_has_every_flag_with_the_common_ones_first():
    reference = (DOCS / "reference.md").read_text()
    for command, flags in json.loads(run("--describe").stdout)["commands"].items():
        options, example = run(f"{command} --help").stdout.split("Example:")
        assert set(re.findall(r"(?m)^  (?:-o, )?--([a-z-]+)", options)) == set(flags)
        assert len(flags) < 4 or re.findall(r"(?m)^(\w+) flags:", options)[0] == "Common"
        assert max(map(len, options.splitlines())) <= 100
        words = shlex.split(example.split(f"halognn {command}")[1])
        assert all(word in options for word in words if word.startswith("-"))
        section = reference.split(f"\n## {command}\n")[1].split("\n## ")[0]
        assert set(flags) <= set(re.findall(r"--([a-z-]+)", section))


def test_the_manual_is_short():
    pages = [page for page in PAGES if page.name != "reference.md"]
    assert sum(len(page.read_text().split()) for page in pages) <= 18_000


def test_links_and_named_files_lead_somewhere():
    folders = "|".join(path.name for path in ROOT.iterdir() if path.name.isalpha())
    for page in PAGES:
        text = page.read_text()
        for name, anchor in re.findall(r"\]\(([\w/.-]*)#?([\w-]*)\)", text):
            target = page.parent / name if name else page
            assert target.is_file(), (page.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text() if anchor else "", re.MULTILINE)
            anchors = [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
            assert not anchor or anchor in anchors, (page.name, name, anchor)
        for name in re.findall(rf"`((?!build/)(?:{folders})/[a-z0-9_/.-]+)[` ]", text):
            assert (ROOT / name).exists(), (page.name, name)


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
    runner = ROOT / "scripts/measure/run"
    listed = launch("", program=runner).stderr.splitlines()[1:]
    tables, others = (DOCS / "performance.md").read_text().split("## Measure more")
    named = re.findall(r"measure/run (\w+)", tables) + re.findall(r"(?m)^\| `(\w+)`", others)
    assert set(named) == set(listed)
    assert "--sparse" in run("compare_peers --help", program=runner).stdout
