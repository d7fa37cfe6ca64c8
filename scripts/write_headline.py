"""Prints the README's picture, from the ratios in the tables of docs/performance.md.

Usage:
    python3 scripts/write_headline.py > docs/figures/headline.svg
"""

import re
from collections.abc import Iterator
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs/performance.md"
# Each panel's title, and the row that holds its ratios.
PANELS = {
    "On 2 CPU cores, times as fast as tuned DGL": "Tuned DGL",
    "On an H200, times as fast as compiled PyG": "Float32",
}
PANEL_WIDTH, ROW_HEIGHT, LEFT, PIXELS_PER_TIME = 390, 22, 90, 28


def ratios_in(row: str) -> dict[str, float]:
    for table in re.findall(r"(?m)(?:^\|.*\n)+", PAGE.read_text()):
        header, *rows = (
            re.split(r"\s*\|\s*", line.strip("|").strip()) for line in table.splitlines()
        )
        for name, *cells in rows:
            if name == row:
                ratios = map(float, re.findall(r"\(([\d.]+)x\)", " ".join(cells)))
                return dict(zip(header[1:], ratios, strict=True))
    raise SystemExit(f"{PAGE} has no row {row!r}")


def panel(title: str, ratios: dict[str, float], x: int) -> Iterator[str]:
    yield f'<text x="{x + 10}" y="22" font-weight="bold">{title}</text>'
    for place, (name, ratio) in enumerate(ratios.items()):
        y, width = 34 + place * ROW_HEIGHT, round(ratio * PIXELS_PER_TIME)
        yield f'<text x="{x + LEFT - 6}" y="{y + 13}" text-anchor="end">{name}</text>'
        yield f'<rect x="{x + LEFT}" y="{y}" width="{width}" height="17" fill="#2f6fb3"/>'
        yield f'<text x="{x + LEFT + width + 5}" y="{y + 13}">{ratio:.1f}</text>'
    tie, bottom = x + LEFT + PIXELS_PER_TIME, 34 + len(ratios) * ROW_HEIGHT
    yield f'<path d="M{tie} 30V{bottom}" stroke="black" stroke-dasharray="2"/>'
    yield f'<text x="{tie}" y="{bottom + 13}" text-anchor="middle" font-size="11">a tie</text>'


def main() -> None:
    panels = {title: ratios_in(row) for title, row in PANELS.items()}
    height = 56 + ROW_HEIGHT * max(map(len, panels.values()))
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{PANEL_WIDTH * len(panels)}" '
        f'height="{height}" font-family="sans-serif" font-size="13">'
    )
    print('<rect width="100%" height="100%" fill="white"/>')
    for place, (title, ratios) in enumerate(panels.items()):
        print(*panel(title, ratios, place * PANEL_WIDTH), sep="\n")
    print("</svg>")


if __name__ == "__main__":
    main()
