"""Prints the test scores of the defaults, of 'tune' and of the recipes on public graphs.

Scores are in percent. The defaults and the recipes have the mean and the deviation of three seeds,
and the time of one. 'tune' has the saved model of one search, with no flag but the metric and the
time limit, so its score depends on the machine's speed. Run nothing beside it.

The search's list of models was drawn up on these graphs, so expect it to do a little less well on
others. It may also give the model the training labels as inputs, which no published model here has.

The published scores of Amazon Photo, Coauthor CS and Minesweeper are the best of tunedGNN (Luo et
al. 2024). Cora's is that of GAT (Velickovic et al. 2018), and AIFB's that of R-GCN (Schlichtkrull
et al. 2018). Minesweeper and Actor use the first of their ten splits, where tunedGNN takes the mean
of three. BlogCatalog is split 60/20/20. AIFB has only 36 test nodes.
"""

import json
import time
from pathlib import Path

from product import (
    ROOT,
    WORK,
    Argument,
    halognn,
    imported,
    made_once,
    parser_for,
    print_header,
    print_row,
)

# Each graph's metric, its recipe and its published score.
GRAPHS = {
    "amazon-photo": ("accuracy", "tunedgnn-photo", "96.8"),
    "coauthor-cs": ("accuracy", "tunedgnn-cs", "96.4"),
    "minesweeper": ("roc-auc", "tunedgnn-minesweeper", "97.9"),
    "counties": ("r2", "counties-labels", ""),
    "cora-planetoid": ("accuracy", "cora-gat", "83.0"),
    "pubmed-planetoid": ("accuracy", "", ""),
    "actor": ("accuracy", "", ""),
    "blogcatalog-multilabel": ("f1-micro", "", ""),
    "aifb": ("accuracy", "aifb-rgcn", "95.8"),
}
# The settings that were weighed as new defaults of 'train'. None is safe on all the graphs. Weight
# decay helps where the features are words, and ruins a model of learned rows. The closest is
# --head --norm layer, but it can double the time, and its weights fit no stock model of PyG.
CHANGES = [
    "--norm layer",
    "--norm batch",
    "--head --norm layer",
    "--layers 3",
    "--hidden 128",
    "--weight-decay 5e-4",
    "--degree-input",
]


def dataset_of(folder: Path, name: str) -> Path:
    source: list[Argument]
    if name == "counties":
        tables = folder / "tasks/counties"
        source = ["--nodes", tables / "nodes.csv", "--edges", tables / "edges.csv"]
        source += ["--label-column", "margin"]
    elif name == "aifb":
        source = [folder / "labelled/aifb", "--add-inverses"]
    elif name == "blogcatalog-multilabel":
        source = [folder / f"labelled/{name}.npz", "--undirected", "--split", "0.6,0.2,0.2"]
    else:
        return imported(folder / f"labelled/{name}.npz")
    return made_once(f"{name}.h5", "import", *source)


def timed_score(command: str, dataset: Path, *flags: Argument) -> str:
    """The test score in percent, and the time. Of several seeds, those are the means."""
    run = WORK / f"{command}-{dataset.stem}"
    start = time.monotonic()
    halognn(command, dataset, "-o", run, "--force", *flags)
    seconds = time.monotonic() - start
    summary = json.loads((run / "summary.json").read_text())
    if "seeds" not in summary:
        return f"{100 * summary['test']:.1f} in {seconds:.0f} s"
    test, seconds = summary["seeds"]["test"], seconds / len(summary["seeds"]["runs"])
    return f"{100 * test['mean']:.1f} ± {100 * test['deviation']:.1f} in {seconds:.1f} s"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path, help="holds the folders labelled and tasks")
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=[*GRAPHS])
    parser.add_argument("--time-limit", default="5m", help="of each search")
    parser.add_argument("--changes", action="store_true", help="try single changes to the defaults")
    options = parser.parse_args()
    columns = CHANGES if options.changes else ["`tune`", "Recipe", "Published"]
    print_header("Graph", "Metric", "Defaults", *columns)
    for name in options.graphs:
        metric, recipe, published = GRAPHS[name]
        dataset = dataset_of(options.folder, name)
        seeded: list[Argument] = ["--metric", metric, "--seeds", 3]
        cells = [timed_score("train", dataset, *seeded)]
        if options.changes:
            cells += [timed_score("train", dataset, *seeded, *each.split()) for each in CHANGES]
        else:
            limited = ["--metric", metric, "--time-limit", options.time_limit]
            cells.append(timed_score("tune", dataset, *limited))
            config: list[Argument] = ["--config", ROOT / f"recipes/{recipe}.toml"]
            cells += [timed_score("train", dataset, *seeded, *config) if recipe else "", published]
        print_row(name, f"`{metric}`", *cells)


if __name__ == "__main__":
    main()
