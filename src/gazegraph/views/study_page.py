"""What a report says of a whole study."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from gazegraph.analysis.averages import ALL_TRIALS, Averages
from gazegraph.analysis.looking import ELSEWHERE
from gazegraph.arrays import Floats
from gazegraph.views import plots
from gazegraph.views.palette import GREY, SERIES

_MOST_PANELS = 12
_SHARES = np.array([0, 1.02])


@dataclass(frozen=True)
class Panel:
    """A plot, and the name and colour of each of its lines."""

    title: str
    svg: str
    legend: dict[str, str]


def average_contents(averages: Averages, bin_seconds: float) -> dict[str, Any]:
    """Return the values of ``report_averages.html.j2``."""
    looking = averages.of("looking").sort(
        "factor", "level", pl.col("target") == ELSEWHERE, "target"
    )
    preference = averages.of("preference").drop("participants")
    looking = looking.join(preference, ["factor", "level", "target"], "left", maintain_order="left")
    # A factor with one level only repeats the whole.
    varied = (pl.col("level").n_unique().over("factor") > 1) | (pl.col("factor") == ALL_TRIALS)
    looking = looking.filter(varied)
    names = [name for name in looking["target"].unique().sort() if name != ELSEWHERE]
    colours = dict(zip(names, SERIES, strict=False))
    course, pupil = (
        averages.of(name).filter(varied).with_columns(pl.col("bin_s") + bin_seconds / 2)
        for name in ("course", "pupil")
    )
    return {
        "groups": [
            (_title(*key), rows.to_dicts()) for key, rows in _by(looking, "factor", "level")
        ],
        "colours": colours,
        "grey": GREY,
        "courses": _courses(course, colours),
        "pupils": _pupils(pupil),
    }


def _courses(course: pl.DataFrame, colours: dict[str, str]) -> list[Panel]:
    panels, course = [], course.filter(pl.col("target").is_in(list(colours)))
    for key, rows in _by(course, "factor", "level")[:_MOST_PANELS]:
        lines = {name: _line(own, "share") for (name,), own in _by(rows, "target")}
        drawn = [(colours[name], line) for name, line in lines.items()]
        svg = plots.course(drawn, "share of tracked time", _SHARES)
        panels.append(Panel(_title(*key), svg, {name: colours[name] for name in lines}))
    return panels


def _pupils(pupil: pl.DataFrame) -> list[Panel]:
    panels = []
    for (factor, unit), rows in _by(pupil, "factor", "target")[:_MOST_PANELS]:
        lines = {level: _line(own, "pupil_change") for (level,), own in _by(rows, "level")}
        legend = dict(zip(lines, SERIES, strict=False))
        svg = plots.course(list(zip(SERIES, lines.values(), strict=False)), f"change ({unit})")
        panels.append(Panel(factor or _title(factor, ""), svg, legend if factor else {}))
    return panels


def _line(rows: pl.DataFrame, value: str) -> Floats:
    return rows.select("bin_s", value, pl.col(f"{value}_se").fill_null(0)).to_numpy()


def _by(table: pl.DataFrame, *keys: str) -> list[tuple[Any, pl.DataFrame]]:
    return list(table.group_by(keys, maintain_order=True))


def _title(factor: str, level: str) -> str:
    return f"{factor}: {level}" if factor else "Overall"
