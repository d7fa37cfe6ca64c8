"""Judges each of the paper's claims by the tables of a sweep."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from artifact.exchange import EXACT, OURS, PAPERS
from artifact.one_socket import PAPER_STEPS
from artifact.section import Row, Section, Table


@dataclass(frozen=True)
class Finding:
    graph: str
    claimed: float
    found: float
    basis: str = "measured"


@dataclass(frozen=True)
class Tolerance:
    text: str
    allows: Callable[[float, float], bool]  # Takes the claimed value and the found one.


# Timings on a small machine vary by about a quarter.
NO_LOWER = Tolerance("at most 25% lower", lambda claimed, found: found >= 0.75 * claimed)
NO_HIGHER = Tolerance("at most 25% higher", lambda claimed, found: found <= 1.25 * claimed)
NEAR = Tolerance("within 25%", lambda claimed, found: abs(found / claimed - 1) <= 0.25)
A_POINT = Tolerance("at most 1 point lower", lambda claimed, found: found >= claimed - 1)
BELOW = Tolerance("none: it must be lower", lambda claimed, found: found < claimed)
ABOVE = Tolerance("none: it must be higher", lambda claimed, found: found > claimed)


@dataclass(frozen=True)
class Claim:
    text: str
    table: str
    tolerance: Tolerance
    findings: Callable[[Table], Iterator[Finding]]


def beside(paper: str, ours: str, **wanted: object) -> Callable[[Table], Iterator[Finding]]:
    """Compares two columns, in the last row of each graph that has both."""

    def findings(table: Table) -> Iterator[Finding]:
        rows = [row for row in table.where(**wanted) if None not in (row[paper], row[ours])]
        for graph, row in {row["graph"]: row for row in rows}.items():
            size = "".join(f", {row[key]} {key}" for key in ["ranks", "parts"] if key in row)
            yield Finding(graph + size, row[paper], row[ours], row.get("kind", "measured"))

    return findings


def between(
    column: str, first: tuple[str, str], second: tuple[str, str]
) -> Callable[[Table], Iterator[Finding]]:
    """Compares a column of two methods and modes, in the last row of each graph."""

    def value(table: Table, graph: str, case: tuple[str, str]) -> float | None:
        rows = table.where(graph=graph, method=case[0], mode=case[1])
        return rows[-1][column] if rows else None

    def findings(table: Table) -> Iterator[Finding]:
        for graph in table.distinct("graph"):
            claimed, found = value(table, graph, first), value(table, graph, second)
            if claimed is not None and found is not None:
                yield Finding(graph, claimed, found)

    return findings


def scales(mode: str) -> Claim:
    speed_ups = beside("paper's speed-up", "speed-up", method="libra", mode=mode)
    return Claim(f"Figure 5: {mode}'s speed-up over one socket", "scaling", NO_LOWER, speed_ups)


LIBRA_EXACT = ("libra", "cd-0")
CLAIMS = [
    Claim(
        "Figure 2: the kernel speeds up an epoch of DGL",
        "one-socket",
        NO_LOWER,
        beside("paper's epoch speed-up", "epoch speed-up", program="DGL"),
    ),
    Claim(
        "Figures 3 and 4: scheduling, blocks and libxsmm speed up a sum",
        "kernel-steps",
        NO_LOWER,
        beside("paper's speed-up", "speed-up", kernel=PAPER_STEPS[-1]),
    ),
    Claim("Table 4: Libra's replication", "replication", NEAR, beside("paper", "libra")),
    *map(scales, ["cd-0", "cd-5", "0c"]),
    Claim(
        "Figure 6: cd-5 waits less than exact exchange, in percent",
        "exchange",
        BELOW,
        between("waiting, %", EXACT, PAPERS),
    ),
    Claim(
        "Table 5: cd-5 keeps the exact score", "exchange", A_POINT, between("test", EXACT, PAPERS)
    ),
    Claim(
        "Table 5: 0c keeps the exact score",
        "exchange",
        A_POINT,
        between("test", EXACT, ("libra", "0c")),
    ),
    Claim(
        "Table 6: cd-5 takes more GB than cd-0",
        "memory",
        ABOVE,
        between("peak", LIBRA_EXACT, PAPERS),
    ),
    Claim("Ours: delayed keeps the exact score", "exchange", A_POINT, between("test", EXACT, OURS)),
    Claim(
        "Ours: delayed scores as well as cd-5", "exchange", A_POINT, between("test", PAPERS, OURS)
    ),
    Claim(
        "Ours: delayed sends fewer MB than cd-5",
        "exchange",
        BELOW,
        between("MB sent", PAPERS, OURS),
    ),
    Claim(
        "Ours: delayed's epoch takes no more ms than cd-5's",
        "exchange",
        NO_HIGHER,
        between("epoch, ms", PAPERS, OURS),
    ),
]


def row_of(claim: Claim, finding: Finding | None) -> Row:
    verdict = "not tested"
    if finding:
        holds = claim.tolerance.allows(finding.claimed, finding.found)
        verdict = "holds" if holds else "does not hold"
    return {
        "claim": claim.text,
        "graph": finding and finding.graph,
        "against": finding and finding.claimed,
        "found": finding and finding.found,
        "tolerance": claim.tolerance.text,
        "verdict": verdict,
        "kind": finding.basis if finding else "",
    }


def verdicts(sections: list[Section]) -> Section:
    measured = {table.name: table for section in sections for table in section.tables}
    table = Table("verdicts", "Each claim, on each graph that can test it")
    for claim in CLAIMS:
        findings = list(claim.findings(measured.get(claim.table, Table("", ""))))
        table.rows += [row_of(claim, finding) for finding in findings] or [row_of(claim, None)]
    text = (
        "A value that was found here stands against the paper's, or against that of the run with "
        "which the claim compares it. A verdict on a stand-in or from a projection says what this "
        "sweep shows, and neither confirms nor refutes the paper's own measurement."
    )
    text += " The projections are for this sweep's link, which may be far slower than the paper's."
    return Section("Verdicts", text, [table])
