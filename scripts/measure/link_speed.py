"""Times an epoch of links beside one of classes, and 'predict --top' beside a dense product.

The model is sage with 3 layers, on the stand-in for arxiv with all its links in training. The row
"classes" has as many classes as hidden columns, so that its last layer is as wide as that of links.
The cases take three turns of 6 epochs, and a figure is the median of the turns' medians.

'predict --top 20' then runs once, and scores all nodes against each other. Its rate is those
products' flops over the whole command's time. Run nothing beside it.
"""

import os
import statistics
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
from product import (
    PROGRAM,
    WORK,
    Argument,
    bench_kernels,
    made_once,
    parser_for,
    print_header,
    print_row,
    processor,
    stand_in,
    train,
)

TURNS = 3
TOP = 20


def as_links(dataset: Path) -> Path:
    """No link is held out, so that both tasks have the same graph."""
    arrays = dataset.with_suffix(".npz")
    with h5py.File(dataset) as file:
        degrees = np.diff(file["sources_offsets"])
        edges = np.stack([file["sources"], np.repeat(np.arange(len(degrees)), degrees)])
        np.savez(arrays, edge_index=edges, x=np.reshape(file["features"], (len(degrees), -1)))
    return made_once(f"{dataset.stem}-links.h5", "import", arrays, "--task", "links")


def time_epochs(cases: dict[str, tuple[Path, list[Argument]]], model: list[Argument]) -> None:
    seconds: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(TURNS):
        for name, (dataset, flags) in cases.items():
            summary = train(dataset, *model, *flags, "--epochs", 6, "--eval-every", 0)
            seconds[name].append(summary["epoch_seconds"])
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    print_header("Task", "Epoch", "Times that of classes")
    for name, median in medians.items():
        print_row(name, f"{median:.3g} s", f"{median / medians['classes']:.2f}")


def time_top(links: Path, model: list[Argument]) -> None:
    report = bench_kernels(links, *model)
    tiled = report["products"][0]
    product = tiled["flops"] / tiled["seconds"]
    train(links, *model, "--epochs", 1, "--eval-every", 0)
    command = [PROGRAM, "predict", WORK / "run", links, "--top", TOP, "-o", WORK / "top.csv"]
    start = time.perf_counter()
    with subprocess.Popen([*map(str, command), "--force"], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit("predict failed")
    rate = 2 * report["nodes"] ** 2 * report["width"] / seconds
    print_header(f"--top {TOP}", "GFLOP/s", "A dense product's", "Peak memory")
    memory = f"{usage.ru_maxrss / 2**20:.2f} GiB"
    print_row(f"{seconds:.3g} s", f"{rate / 1e9:.1f}", f"{product / 1e9:.1f}", memory)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of the stand-in for arxiv")
    parser.add_argument("--hidden", type=int, default=256)
    options = parser.parse_args()
    model: list[Argument] = ["--model", "sage", "--layers", 3, "--hidden", options.hidden]
    classes = stand_in("arxiv", options.scale)
    links = as_links(classes)
    as_wide = made_once(
        f"{classes.stem}-{options.hidden}-classes.h5",
        *["generate", "--like", "arxiv", "--scale", options.scale, "--classes", options.hidden],
    )
    print(processor())
    cases: dict[str, tuple[Path, list[Argument]]] = {
        "classes": (as_wide, []),
        "links": (links, []),
        "links, --hide-links 0.3": (links, ["--hide-links", 0.3]),
        "arxiv's 40 classes": (classes, []),
    }
    time_epochs(cases, model)
    time_top(links, model)


if __name__ == "__main__":
    main()
