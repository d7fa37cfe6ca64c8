"""Where the program is, and how it finds its way back to this package."""

import os
import sys


def executable() -> str:
    """A cluster may have a build of its own, against its own MPI."""
    own = os.path.join(os.path.dirname(__file__), "native", "bin", "halognn")
    return os.path.abspath(os.environ.get("HALOGNN_EXECUTABLE") or own)


def reader_environment() -> dict[str, str]:
    return {"HALOGNN_PYTHON": sys.executable}
