"""One command of the program, with its progress shown in a terminal, a notebook or a log."""

import itertools
import json
import numbers
import re
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from halognn._child import Listener, run_child
from halognn._executable import executable
from halognn._flags import arguments, description, in_keywords
from halognn._launcher import launcher
from halognn.errors import InputError

EpochCallback = Callable[[dict[str, Any]], object]

SECONDS_BETWEEN_LOG_LINES = 10


def _callers_level() -> int:
    """Of the user's own code, for a warning from the function that calls this."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
    is_ours = (frame.f_globals.get("__package__") == __package__ for frame in frames)
    return 1 + len(list(itertools.takewhile(bool, is_ours)))


class Display(Listener):
    """`names` has what to say in place of a text, such as "nodes" for a file that we wrote."""

    def __init__(
        self,
        quiet: bool,
        names: Mapping[str, str] | None = None,
        callback: EpochCallback | None = None,
    ) -> None:
        self.quiet = quiet
        self.names = names or {}
        self.callback = callback
        # A notebook paints standard error red.
        in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
        self.stream = sys.stdout if in_notebook else sys.stderr
        self.redraws = in_notebook or bool(self.stream and self.stream.isatty())
        self.open_status = ""
        self.logged_at = -float("inf")

    def spelt(self, message: str) -> str:
        if self.names:
            texts = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))
            message = re.sub(texts, lambda found: self.names[found[0]], message)
        return in_keywords(message)

    def write(self, text: str) -> None:
        if not self.quiet:
            print(text, end="", file=self.stream, flush=True)

    def end_status(self) -> None:
        if self.open_status:
            self.write("\n" if self.redraws else f"{self.open_status}\n")
        self.open_status = ""

    def note(self, line: str) -> None:
        self.end_status()
        if self.quiet and line.startswith("warning: "):
            warnings.warn(self.spelt(line.removeprefix("warning: ")), stacklevel=_callers_level())
        elif not self.quiet:
            self.write(f"{self.spelt(line)}\n")

    def status(self, line: str) -> None:
        if self.redraws:
            self.write(f"\r{line:<{len(self.open_status)}}")
        self.open_status = line
        if not self.redraws and time.monotonic() - self.logged_at >= SECONDS_BETWEEN_LOG_LINES:
            self.logged_at = time.monotonic()
            self.end_status()

    def epoch(self, record: dict[str, Any]) -> None:
        if self.callback:
            self.callback(record)


def run_job(
    command: str,
    words: Sequence[str | Path],
    keywords: Mapping[str, object],
    display: Display,
    ranks: int = 1,
    folder: Path | None = None,
) -> str:
    """Returns the command's result. `words` precede the flags that `keywords` give."""
    if not isinstance(ranks, numbers.Integral) or ranks < 1:
        raise InputError(f"ranks={ranks!r} is not a whole number from 1; correct it")
    line = [executable(), command, *map(str, words), *arguments(command, keywords)]
    if ranks > 1:
        line = launcher(ranks, Path(description()["mpi_library"])) + line
    try:
        return run_child(line, display, folder)
    finally:
        display.end_status()


def show_result(result: str, display: Display) -> None:
    for line in result.splitlines():
        display.note(line)


def info_of(path: Path) -> dict[str, Any]:
    info: dict[str, Any] = json.loads(run_job("info", [path, "--json"], {}, Display(quiet=True)))
    return info
