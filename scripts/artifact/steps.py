"""Runs each command of a sweep once, and keeps its result so that a sweep can resume."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from product import Argument

Result = dict[str, Any]


@dataclass(frozen=True)
class Step:
    title: str
    command: Sequence[Argument]
    needs: Sequence["Step"] = ()
    makes: Path | None = None  # What later steps read. It is made again if it has gone.
    result_file: Path | None = None  # Otherwise the result is the JSON that it prints, if any.
    optional: bool = False  # Its failure is no failure of the sweep.
    version: str = ""  # Of what it reads from outside.

    def text(self) -> str:
        return shlex.join(map(str, self.command))

    def key(self) -> str:
        parts = [self.text(), self.version, *(step.key() for step in self.needs)]
        return hashlib.sha256(os.fsencode("\n".join(parts))).hexdigest()[:24]


class Runner:
    def __init__(self, folder: Path, dry: bool) -> None:
        self.folder = folder
        self.dry = dry
        self.tried: dict[str, Result | None] = {}
        self.failures: list[tuple[Step, str]] = []

    def record_of(self, step: Step) -> Path:
        return self.folder / f"{step.key()}.json"

    def has_run(self, step: Step) -> bool:
        return self.record_of(step).exists()

    def result(self, step: Step, output_is_read: bool = False) -> Result | None:
        """None if it failed or needs a step that did, and in a dry run."""
        record = self.record_of(step)
        has_gone = output_is_read and step.makes is not None and not step.makes.exists()
        if record.exists() and not has_gone:
            kept: Result = json.loads(record.read_text())["result"]
            return kept
        if step.key() not in self.tried:
            self.tried[step.key()] = self.run(step, record)
        return self.tried[step.key()]

    def run(self, step: Step, record: Path) -> Result | None:
        inputs = [self.result(needed, output_is_read=True) for needed in step.needs]
        if self.dry:
            sys.stdout.buffer.write(os.fsencode(step.text() + "\n"))
        if self.dry or None in inputs:
            return None
        print(step.title, file=sys.stderr, flush=True)
        try:
            words = list(map(str, step.command))
            done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=True)
            text = step.result_file.read_bytes() if step.result_file else done.stdout
            result: Result = json.loads(text) if text.startswith(b"{") else {}
        except (OSError, subprocess.CalledProcessError) as error:
            lines = getattr(error, "stderr", b"").decode(errors="replace").strip().splitlines()
            cause = next((line for line in lines if "error" in line.lower()), None)
            self.failures.append((step, cause or (lines or [str(error)])[-1]))
            print(f"  failed: {self.failures[-1][1]}", file=sys.stderr)
            return None
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = record.with_suffix(".part")
        partial.write_text(json.dumps({"command": step.text(), "result": result}))
        partial.replace(record)
        return result
