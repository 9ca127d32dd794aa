"""The mappings' leave-one-out errors, as a table and as a map."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gazegraph.errors import InputError
from gazegraph.files.storage import atomic_write
from gazegraph.mapping.validation import Validation

_PANELS_ACROSS = 4
_ADVICE = (
    "Errors are in the targets' unit, over all targets, missed ones included. They show the head\n"
    "at rest; when it moves, only default and the homographies hold."
)


def summarise(outcomes: Mapping[str, Validation | InputError]) -> dict[str, list[Any]]:
    """Return columns with a row for each model, the lowest mean error first."""
    rows = sorted(
        ((name, *_row(outcome)) for name, outcome in outcomes.items()),
        key=lambda row: np.nan_to_num(row[1], nan=math.inf),
    )
    names = "model", "mean_error", "median_error", "max_error", "note"
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}


def _row(outcome: Validation | InputError) -> tuple[float, float, float, str]:
    if isinstance(outcome, InputError):
        return math.nan, math.nan, math.nan, str(outcome)
    errors = outcome.errors[np.isfinite(outcome.errors)]
    if not len(errors):
        return math.nan, math.nan, math.nan, "needs one more target to leave one out"
    counts = {
        "left out as missed": (~outcome.kept).sum(),
        "untested": np.isnan(outcome.errors).sum(),
    }
    note = "; ".join(f"{count} {what}" for what, count in counts.items() if count)
    return float(errors.mean()), float(np.median(errors)), float(errors.max()), note


def as_text(summary: Mapping[str, list[Any]]) -> str:
    """Lay a summary out for the terminal."""
    width = max(map(len, summary["model"]))
    lines = [f"{'model':{width}}{'mean':>10}{'median':>10}{'max':>10}"]
    for name, *errors, note in zip(*summary.values(), strict=True):
        cells = "".join(f"{'-' if math.isnan(error) else f'{error:.4g}':>10}" for error in errors)
        lines.append(f"{name:{width}}{cells}  {note}".rstrip())
    return "\n".join([*lines, "", _ADVICE])


def write_error_map(path: Path, validations: Mapping[str, Validation]) -> None:
    """Draw, for each model, a line from each target to where it was predicted."""
    from matplotlib.colors import Normalize
    from matplotlib.figure import Figure

    rows = math.ceil(len(validations) / _PANELS_ACROSS)
    figure = Figure(figsize=(14, 2.5 * rows + 0.6), dpi=100)
    spacing = {"left": 0.05, "right": 0.9, "top": 1 - 0.75 / (2.5 * rows + 0.6), "hspace": 0.25}
    panels = figure.subplots(rows, _PANELS_ACROSS, sharex=True, sharey=True, gridspec_kw=spacing)
    errors = np.nan_to_num(np.concatenate([v.errors for v in validations.values()]))
    colours = Normalize(0, float(np.percentile(errors, 95)) or 1)
    for panel, (name, validation) in zip(panels.flat, validations.items(), strict=False):
        targets, predictions = validation.targets, validation.predictions
        panel.plot(*np.stack([targets, predictions]).transpose(2, 0, 1), color="black", lw=1)
        panel.scatter(*targets.T, s=60, facecolors="none", edgecolors="grey")
        dots = panel.scatter(*targets.T, s=50, c=validation.errors, norm=colours, cmap="YlOrRd")
        panel.scatter(*targets[~validation.kept].T, s=160, marker="x", color="tab:blue")
        panel.set_title(name, fontsize=10)
    for panel in panels.flat[len(validations) :]:
        panel.remove()
    targets = np.vstack([validation.targets for validation in validations.values()])
    margin = 0.15 * np.ptp(targets, axis=0)
    (left, top), (right, bottom) = targets.min(axis=0) - margin, targets.max(axis=0) + margin
    panels.flat[0].set(xlim=(left, right), ylim=(bottom, top))
    scale = figure.add_axes((0.92, 0.2, 0.012, 0.6))
    figure.colorbar(dots, scale, extend="max", label="error, in the targets' unit")
    figure.suptitle(
        "Leave-one-out error: a line runs from each target to its prediction; a cross marks a miss"
    )
    with atomic_write(path) as partial:
        figure.savefig(partial)
