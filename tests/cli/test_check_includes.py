import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / "scripts/check_includes.py"


@pytest.mark.parametrize(
    ("include", "code"),
    [('"base/ids.h"', 0), ('"train/train.h"', 1), ('"base/../train/x.h"', 1), ("<mpi.h>", 1)],
)
def test_only_lower_folders_may_be_included(include, code):
    Path("CMakeLists.txt").write_text("set(HALOGNN_FOLDERS base model train)")
    Path("model").mkdir()
    Path("model/layer.h").write_text(f"#include {include}\n")
    assert subprocess.run([sys.executable, CHECK, "."], check=False).returncode == code
