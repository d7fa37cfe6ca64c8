"""Training and tuning."""

import json
import numbers
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from halognn._flags import description, flags_of, in_keywords, keyword_of
from halognn._folders import WorkFolder, absolute
from halognn._job import Display, EpochCallback, run_job, show_result
from halognn.errors import Error, InputError, Interrupted
from halognn.graph import Graph, GraphLike, as_graph
from halognn.keywords import TrainKeywords, TuneKeywords
from halognn.run import Run, ranks_for


def _keep_work(cause: BaseException, output: Path) -> BaseException:
    """Returns what to raise for a job that ended early."""
    saved = ("checkpoint.h5", "model.safetensors", "tuning.json")
    has_work = any(any(output.glob(f"{seed}{name}")) for seed in ("", "seed-*/") for name in saved)
    error = Interrupted() if isinstance(cause, KeyboardInterrupt) else cause
    if isinstance(error, Interrupted) or (has_work and isinstance(error, Error)):
        error.path = output
    if has_work and not isinstance(error, InputError):
        error.add_note(f"To go on with this run, pass output={str(output)!r} and resume=True.")
        if folder := WorkFolder.holding(output):
            folder.keep()
    return error


def _weights_in_order(weights: Any, graph: Graph) -> Any:
    """A dict or a Series goes by class. A class that it lacks weighs 1, as in scikit-learn."""
    if not hasattr(weights, "items"):
        return weights
    ordered = dict.fromkeys(graph.info["class_names"], 1.0)
    for key, weight in weights.items():
        # Classes that came as floats are named as whole numbers, and truth values may be too.
        is_whole = isinstance(key, numbers.Real) and float(key).is_integer()
        name = str(round(key)) if is_whole and str(key) not in ordered else str(key)
        if name not in ordered:
            raise InputError(f"class_weights has {key!r}, which is none of {list(ordered)[:20]}")
        ordered[name] = weight
    return list(ordered.values())


def _run(
    command: str,
    graph: GraphLike,
    ranks: int | None,
    callback: EpochCallback | None,
    quiet: bool,
    keywords: Mapping[str, Any],
) -> Run:
    graph = as_graph(graph)
    given = keywords.get("output")
    if given is None and keywords.get("resume"):
        raise InputError("resume=True needs the run's folder; pass it as output")
    if callback is not None and not callable(callback):
        raise InputError(f"callback is a {type(callback).__name__}; give one function")
    weights = _weights_in_order(keywords.get("class_weights"), graph)
    folder = WorkFolder() if given is None else WorkFolder.holding(absolute(given))
    output = folder.path / "run" if folder and given is None else absolute(given or "")
    saved = {f"saved {output}/model.safetensors": "saved a temporary model (run.save keeps it)"}
    display = Display(quiet, graph._called("the graph") | (saved if folder else {}), callback)
    try:
        own = {**keywords, "output": output, "class_weights": weights}
        result = run_job(command, [graph.path, "--events"], own, display, ranks_for(graph, ranks))
        show_result(result, display)
        run = Run(output)
    except BaseException as cause:
        error = _keep_work(cause, output)
        if folder and given is None:
            folder.remove()  # Unless it is kept.
        if error is cause:
            raise
        raise error from None
    if folder:
        folder.unsaved_runs.append(output)
    run._objects = graph._objects
    return run


def train(
    graph: GraphLike,
    *,
    ranks: int | None = None,
    callback: EpochCallback | None = None,
    quiet: bool = False,
    **keywords: Unpack[TrainKeywords],
) -> Run:
    """Trains a model, and returns the run with the weights of its best epoch.

    Keywords are the flags of `halognn train`, such as `model`, `layers`, `hidden` and `epochs`. A
    switch takes `True`, a list takes a list or a tuple, and `None` leaves a flag out.
    `class_weights` also takes a dict by class. `quiet` prints nothing, and turns warnings into
    Python's.

    Without `output`, the run's folder is a temporary one, so `save` what you want to keep.

    `ranks` processes share the work. The `mpiexec` of the program's MPI starts them, even as root
    or with more ranks than cores. Within a Slurm allocation `srun` spreads them over its nodes, and
    divides their cores among them, so run Python itself only once. HALOGNN_LAUNCHER names another
    launcher, to which `-n RANKS` is added, and HALOGNN_EXECUTABLE another build of the program.

    `callback` gets a dict for each epoch, with `seed` and the columns of `Run.history`. `valid` and
    `test` are there only for the epochs that were evaluated.

    Ctrl-C waits for the epoch's end, saves a checkpoint and raises `Interrupted`. A second Ctrl-C
    does not wait. An exception in the callback saves one too and then reaches the caller, and
    killing Python also saves one. No process is left behind. Python gives Ctrl-C only to its main
    thread, so a job in another thread goes on until Python ends.

    It raises `InputError` for what is refused, `Stopped` at the `time_limit` or on a signal, and
    `Error` for another failure. After any but `InputError`, a folder with something to resume from
    stays even if it was temporary, and the exception's `path` names it. Pass that as `output`, with
    `resume=True`, to go on.
    """
    return _run("train", graph, ranks, callback, quiet, keywords)


def tune(
    graph: GraphLike,
    *,
    ranks: int | None = None,
    callback: EpochCallback | None = None,
    quiet: bool = False,
    **keywords: Unpack[TuneKeywords],
) -> Run:
    """Searches for the model that is best on validation, within `time_limit` or `trials`.

    `grid={"hidden": [64, 256]}` tries just those settings, and any keyword of `train` is fixed for
    all trials. The rest is as in `train`, but the callback gets `trial` and `run` for `seed`.
    """
    return _run("tune", graph, ranks, callback, quiet, keywords)


def dry_run(
    graph: GraphLike, *, ranks: int | None = None, **keywords: Unpack[TrainKeywords]
) -> Any:
    """What `train` would need of each rank's memory and network, as `--dry-run --json` has it."""
    graph = as_graph(graph)
    if ranks is not None and ranks != ranks_for(graph, None):
        graph = graph.partition(ranks, quiet=True)
    own = {**keywords, "class_weights": _weights_in_order(keywords.get("class_weights"), graph)}
    words: list[str | Path] = [graph.path, "--dry-run", "--json"]
    return json.loads(run_job("train", words, own, Display(True, graph._called("the graph"))))


def settings(command: str) -> pd.DataFrame:
    """The keywords of a command, such as `"import"` or `"train"`, with their defaults and help."""
    if command not in description()["commands"]:
        raise InputError(f"there is no command {command!r}; try 'import', 'train' or 'predict'")
    rows = {
        keyword_of(flag): (own["type"] or "bool", own["default"], in_keywords(own["help"]))
        for flag, own in flags_of(command).items()
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["type", "default", "help"])
