"""Write the stored figures into the benchmarks' page and the README; a test keeps them current."""

import ast
import json
import re
from pathlib import Path

from pages import table

ROOT = Path(__file__).resolve().parents[1]
BENCHMARKS = ROOT / "benchmarks"
FIRST = "people", "faces", "following", "limbus", "pupil", "events", "recalibration", "mapping"
"""The topics with real people open the page."""
README_TABLE = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- /figures -->)", re.DOTALL)


def stored():
    topics = [path.stem for path in BENCHMARKS.glob("results/*.json")]
    return {
        topic: json.loads((BENCHMARKS / f"results/{topic}.json").read_text(encoding="utf-8"))
        for topic in [*(t for t in FIRST if t in topics), *sorted(set(topics) - set(FIRST))]
    }


def benchmarks_page(results):
    introduction = (BENCHMARKS / "README.md").read_text().partition("\n\n")[2].strip()
    parts = ["# Benchmarks", introduction]
    for topic, figures in results.items():
        source = ast.parse((BENCHMARKS / f"{topic}.py").read_text(encoding="utf-8"))
        title, _, method = ast.get_docstring(source).replace("``", "`").partition("\n\n")
        parts += [f"## {topic}", f"**{title.rstrip('.')}.** {method}".strip()]
        parts += figure_tables(figures)
    return "\n\n".join(parts) + "\n"


def figure_tables(figures):
    """Neighbouring rows whose figures are named ``row | column`` alike share a table."""
    rows = {}
    for name, value, unit, target, holds in figures:
        row, _, column = name.partition(" | ")
        cell = with_unit(value, unit) + ("" if holds else f" (**short** of {target})")
        rows.setdefault((row, bool(column)), {})[column or "Figure"] = cell
    tables, parts = [], []
    for (row, _), cells in rows.items():
        if not tables or not cells.keys() & tables[-1][0].keys():
            tables.append(({}, []))
        tables[-1][0].update(dict.fromkeys(cells))
        tables[-1][1].append((row, cells))
    for columns, own in tables:
        lines = [(row, *(cells.get(column, "") for column in columns)) for row, cells in own]
        parts += table(["", *columns], lines)
    return parts


def with_unit(value, unit):
    signs = {"deg": "\N{DEGREE SIGN}", "x": "\N{MULTIPLICATION SIGN}", "": ""}
    return value + signs.get(unit, f" {unit}")


def readme(results):
    """Fill each ``{topic: figure's name}`` of the headlines."""
    cells = {
        f"{topic}: {name}": with_unit(value, unit)
        for topic, figures in results.items()
        for name, value, unit, *_ in figures
    }
    template = (BENCHMARKS / "headlines.md").read_text(encoding="utf-8")
    headlines = re.sub(r"{(.*?)}", lambda name: cells[name[1]], template)
    return README_TABLE.sub(lambda _: headlines, (ROOT / "README.md").read_text(encoding="utf-8"))


def generated_files():
    results = stored()
    return {
        ROOT / "docs/benchmarks.md": benchmarks_page(results),
        ROOT / "README.md": readme(results),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
