"""Prints how an epoch's time follows threads, precision and size. Run nothing beside it.

The stand-ins and their models are those of compare_peers. The two sides of a row take turns of 5
epochs without evaluation, and a time is the median of the turns' medians. Memory is the first
turn's peak resident size. On a processor that cannot multiply in bfloat16, mixed precision speeds
up only the sums.
"""

from pathlib import Path
from statistics import median

from product import WORKLOADS, Argument, parser_for, print_header, print_row, stand_in, train

Case = tuple[Path, list[Argument]]


def compare(name: str, first: Case, second: Case, rounds: int) -> None:
    """Takes turns, so that a busy spell on the machine meets both."""
    turns = [
        [train(data, *flags, "--epochs", 5, "--eval-every", 0) for data, flags in [first, second]]
        for _ in range(rounds)
    ]
    sides = list(zip(*turns, strict=True))
    seconds = [median(run["epoch_seconds"] for run in side) for side in sides]
    memory = " / ".join(f"{side[0]['peak_rss_bytes'] / 2**30:.2f}" for side in sides)
    times = " / ".join(f"{value:.3g}" for value in seconds)
    print_row(name, f"{times} s", f"{seconds[0] / seconds[1]:.2f}", f"{memory} GiB")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    print_header("Comparison", "Epochs", "Ratio", "Peak memory")
    for name, (scale, model) in WORKLOADS.items():
        one, two = ((stand_in(name, scale), [*model, "--threads", count]) for count in [1, 2])
        compare(f"{name} x{scale}: 1 thread / 2 threads", one, two, rounds)
    scale, model = WORKLOADS["products"]
    quarter = (stand_in("products", scale), model)
    mixed = (quarter[0], [*model, "--precision", "mixed"])
    compare(f"products x{scale}: fp32 / mixed", quarter, mixed, rounds)
    compare(f"products: x1 / x{scale}", (stand_in("products", 1), model), quarter, rounds)


if __name__ == "__main__":
    main()
