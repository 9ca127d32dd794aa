"""The mappings' leave-one-out errors, as a table and as a map."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from gazegraph.files.storage import atomic_write
from gazegraph.mapping.validation import Validation

_PANELS_ACROSS = 4
_ADVICE = (
    "Errors are in the targets' unit, over all targets, missed ones included. They show the head\n"
    "at rest; when it moves, only default and the homographies hold."
)


def as_text(summary: pl.DataFrame) -> str:
    """Lay a summary out for the terminal."""
    width = max(map(len, summary["model"]))
    lines = [f"{'model':{width}}{'mean':>10}{'median':>10}{'max':>10}"]
    for name, *errors, note in summary.iter_rows():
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
