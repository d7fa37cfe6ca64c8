"""What the manual shows, and what the installed package holds."""

import re
import subprocess
import sys
from pathlib import Path

import halognn
import nbclient
import nbformat
import pytest
from support import PROGRAM, ROOT, command


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_readme(ranks):
    names = {}
    exec(examples("README.md")[0].replace("ranks=1", f"ranks={ranks}"), names)
    assert names["run"].summary["ranks"] == ranks
    assert names["run"].summary["test"] > 0.8


def test_the_manual():
    names = {}
    for example in examples("docs/python.md"):
        exec(example, names)
    assert names["typed"].info["node_types"] == {"order": 20000, "customer": 2000, "product": 300}
    assert names["shards"].info["parts"] == 2


def test_the_notebook():
    notebook = nbformat.read(ROOT / "notebooks/churn.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=100).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not any(output.get("name") == "stderr" for output in outputs)
    assert halognn.Run("churn-model").summary["test"] > 0.85


def test_the_types_of_the_keywords_are_current():
    written = subprocess.check_output([sys.executable, ROOT / "scripts/write_keywords.py", PROGRAM])
    assert written == (ROOT / "python/halognn/keywords.py").read_bytes()


def test_the_package_has_the_program_and_needs_no_other_framework():
    assert command("--version").stdout.startswith(f"halognn {halognn.__version__}\n")
    assert (Path(halognn.__file__).parent / "py.typed").exists()
    script = (
        "import sys, halognn; assert 'pandas' not in sys.modules; halognn.train; "
        "assert not {'torch', 'scipy', 'polars', 'networkx', 'h5py'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
