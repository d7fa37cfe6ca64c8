"""Writes a sweep's HTML page, with a CSV file for each table and SVG for each figure."""

import csv
import io
from html import escape
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from artifact.section import Section, Table

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
svg { max-width: 100%; height: auto }
details { overflow-x: auto; margin: 0.7rem 0 }
summary { cursor: pointer }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
td { white-space: nowrap }
th, td { padding: 0.15rem 0.6rem; border-bottom: 1px solid #ddd; text-align: left }
.number { text-align: right }
.paper { background: #f3f3f3 }
.projection { font-style: italic; color: #666 }
.notice { background: #fff4d6; padding: 0.6rem 1rem }
"""
LONGEST_OPEN_TABLE = 40


def shown(value: object) -> str:
    if isinstance(value, float):
        return (
            f"{value:,.0f}"
            if abs(value) >= 1000
            else f"{value:.2f}"
            if abs(value) >= 1
            else f"{value:.3g}"
        )
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def table_html(table: Table) -> str:
    def cell(tag: str, column: str, value: object) -> str:
        is_number = not any(isinstance(row[column], str) for row in table.rows)
        classes = ("number " if is_number else "") + ("paper" if column.startswith("paper") else "")
        return f'<{tag} class="{classes}">{escape(shown(value))}</{tag}>'

    lines = ["<tr>" + "".join(cell("th", column, column) for column in table.rows[0]) + "</tr>"]
    for row in table.rows:
        cells = "".join(cell("td", column, value) for column, value in row.items())
        lines.append(f'<tr class="{row.get("kind", "")}">{cells}</tr>')
    state = "open" if len(table.rows) <= LONGEST_OPEN_TABLE else ""
    summary = f'<summary>{escape(table.caption)} (<a href="{table.name}.csv">CSV</a>)</summary>'
    return f"<details {state}>{summary}<table>{''.join(lines)}</table></details>"


def table_csv(table: Table) -> str:
    file = io.StringIO()
    csv.writer(file).writerows([table.rows[0], *(row.values() for row in table.rows)])
    return file.getvalue()


def figure_svg(section: Section) -> str:
    graphs = section.tables[0].distinct("graph")
    if section.draw is None or not graphs:
        return ""
    matplotlib.rcParams.update({"text.parse_math": False, "svg.fonttype": "none", "font.size": 9})
    columns = 3 if len(graphs) == 3 else 2
    rows = -(-len(graphs) // columns)
    figure = Figure(figsize=(11, 2.9 * rows), layout="constrained")
    for place, graph in enumerate(graphs, 1):
        axes = figure.add_subplot(rows, columns, place)
        section.draw(axes, graph)
        axes.set_title(graph)
        if place == min(columns, len(graphs)) and axes.get_legend_handles_labels()[0]:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    file = io.StringIO()
    figure.savefig(file, format="svg", metadata={"Date": None})
    return "<svg" + file.getvalue().split("<svg", 1)[1]


def replace_file(path: Path, text: str) -> None:
    """Without text it removes the file, which an earlier sweep may have left."""
    if not text:
        path.unlink(missing_ok=True)
        return
    partial = path.with_suffix(".part")
    partial.write_text(text, encoding="utf-8", errors="replace", newline="")
    partial.replace(path)


def write_page(folder: Path, facts: list[str], notices: list[str], sections: list[Section]) -> Path:
    title = "DistGNN's evaluation, reproduced with halognn"
    parts = [f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>']
    parts += [f"<style>{STYLE}</style><h1>{title}</h1>"]
    parts += [f"<p>{escape(fact)}</p>" for fact in facts]
    parts += [f'<p class="notice">{escape(notice)}</p>' for notice in notices]
    for section in sections:
        figure = figure_svg(section)
        replace_file(folder / f"{section.tables[0].name}.svg", figure)
        parts += [f"<h2>{escape(section.title)}</h2><p>{escape(section.text)}</p>", figure]
        tables = [table for table in section.tables if table.rows]
        parts += list(map(table_html, tables)) or ['<p class="notice">Nothing was measured.</p>']
        for table in section.tables:
            replace_file(folder / f"{table.name}.csv", table_csv(table) if table.rows else "")
    replace_file(folder / "index.html", "\n".join(parts) + "\n")
    return folder / "index.html"
