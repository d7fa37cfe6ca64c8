"""Folders for what the user has given no place, and copies to the place that they give later."""

import os
import shutil
import sys
import tempfile
import weakref
from pathlib import Path
from typing import ClassVar

from halognn._launcher import allocated_nodes
from halognn.errors import Error, InputError


def absolute(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"{path!r:.60} is no path; give the name of a file or a folder")
    return Path(os.path.abspath(os.path.expanduser(path)))


class WorkFolder:
    """A private folder that goes with this object, or at the end of a `with` block."""

    _live: ClassVar[weakref.WeakValueDictionary[Path, "WorkFolder"]] = weakref.WeakValueDictionary()

    def __init__(self, parent: Path | None = None) -> None:
        # Ranks on other nodes do not see this node's temporary files.
        shared = os.getcwd() if allocated_nodes() > 1 else None
        place = parent or os.environ.get("HALOGNN_WORK") or shared or tempfile.gettempdir()
        prefix = ".halognn-partial-" if parent else "halognn-work-"
        try:
            self.path = absolute(tempfile.mkdtemp(prefix=prefix, dir=place))
        except OSError as error:
            remedy = "choose another output" if parent else "set HALOGNN_WORK to another folder"
            raise InputError(f"cannot write in {place}: {error.strerror}; {remedy}") from None
        self.unsaved_runs: list[Path] = []
        self._removal = weakref.finalize(self, _remove, self.path, os.getpid(), self.unsaved_runs)

        self._live[self.path] = self

    @classmethod
    def holding(cls, path: Path) -> "WorkFolder | None":
        return next(filter(None, map(cls._live.get, path.parents)), None)

    def keep(self) -> None:
        self._removal.detach()

    def remove(self) -> None:
        self._removal()

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.remove()


def _remove(path: Path, owner: int, unsaved_runs: list[Path]) -> None:
    if os.getpid() != owner:
        return
    # A script that ends on an exception would otherwise take the model with it. A prompt goes on.
    if unsaved_runs and hasattr(sys, "last_value") and not hasattr(sys, "ps1"):
        print(f"halognn: kept the run in {unsaved_runs[0]}", file=sys.stderr)
    else:
        shutil.rmtree(path, ignore_errors=True)


def _require_replaceable(source: Path, target: Path, force: bool) -> None:
    if target.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{target} is within {source} itself; choose another name")
    if not target.exists():
        return
    if target.is_dir() != source.is_dir():
        raise InputError(
            f"{target} is {'a' if target.is_dir() else 'no'} folder; choose another name"
        )
    own = sorted(os.listdir(target)) if target.is_dir() else []
    if not force and (own or target.is_file()):
        raise InputError(f"{target} exists; pass force=True to replace it")
    if others := [name for name in own if not (source / name).exists()]:
        raise InputError(f"{target} holds {others[0]}, which would be lost; move it away first")


def save_copy(source: Path, path: str | os.PathLike[str], force: bool) -> None:
    """The copy appears whole or not at all, with the access rights of what it replaces."""
    target = absolute(path).resolve()
    try:
        _require_replaceable(source, target, force)
        target.parent.mkdir(parents=True, exist_ok=True)
        with WorkFolder(target.parent) as folder:
            copy = folder / "new"
            if source.is_dir():
                shutil.copytree(source, copy)
            else:
                shutil.copyfile(source, copy)
            for file in [copy, *copy.rglob("*")]:
                if (earlier := target / file.relative_to(copy)).exists():
                    shutil.copymode(earlier, file)
                descriptor = os.open(file, os.O_RDONLY)
                os.fsync(descriptor)
                os.close(descriptor)
            _swap(copy, target, folder / "previous")
    except OSError as error:
        raise Error(f"cannot save {target}: {error}") from None


def _swap(copy: Path, target: Path, previous: Path) -> None:
    try:
        if target.is_dir():
            target.rename(previous)
        copy.replace(target)
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
