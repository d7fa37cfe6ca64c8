"""Times a remote CPU device over a slowed link, in training and for several tenants.

The model is sage with 3 layers of 256, on the stand-in for arxiv. The link is TCP over a
rate-limited loopback device, and no real network. A local and a remote device with the same threads
take turns of 10 epochs without evaluation, and a figure is the median of the turns' medians.

'bench inference' then runs that model with four local tenants, which may oversubscribe the cores,
and with four remote ones, which take turns on one server and share the link.

It needs unshare, ip and tc. Run nothing beside it.
"""

from statistics import median

from product import (
    PROGRAM,
    WORK,
    WORKLOADS,
    Argument,
    halognn,
    mpirun,
    parser_for,
    print_header,
    print_row,
    stand_in,
    through_link,
    train,
)


def remote(threads: int) -> list[Argument]:
    return ["--device", "remote", ":", "-np", 1, PROGRAM, "serve", "--threads", threads]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--megabits", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2, help="that compute, here or there")
    options = parser.parse_args()
    scale, model = WORKLOADS["arxiv"]
    dataset = stand_in("arxiv", scale)
    flags = [*model, "--epochs", 10, "--eval-every", 0]
    local, served = [], []
    for _ in range(options.rounds):
        local.append(train(dataset, *flags, "--threads", options.threads))
        launcher = through_link(options.megabits, 1)
        served.append(train(dataset, *flags, *remote(options.threads), launcher=launcher))
    print_header("Device", "Epoch (range)", "Setup")
    for name, runs in [("Local", local), ("Remote", served)]:
        epochs = [run["epoch_seconds"] for run in runs]
        spread = f"{median(epochs):.3f} s ({min(epochs):.3f} to {max(epochs):.3f})"
        print_row(name, spread, f"{median(run['setup_seconds'] for run in runs):.1f} s")

    bench: list[Argument] = ["bench", "inference", WORK / "run", dataset, "--force", "-o"]
    print()
    print(halognn(*bench, WORK / "local.json", launcher=mpirun(4)))
    launcher = through_link(options.megabits, 4)
    print(halognn(*bench, WORK / "remote.json", *remote(options.threads), launcher=launcher))


if __name__ == "__main__":
    main()
