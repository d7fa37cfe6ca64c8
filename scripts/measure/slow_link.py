"""Times the exchange modes on two ranks, over shared memory and over a rate-limited TCP link.

The model is sage-gcn with 3 layers of 256, on a stand-in for products, and each rank has one
thread. The link is a loopback device, which both directions share, and no real network. Each row is
one run. Its times are means over all epochs but the first, which is exact in a delayed run.

It needs unshare, ip and tc. Run nothing beside it.
"""

from pathlib import Path
from typing import Any

from product import (
    Argument,
    latest_epochs,
    mpirun,
    parser_for,
    print_header,
    print_row,
    shards,
    stand_in,
    through_link,
    train,
)

MODEL = "--model sage-gcn --layers 3 --hidden 256 --eval-every 0"
MODES = [
    "--exchange exact",
    "--wire int8",
    "--exchange delayed",
    "--exchange delayed --delay-output",
    "--exchange delayed --wire int8",
    "--exchange none",
]


def measure(name: str, source: Path, flags: str, launcher: list[Argument]) -> dict[str, Any]:
    run = train(source, *f"{MODEL} {flags}".split(), launcher=launcher)
    # The first epoch is left out, because a delayed run's is exact.
    later = latest_epochs()[1:]
    seconds = sum(epoch["seconds"] for epoch in later)
    waiting = sum(epoch["wait_seconds"] for epoch in later) / seconds
    megabytes = run["halo_bytes_per_epoch"] / 1e6
    print_row(name, f"{seconds / len(later):.2f} s", f"{waiting:.1%}", f"{megabytes:.1f} MB")
    return run


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--scale", type=float, default=0.25, help="of the products stand-in")
    parser.add_argument("--epochs", type=int, default=11)
    parser.add_argument("--megabits", type=int, help="default: so that exact waits about half")
    options = parser.parse_args()
    dataset = stand_in("products", options.scale)
    parts = shards(dataset, 2)
    common = f"--epochs {options.epochs} --threads"

    print_header("Run", "Epoch", "Waiting", "Sent")
    measure("1 rank x 2 threads", dataset, f"{common} 2", [])
    fast = measure("2 ranks, shared memory", parts, f"{common} 1", mpirun(2))
    # Sending takes one epoch of compute, beyond the interior work that hides part of it.
    hidden = fast["total"]["aggregation_seconds"] / fast["total"]["seconds"]
    sending_seconds = fast["epoch_seconds"] * (1 + hidden * 0.7)
    megabits = options.megabits or round(fast["halo_bytes_per_epoch"] * 8e-6 / sending_seconds)
    for mode in MODES:
        measure(f"{megabits} Mbit/s, `{mode}`", parts, f"{common} 1 {mode}", through_link(megabits))


if __name__ == "__main__":
    main()
