import subprocess
import sys
from pathlib import Path

import pytest
from commands import ROOT

CHECK = ROOT / "scripts/check_includes.py"


@pytest.mark.parametrize(
    ("include", "code"),
    [('"base/ids.h"', 0), ('"train/train.h"', 1), ('"base/../train/x.h"', 1), ("<mpi.h>", 1)],
)
def test_only_lower_folders_may_be_included(include, code):
    Path("CMakeLists.txt").write_text("set(HALOGNN_FOLDERS base model train)")
    Path("model").mkdir()
    Path("model/layer.h").write_text(f"#include {include}\n")
    assert subprocess.run([sys.executable, CHECK, "."], check=False).returncode == code


@pytest.mark.parametrize(("namespace", "code"), [("halognn", 1), ("halognn::op", 0)])
def test_two_types_may_not_share_a_name(namespace, code):
    Path("CMakeLists.txt").write_text("set(HALOGNN_FOLDERS base)")
    Path("base").mkdir()
    Path("base/first.h").write_text("namespace halognn {\nstruct Message {};\n}\n")
    Path("base/second.h").write_text(f"namespace {namespace} {{\nclass Message {{}};\n}}\n")
    assert subprocess.run([sys.executable, CHECK, "."], check=False).returncode == code
