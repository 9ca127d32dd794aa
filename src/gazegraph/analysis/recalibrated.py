"""A gaze file with its distortion corrected, and its accuracy before and after."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl

from gazegraph.analysis.anchors import AnchorTable, recorded_claims, shown_targets
from gazegraph.arrays import Floats, Mask, angle_between
from gazegraph.errors import InputError
from gazegraph.files.headers import column_key
from gazegraph.files.spread import Job
from gazegraph.files.tables import write_table
from gazegraph.recalibration.attributes import vanishing_times
from gazegraph.recalibration.distortion import extent
from gazegraph.recalibration.evidence import Claim, Matcher
from gazegraph.recalibration.live import Method
from gazegraph.recalibration.offline import Track, corrected, fit_causally, fit_whole
from gazegraph.recalibration.selection import read_forest
from gazegraph.recordings.gaze_files import original_rows, read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions, GazeRecording

Anchors = AnchorTable | Sequence[Sequence[float]] | Path | str | None
OWN_TARGETS = "targets"
"""In place of a table of anchors: the targets that the gaze file itself names."""
_FOLDS = 4


@dataclass(frozen=True)
class Recalibrated:
    """A `recording`'s corrected (n, 2) screen `points`, NaN where lost."""

    recording: GazeRecording
    points: Floats
    is_corrected: Mask
    reason: str
    """Why the last warp was, or was not, applied."""
    track: Track
    method: Method
    causal: bool

    @cached_property
    def accuracy_deg(self) -> tuple[float, float] | None:
        """The mean error at the file's targets before and after, or None if it has none.

        Each target is scored by a fit that had no anchor at that time.
        """
        times, targets = self.recording.times, self.recording.targets
        shown = [] if targets is None else shown_targets(times, targets)
        anchored = [c for c in shown if any(_overlap(c, other) for other in self.track.claims)]
        if len(anchored) < len(shown):
            left_out = sorted(set(shown) - set(anchored))
            errors = self._errors(left_out, self.points)
        else:
            folds = (shown[fold::_FOLDS] for fold in range(min(_FOLDS, len(shown))))
            errors = [pair for fold in folds for pair in self._errors(fold, self._without(fold))]
        if not errors:
            return None
        before, after = np.degrees(np.mean(errors, axis=0)).tolist()
        return before, after

    def to_frame(self) -> pl.DataFrame:
        """Return ``t_s, x_px, y_px, valid, corrected``, then all of the file's own columns.

        One of those that has the name of one of these gets the prefix ``raw_``.
        """
        x, y = self.recording.screen.to_pixels(self.points).T
        state = {"valid": np.isfinite(x), "corrected": self.is_corrected}
        frame = pl.DataFrame({"t_s": self.recording.times, "x_px": x, "y_px": y} | state)
        own = original_rows(self.recording)
        if own is None or self.recording.rows is None:
            return frame
        taken = {*frame.columns, *map(column_key, own.columns)}
        for name in [name for name in own.columns if column_key(name) in frame.columns]:
            fresh = column_key(name)
            while fresh in taken:
                fresh = f"raw_{fresh}"
            own = own.rename({name: fresh})
        return frame.hstack(own[self.recording.rows])

    def _without(self, scored: Sequence[Claim]) -> Floats:
        claims = [c for c in self.track.claims if not any(_overlap(c, other) for other in scored)]
        return _correct(replace(self.track, claims=claims), self.method, self.causal)[0]

    def _errors(self, shown: Sequence[Claim], points: Floats) -> list[Floats]:
        screen, errors = self.track.screen, []
        for claim in shown:
            versions = self.track.points, points
            seen = [Matcher(extent(screen)).match(claim, self.track.times, p) for p in versions]
            if seen[0] and seen[1]:
                rays = screen.rays(np.array([seen[0].reported, seen[1].reported, seen[0].believed]))
                errors.append(angle_between(rays[:2], rays[2]))
        return errors


