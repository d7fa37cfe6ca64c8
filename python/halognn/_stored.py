"""What a graph and a run have in common: each is a handle on files, which may be temporary."""

import os
from pathlib import Path
from typing import Any, Self

from halognn._folders import WorkFolder, absolute, save_copy
from halognn._frames import Objects
from halognn._job import info_of


class Stored:
    path: Path

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = absolute(path)
        # A temporary folder lasts as long as any handle on it.
        self._folder = WorkFolder.holding(self.path)
        self._objects: Objects = {}
        self._known: tuple[object, dict[str, Any]] | None = None

    @property
    def info(self) -> dict[str, Any]:
        """What `halognn info --json` prints, such as the sizes, the task and the classes' names."""
        try:
            status = os.stat(self.path)
            stamp = status.st_ino, status.st_mtime_ns
        except OSError:
            stamp = None
        # A later command may have replaced the files.
        if self._known is None or self._known[0] != stamp:
            self._known = stamp, info_of(self.path)
        return self._known[1]

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Copies its files to `path`, where this class or the command line can open them."""
        save_copy(self.path, path, force)
        if self._folder:
            self._folder.unsaved_runs.clear()

    def _called(self, name: str) -> dict[str, str]:
        """For messages, since a temporary path would tell the user nothing."""
        return {str(self.path): name} if self._folder else {}

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        # Temporary files may be gone by the time that the pickle is read.
        paths = [self.path, *self.path.rglob("*")] if self._folder else []
        files = {
            path.relative_to(self.path.parent): path.read_bytes()
            for path in paths
            if path.is_file()
        }
        return self._unpickled, (self.path, files), {"_objects": self._objects}

    @classmethod
    def _unpickled(cls, path: Path, files: dict[Path, bytes]) -> Self:
        if not files:
            return cls(path)
        folder = WorkFolder()
        for name, content in files.items():
            (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
            (folder.path / name).write_bytes(content)
        return cls(folder.path / path.name)
