"""What can go wrong."""

from pathlib import Path


class Error(Exception):
    """The job failed, as when the disk is full or the loss is not finite.

    `InputError` and `Stopped` derive from it, and `Interrupted` does not.
    """

    path: Path | None = None
    """After `train` or `tune`, the folder with what the run has saved, if anything."""


class InputError(Error, ValueError):
    """The data or the keywords were refused. The message names the cause and the remedy.

    In it, the rows of a DataFrame count from 0, as for `iloc`.
    """


class Stopped(Error):
    """Training reached its time limit or got a signal. `path` has a checkpoint to resume from."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped `train` or `tune`."""

    path: Path | None = None
    """The run's folder. Pass it as `output`, with `resume=True`, to go on."""