def recalibrate(
    gaze: GazeRecording | Path | str,
    *,
    anchors: Anchors = None,
    method: Literal["default", "paper"] = "default",
    causal: bool = False,
    forest: Path | str | None = None,
    **options: Any,
) -> Recalibrated:
    """Estimate a screen tracker's distortion from saccades and anchors, and remove it.

    Args:
        gaze: A gaze file or bag, or what `read_gaze_file` made of one.
        anchors: Where the person probably looked: (n, 4) rows of start and end in seconds on the
            file's clock and x and y in pixels from the top left; or the path of a table with
            ``file, t_start_s, t_end_s, x_px, y_px``; or ``"targets"`` for the file's own. Without
            any, a bag's recorded anchors serve.
        method: ``default`` corrects only what is a safe bet. ``paper`` is SacCalib (Huang and
            Bulling, 2019), which takes no anchors and has no such check.
        causal: Use only the past, as the node does.
        forest: For ``paper``: a forest of `train_saccalib`, in place of the stock one.
        options: Fields of `GazeOptions`: the screen, and whatever else the file leaves open.

    Raises:
        InputError: The file cannot be read, the screen is unknown, or anchors are not in pixels.

    >>> import gazegraph
    >>> path = gazegraph.example_file("distorted.csv")
    >>> screen = dict(screen_px=(1920, 1080), screen_mm=(528, 297), distance_mm=650)
    >>> before, after = gazegraph.recalibrate(path, anchors="targets", **screen).accuracy_deg
    >>> after < before / 2
    True
    """
    if method not in ("default", "paper"):
        raise InputError(f"method must be default or paper, not {method!r}")
    if anchors is not None if method == "paper" else forest:
        raise InputError("anchors belong to the default method, and a forest to the paper's")
    if isinstance(gaze, GazeRecording) and options:
        raise InputError(f"give {min(options)} to read_gaze_file, which made this recording")
    if not isinstance(gaze, GazeRecording):
        gaze = read_gaze_file(gaze, replace(GazeOptions(**options), with_origins=True))
    way = Method(read_forest(Path(forest) if forest else None) if method == "paper" else None)
    times, vanishings = gaze.times, []
    given = [] if way.forest else _claims(gaze, anchors)
    claims = [claim for claim in given if times[0] <= claim.end and claim.start <= times[-1]]
    if way.forest and way.forest.needs_latency:
        vanishings = vanishing_times(times, _targets(gaze, "a forest with latency needs"))
    track = Track(gaze.screen, times, gaze.points, gaze.origins, claims, vanishings)
    return Recalibrated(gaze, *_correct(track, way, causal), track, way, causal)


@dataclass(frozen=True)
class RecalibrateFile:
    """`recalibrate` as work for `spread`: writes a job's result, and says what was done."""

    options: GazeOptions
    anchors: Anchors
    method: Literal["default", "paper"]
    causal: bool
    forest: Path | None

    def __call__(self, job: Job) -> str:
        assert job.result
        settings = {name: value for name, value in vars(self).items() if name != "options"}
        done = recalibrate(job.source, **settings, **vars(self.options))
        write_table(job.result, done.to_frame().to_dict())
        line = f"{job.result}: {done.is_corrected.mean():.0%} corrected"
        if self.anchors is not None or done.track.claims:
            line += f" with {len(done.track.claims)} anchors"
        if done.accuracy_deg:
            line += "; accuracy {:.2f} degrees before, {:.2f} after".format(*done.accuracy_deg)
        return f"{line}; {done.reason}"


def _correct(track: Track, method: Method, causal: bool) -> tuple[Floats, Mask, str]:
    pieces = (fit_causally if causal else fit_whole)(track, method)
    warped = np.zeros(len(track.times), bool)
    for samples, fit in pieces:
        warped[samples] = fit.warp is not None
    reason = pieces[-1][1].reason if pieces else "the head never rested"
    return corrected(track, pieces), warped, "at the end, " * (len(pieces) > 1) + reason


def _claims(gaze: GazeRecording, anchors: Anchors) -> list[Claim]:
    if anchors is None:
        return recorded_claims(gaze.path) if gaze.format == "bag" else []
    if isinstance(anchors, str) and anchors == OWN_TARGETS:
        return shown_targets(gaze.times, _targets(gaze, "could serve as anchors"))
    if isinstance(anchors, str | Path):
        anchors = AnchorTable.read(Path(anchors))
    elif not isinstance(anchors, AnchorTable):
        anchors = AnchorTable(np.array(anchors, float), "anchors")
    return anchors.claims(gaze.path, gaze.screen)


def _targets(gaze: GazeRecording, purpose: str) -> Floats:
    if gaze.targets is None:
        raise InputError(f"{gaze.path} has no targets, which {purpose}")
    return gaze.targets


def _overlap(first: Claim, second: Claim) -> bool:
    return first.start <= second.end and second.start <= first.end
