"""The figures of DistGNN (Md et al. 2021). Those read off its plots are approximate."""

# Figure 2, as the speed-ups that it states: of the epoch, then of its aggregation.
ONE_SOCKET = {
    "reddit": (3.66, 4.41),
    "products": (1.95, 2.51),
    "proteins": (1.25, 1.37),
    "am": (1.05, 1.89),
}

# Figure 3.
BEST_BLOCKS = {"reddit": 16, "products": 1}

# Figure 4, in seconds: the baseline, then with dynamic scheduling, blocking and libxsmm.
KERNEL_STEPS = {"reddit": (2.9, 2.9, 0.83, 0.63), "products": (3.5, 2.0, 2.0, 1.3)}

# Table 4. Its keys are also the paper's numbers of sockets.
REPLICATION = {
    "reddit": {2: 1.75, 4: 2.94, 8: 4.66, 16: 6.93},
    "products": {2: 1.49, 4: 2.16, 8: 2.98, 16: 3.90, 32: 4.85, 64: 5.74},
    "proteins": {2: 1.33, 4: 1.65, 8: 1.91, 16: 2.11, 32: 2.27, 64: 2.37},
    "papers": {32: 4.63, 64: 5.63, 128: 6.62},
}

# The tables below have a value for each of these.
MODES = ("cd-0", "cd-5", "0c")
ByMode = dict[str, dict[int, tuple[float, float, float]]]

# Figure 5, as speed-ups over one socket. Those of fewer sockets follow from its epoch times.
SPEED_UP: ByMode = {
    "reddit": {
        2: (0.74, 1.13, 1.27),
        4: (0.65, 1.22, 1.44),
        8: (0.78, 1.44, 1.94),
        16: (0.98, 2.08, 2.91),
    },
    "products": {
        2: (1.45, 1.86, 2.12),
        4: (1.62, 2.62, 3.33),
        8: (2.16, 3.79, 5.5),
        16: (3.14, 5.79, 9.17),
        32: (4.78, 7.33, 13.8),
        64: (6.3, 9.9, 16.1),
    },
    "proteins": {64: (37.9, 59.8, 75.4)},
    "papers": {128: (27.43, 83.16, 123.13)},
}

# Table 5, in percent.
ACCURACY: ByMode = {
    "reddit": {
        1: (93.40, 93.40, 93.40),
        2: (93.70, 93.59, 93.58),
        4: (93.44, 93.25, 93.39),
        8: (93.14, 93.33, 93.14),
        16: (92.86, 92.62, 92.38),
    },
    "products": {
        1: (77.63, 77.63, 77.63),
        2: (77.12, 77.65, 78.42),
        4: (77.35, 79.14, 78.91),
        8: (77.49, 79.18, 79.10),
        16: (77.47, 78.00, 78.95),
        32: (77.45, 78.00, 78.37),
        64: (77.25, 77.64, 77.76),
    },
    "papers": {1: (41.29, 41.29, 41.29), 128: (37.9, 37.65, 36.74)},
}

# Table 5. One socket has the recipe's.
LEARNING_RATE: ByMode = {
    "reddit": {
        2: (0.028, 0.028, 0.028),
        4: (0.028, 0.028, 0.028),
        8: (0.028, 0.08, 0.07),
        16: (0.028, 0.08, 0.07),
    },
    "products": {
        2: (0.05, 0.05, 0.08),
        4: (0.05, 0.07, 0.08),
        8: (0.08, 0.07, 0.08),
        16: (0.08, 0.08, 0.08),
        32: (0.07, 0.08, 0.08),
        64: (0.07, 0.08, 0.08),
    },
    "papers": {128: (0.01, 0.01, 0.01)},
}
LONGER_EPOCHS = {("reddit", 8): 300, ("reddit", 16): 300}

# Table 6, in GB.
MEMORY: ByMode = {"papers": {32: (199, 311, 180), 64: (124, 196, 112), 128: (78, 120, 70)}}


def value(table: ByMode, graph: str, ranks: int, mode: str) -> float | None:
    row = table.get(graph, {}).get(ranks)
    return row[MODES.index(mode)] if row and mode in MODES else None
