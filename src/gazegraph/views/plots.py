"""The report's plots, as SVG. Users' labels never pass through here: the page sets them."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gazegraph.analysis.distortion import GRID, Distortion
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.timeline import Timeline
from gazegraph.arrays import Floats, Integers
from gazegraph.geometry.screen import angles_facing_camera
from gazegraph.views.palette import BLUE, GREY, INK, ORANGE

TIME_AXIS = 0.12, 0.99
"""Where the time axis starts and ends across its figure; the page's lanes line up with it."""
STYLE: Any = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "gazegraph",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
}
_TRACE_COLUMNS = 1500
_MAX_MARKS = 1500
_HEAT = LinearSegmentedColormap.from_list("heat", ["#ffffff", "#9ecae9", BLUE, "#06284a"])


@mpl.rc_context(STYLE)
def trace(recording: Recording) -> str:
    """Both coordinates against time, over the truth if there is one."""
    figure = Figure((10, 3.2))
    figure.subplots_adjust(TIME_AXIS[0], 0.14, TIME_AXIS[1], 0.93, hspace=0.12)
    in_degrees = np.isfinite(recording.degrees).any()
    unit = "°" if in_degrees else "screen"
    rows, whole = figure.subplots(2, sharex=True), recording.whole
    own = recording.degrees if in_degrees else recording.points
    lines = [(recording.stamps, own, "gaze", BLUE, 0.9)]
    if truth := recording.bag and recording.bag.truth:
        true = truth.points if recording.on_screen else angles_facing_camera(truth.directions)
        true = recording.gaze.to_degrees(true) if in_degrees else true
        lines.insert(
            0, (truth.stamps, np.where(truth.valid[:, None], true, np.nan), "truth", "#c9cfd6", 2.6)
        )
    for stamps, places, label, colour, width in lines:
        times, values = _line(recording, stamps, places)
        for axes, column in zip(rows, values.T, strict=True):
            axes.plot(*_envelope(times, column), color=colour, linewidth=width, label=label)
    rows[0].set(
        ylabel=f"right ({unit})", xlim=recording.seconds(np.array([whole.start, whole.end]))
    )
    rows[1].set(ylabel=f"down ({unit})", xlabel="time (s)")
    rows[1].ticklabel_format(axis="x", useOffset=False, style="plain")
    rows[1].invert_yaxis()
    if truth:
        rows[0].legend(loc="lower right", bbox_to_anchor=(1, 0.94), ncol=2, borderaxespad=0)
    return _svg(figure)


@mpl.rc_context(STYLE)
def gaze_map(recording: Recording) -> str | None:
    """Where the gaze rested: on the screen, or else in degrees."""
    places = recording.points if recording.on_screen else recording.degrees
    places = places[recording.valid & np.isfinite(places).all(axis=1)]
    if not len(places):
        return None
    figure, axes = _half_page()
    if recording.on_screen:
        low, high = np.full(2, -0.06), np.full(2, 1.06)
        aspect = 1 / recording.aspect
        axes.add_patch(Rectangle((0, 0), 1, 1, fill=False, edgecolor=GREY))
        axes.set(xlabel="across the screen", ylabel="down the screen")
    else:
        low, high = np.percentile(places, [0.5, 99.5], axis=0)
        half = max((high - low) / (1.6, 1)) * 0.55 + 2
        low, high = (low + high) / 2 + np.outer([-half, half], (1.6, 1))
        aspect = 1
        axes.set(xlabel="to the person's right (°)", ylabel="down (°)")
    counts = np.histogramdd(places, (64, 40), list(zip(low, high, strict=True)))[0].T
    extent = low[0], high[0], high[1], low[1]
    axes.imshow(
        counts, _HEAT, PowerNorm(0.5), aspect=aspect, interpolation="gaussian", extent=extent
    )
    return _svg(figure)


