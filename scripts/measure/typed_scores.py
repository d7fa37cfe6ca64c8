"""Prints the test scores of a split by time over several tables, and of recommendation.

A score is the mean over the seeds from 0, and its range. Another processor rounds differently, so
its means may differ as those of other seeds would.

Formula 1 (Ergast) has finishing places, which the defaults and then --model linear learn. The
latter ignores the edges. Last.fm (Cantador et al. 2011) has artists for each user, with the table's
own split and recipes/lastfm-lightgcn.toml, which was chosen on the validation links. As a check,
the script also computes that recall by itself, from 'predict --top 20' and the table's test rows.
"""

import csv
import gzip
import shutil
import statistics
from collections import defaultdict
from pathlib import Path

from product import (
    ROOT,
    WORK,
    Argument,
    halognn,
    made_once,
    parser_for,
    print_header,
    print_scores,
    train,
)

LISTENS = "--source-column user --target-column artist --task links --undirected"


def print_formula1(tables: Path, seeds: int) -> None:
    config = WORK / "formula1" / "formula1.toml"
    shutil.copytree(tables, config.parent, copy_function=shutil.copyfile, dirs_exist_ok=True)
    shutil.copyfile(Path(__file__).with_name(config.name), config)
    dataset = made_once("formula1.h5", "import", "--config", config)
    for flags in ["--model sage", "--model linear"]:
        summaries = [train(dataset, *flags.split(), "--seed", seed) for seed in range(seeds)]
        scores = [summary["test"] for summary in summaries]
        print_scores(f"Formula 1, {flags}", "rmse", scores, summaries[0]["baseline"]["test"])


def recall_of(recommendations: Path, listens: Path) -> float:
    """Uses the table's own test rows, and nothing that halognn stored or scored."""
    wanted: dict[str, set[str]] = defaultdict(set)
    with gzip.open(listens, "rt") as file:
        for row in csv.DictReader(file):
            if row["split"] == "test":
                wanted[row["user"]].add(row["artist"])
    with open(recommendations) as file:
        offered = {(row["source"], row["target"]) for row in csv.DictReader(file)}
    return statistics.mean(
        sum((user, artist) in offered for artist in artists) / len(artists)
        for user, artists in wanted.items()
    )


def print_lastfm(listens: Path, seeds: int) -> None:
    dataset = made_once("lastfm.h5", "import", "--edges", listens, *LISTENS.split())
    recipe: list[Argument] = ["--config", ROOT / "recipes/lastfm-lightgcn.toml"]
    summaries, recalls = [], []
    for seed in range(seeds):
        summaries.append(train(dataset, *recipe, "--seed", seed))
        halognn("predict", WORK / "run", dataset, "--top", 20, "-o", WORK / "top.csv", "--force")
        recalls.append(recall_of(WORK / "top.csv", listens))
    baseline = summaries[0]["baseline"]["test"]
    print_scores("Last.fm", "recall@20", [summary["test"] for summary in summaries], baseline)
    print_scores("Last.fm, from --top 20", "recall@20", recalls, baseline)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "formula1", type=Path, help="the folder of the tables that formula1.toml names"
    )
    parser.add_argument("listens", type=Path, help="a .csv.gz file of user, artist and split")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    print_header("Case", "Metric", "Test score", "Baseline")
    print_formula1(options.formula1, options.seeds)
    print_lastfm(options.listens, options.seeds)


if __name__ == "__main__":
    main()
