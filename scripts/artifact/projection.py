"""Projects an epoch's time to more ranks, from a measured run and real partitions."""

from dataclasses import dataclass

from artifact.steps import Result

METHOD = (
    "A projection takes the seconds for each edge, vertex and row sent, and the bytes for each "
    "row, from the measured run of the same mode on the fewest ranks. It applies them to the "
    "slowest part of a real partition. Exact exchange hides transfers behind aggregation. So does "
    "delayed, whose exact last layer queues behind the delayed rows. With --delay-output, and in "
    "cd-5, they hide behind the whole epoch. In cd-5, vertices and rows are counted as clones and "
    "leaves. The weights' gradients are then summed around a ring. It leaves out latency, the "
    "processor time of TCP, and the better cache use of smaller parts."
)


@dataclass(frozen=True)
class Rates:
    edge_seconds: float
    vertex_seconds: float
    row_seconds: float
    row_bytes: float
    waits: bool  # For rows of the same epoch.
    weight_bytes: int
    has_clones: bool = False


def sizes_of(part: Result, has_clones: bool) -> tuple[int, int]:
    """The vertices whose dense work it does, and the rows that it sends."""
    if has_clones:
        # A part is the root of about as many leaves as it has itself.
        return part["owned"] + part["held"], 2 * part["held"]
    return part["owned"], part["rows_sent"]


def rates_of(run: Result, partition: Result, mode: str, weights: int) -> Rates:
    """The phases' shares are those of all epochs, applied to the median one."""
    total = run["total"]
    exact = mode == "cd-0"
    busy = run["epoch_seconds"] * run["ranks"] / total["seconds"]
    parts = partition["per_part"]
    edges = sum(part["edges"] for part in parts)
    vertices, rows = map(sum, zip(*(sizes_of(part, mode == "cd-5") for part in parts), strict=True))
    rows = max(rows, 1)
    packing = busy * total["packing_seconds"]
    # In the approximate modes, most packing is the copying of each vertex's correction.
    return Rates(
        busy * total["aggregation_seconds"] / max(edges, 1),
        (busy * total["dense_seconds"] + (0 if exact else packing)) / vertices,
        packing / rows if exact else 0,
        run["halo_bytes_per_epoch"] / rows,
        mode in ["cd-0", "delayed"],
        4 * weights,
        mode == "cd-5",
    )


def projected_seconds(rates: Rates, partition: Result, bits_a_second: float) -> float:
    """Each rank sends at that speed."""

    def seconds_of(part: Result) -> float:
        aggregation: float = rates.edge_seconds * part["edges"]
        vertices, rows = sizes_of(part, rates.has_clones)
        rest = rates.vertex_seconds * vertices + rates.row_seconds * rows
        transfer = 8 * rates.row_bytes * rows / bits_a_second
        return (
            rest + max(aggregation, transfer) if rates.waits else max(aggregation + rest, transfer)
        )

    parts = partition["per_part"]
    summing = 2 * (1 - 1 / len(parts)) * 8 * rates.weight_bytes / bits_a_second
    return max(map(seconds_of, parts)) + summing