@mpl.rc_context(STYLE)
def main_sequence(recording: Recording) -> str | None:
    """Each saccade's peak speed against its amplitude."""
    saccades = [event for event in recording.events if event.kind == "saccade"]
    if not saccades:
        return None
    shown = saccades[:: len(saccades) // _MAX_MARKS + 1]
    figure, axes = _half_page()
    amplitudes, speeds = [s.amplitude for s in shown], [s.peak_speed for s in shown]
    axes.plot(amplitudes, speeds, "o", color=BLUE, alpha=0.55, markersize=4, markeredgewidth=0)
    axes.set(xlabel="amplitude (°)", ylabel="peak speed (°/s)", xlim=0, ylim=0)
    return _svg(figure)


@mpl.rc_context(STYLE)
def distortion_field(field: Distortion, magnified: int) -> str:
    """Arrows from where the person looked to where gaze fell, without and with the correction."""
    figure = Figure((10, 3.4))
    figure.subplots_adjust(0.01, 0.09, 0.99, 0.91, wspace=0.03)
    step = len(field.known) // _MAX_MARKS + 1
    before, after = figure.subplots(1, 2)
    if field.warp:
        corrected = field.warp.apply(GRID)
        _arrows(before, corrected, magnified * (GRID - corrected), GREY, "estimated distortion")
    for axes, title, points in (
        (before, "Measured", field.before),
        (after, "Published", field.after),
    ):
        if len(points):
            title += f": median error {field.error_deg(points):.2f}°"
            errors = magnified * (points - field.known)
            _arrows(axes, field.known[::step], errors[::step], ORANGE, "measured error")
            axes.plot(*field.known[::step].T, ".", color=INK, markersize=3)
        axes.add_patch(Rectangle((0, 0), 1, 1, fill=False, edgecolor=GREY))
        axes.set(title=title, xlim=(-0.1, 1.1), ylim=(1.1, -0.1))
        axes.set_aspect(field.screen.size[1] / field.screen.size[0])
        axes.set_axis_off()
    figure.legend(*before.get_legend_handles_labels(), loc="lower center", ncol=2)
    return _svg(figure)


@mpl.rc_context(STYLE)
def course(lines: Sequence[tuple[str, Floats]], label: str, limits: Floats | None = None) -> str:
    """Each line is a colour and (n, 3) times, means and standard errors."""
    figure = Figure((3.7, 2.5))
    figure.subplots_adjust(0.17, 0.18, 0.98, 0.97)
    axes = figure.subplots()
    for colour, values in lines:
        times, mean, error = values.T
        axes.fill_between(times, mean - error, mean + error, color=colour, alpha=0.18, linewidth=0)
        axes.plot(times, mean, color=colour, linewidth=1.4)
    axes.set(xlabel="time in the trial (s)", ylabel=label, xlim=0, ylim=limits)
    return _svg(figure)


def _line(recording: Recording, stamps: Integers, values: Floats) -> tuple[Floats, Floats]:
    """A line must not bridge the time in which no sample came."""
    timeline = Timeline(stamps)
    gaps = np.flatnonzero(stamps[1:] > timeline.ends[:-1] + timeline.period) + 1
    times = recording.seconds(np.insert(stamps, gaps, timeline.ends[gaps - 1]))
    return times, np.insert(values, gaps, np.nan, axis=0)


def _half_page() -> tuple[Figure, Axes]:
    figure = Figure((4.9, 3.2))
    figure.subplots_adjust(0.13, 0.14, 0.98, 0.97)
    return figure, figure.subplots()


def _arrows(axes: Axes, starts: Floats, lengths: Floats, colour: str, label: str) -> None:
    units: Any = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.003}
    axes.quiver(*starts.T, *lengths.T, color=colour, label=label, **units)


def _envelope(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Keep the extremes within each column of the plot, which looks the same as all samples."""
    if len(times) <= 2 * _TRACE_COLUMNS:
        return times, values
    edges = np.linspace(0, len(times), _TRACE_COLUMNS, endpoint=False).astype(int)
    extremes = np.column_stack([np.fmin.reduceat(values, edges), np.fmax.reduceat(values, edges)])
    times = times[edges]
    extremes[:-1][np.diff(times) > 3 * np.median(np.diff(times))] = np.nan
    return np.repeat(times, 2), extremes.ravel()


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"])
    )
    return text.getvalue()
