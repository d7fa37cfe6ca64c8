"""Prints the test scores of regression, links and edge labels on public graphs.

A score is the mean over the seeds, and its range. A seed draws the split too, except for counties,
which has its own. The regressions use the defaults. Bitcoin OTC's ratings are split 80/10/10. Links
are split 70/10/20, and use recipes/cora-links.toml.

That recipe was chosen on Cora with seeds 0 to 4, so pass --first-seed 5 for a fair score. The
default dropout of a regression was chosen on counties.
"""

import statistics
from pathlib import Path

from product import ROOT, Argument, made_once, parser_for, print_header, print_scores, train

LINKS: list[Argument] = ["--task", "links", "--undirected", "--split", "0.7,0.1,0.2"]
RECIPE: list[Argument] = ["--config", ROOT / "recipes/cora-links.toml"]
RATINGS = "--source-column 1 --target-column 2 --edge-label-column 3 --task regression"


def cases_in(data: Path) -> dict[str, tuple[list[Argument], list[Argument], str]]:
    """Each has the arguments of import, the flags of train, and its metric."""
    counties: list[Argument] = ["--nodes", data / "tasks/counties/nodes.csv"]
    counties += ["--edges", data / "tasks/counties/edges.csv", "--label-column", "margin"]
    bitcoin: list[Argument] = ["--edges", data / "tasks/bitcoin-otc/soc-sign-bitcoinotc.csv.gz"]
    citeseer: list[Argument] = [data / "formats/citeseer-linqs.zip", "--drop-dangling"]
    return {
        "counties": (counties, [], "r2"),
        "bitcoin-otc": ([*bitcoin, *RATINGS.split(), "--split", "0.8,0.1,0.1"], [], "rmse"),
        "cora": ([data / "labelled/cora-planetoid.npz", *LINKS], RECIPE, "hits@100"),
        "citeseer": ([*citeseer, *LINKS], RECIPE, "hits@100"),
        "cora-ml": ([data / "formats/cora_ml.npz", *LINKS], RECIPE, "hits@100"),
        "pubmed": ([data / "labelled/pubmed-planetoid.npz", *LINKS], RECIPE, "hits@100"),
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path, help="holds the folders formats, labelled and tasks")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    print_header("Graph", "Metric", "Test score", "Baseline")
    for name, (source, flags, metric) in cases_in(options.folder).items():
        scores, baselines = [], []
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            dataset = made_once(f"{name}-{seed}.h5", "import", *source, "--seed", seed)
            summary = train(dataset, *flags, "--seed", seed)
            scores.append(summary["scores"]["test"][metric])
            baselines.append(summary["baseline"]["scores"]["test"][metric])
        print_scores(name, metric, scores, statistics.mean(baselines))


if __name__ == "__main__":
    main()
