"""Which samples lie on the targets of a targets file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gazegraph.analysis.recording import Hits, Recording
from gazegraph.analysis.spans import Span, by_label, edges
from gazegraph.analysis.timeline import ranges
from gazegraph.arrays import Integers, Mask, triple
from gazegraph.attention.outlines import judge
from gazegraph.attention.scene import Scene
from gazegraph.attention.targets_file import Named, TargetsFile
from gazegraph.errors import InputError
from gazegraph.geometry.areas import Area
from gazegraph.messages.attention import Target, Targets
from gazegraph.messages.base import SECOND, Header
from gazegraph.recordings.gaze_names import name_key

_MEDIA_SUFFIX = re.compile(r"\.(png|jpe?g|bmp|gif|tiff?|webp|mp4|avi|mov|wmv|mkv|mpe?g|webm)$")


def stimulus_key(name: str) -> str:
    """Return what a stimulus's name has in common with that of its file.

    >>> stimulus_key("Novel  Left.PNG")
    'novel left'
    """
    return _MEDIA_SUFFIX.sub("", name_key(name))


def named_hits(
    recording: Recording, names: NDArray[Any], targets: Sequence[str], unsure: Mask
) -> Hits:
    """Take the name of what each sample is on. The `targets` are there throughout."""
    told = recording.valid & ~unsure
    inside = {target: np.flatnonzero(told & (names == target)) for target in targets}
    return Hits(inside, {name: [recording.whole] for name in targets}, recording.valid & unsure)


def find_hits(recording: Recording, file: TargetsFile) -> Hits:
    """A sample counts in every area that holds it, and for the likeliest target in space."""
    found: dict[str, list[Integers]] = defaultdict(list)
    shown: dict[str, list[Span]] = defaultdict(list)
    unsure = np.zeros(len(recording.stamps), bool)
    always = {name: t for name, t in file.targets.items() if isinstance(t, Target)}
    judged = np.full(len(recording.stamps), "", object)
    for spans, onsets, named in _in_force(recording, file):
        rows, windows = ranges(recording.timeline.rows(edges(spans)))
        seconds = (recording.stamps[rows] - onsets.repeat(np.diff(windows)[:, 0])) / SECOND
        rows, seconds = rows[recording.valid[rows]], seconds[recording.valid[rows]]
        in_space = {name: t for name, t in named.items() if isinstance(t, Target)}
        if in_space:
            judged[rows], unsure[rows] = _judge(recording, rows, [*(always | in_space).values()])
        points = recording.points[rows]
        for name, target in named.items():
            shown[name] += spans
            if isinstance(target, Area):
                _check_points(recording, name)
                found[name].append(rows[target.holds(points, seconds)])
    for name in set(judged) - {""}:
        found[name].append(np.flatnonzero(judged == name))
    none = np.empty(0, np.int64)
    hits = Hits({name: np.unique(np.concatenate([none, *found[name]])) for name in shown}, shown)
    hits.unsure = unsure & ~hits.on_any(shown, len(unsure))
    return hits


def _in_force(
    recording: Recording, file: TargetsFile
) -> Iterator[tuple[list[Span], Integers, Named]]:
    """Yield the spans that share some targets, and the stamps from which their movement counts."""
    if file.targets:
        yield [recording.whole], np.array([recording.zero]), file.targets
    by_key = {stimulus_key(name): named for name, named in file.stimuli.items()}
    # A trial that names no stimulus may itself be named like one.
    shown = [*recording.stimuli, *(trial for trial in recording.trials if not trial.stimulus)]
    for label, spans in by_label(shown if by_key else ()).items():
        if named := file.stimuli.get(label) or by_key.get(stimulus_key(label)):
            yield spans, edges(spans)[:, 0], named


def _check_points(recording: Recording, name: str) -> None:
    if not recording.has_points:
        cause = recording.missing_geometry or f"{recording.gaze.path} has none; give --screen FILE"
        raise InputError(f"the area {name!r} is on a screen, and {cause}")


def _judge(
    recording: Recording, rows: Integers, targets: list[Target]
) -> tuple[list[str], list[bool]]:
    """Return what each sample is most likely on, and whether one cannot tell."""
    rays, scene, names, unsure = recording.rays, Scene(), [], []
    if rays is None or not np.isfinite(rays.origins[rows]).all():
        raise InputError(
            f"{targets[0].name!r} is a target in space, and {recording.gaze.path} does not say "
            "where the eyes were; give an area of the screen"
        )
    scene.change(Targets(Header(), targets))
    sample = Header(0, rays.frame_id)
    for row, error95 in zip(rows, np.nan_to_num(rays.error95[rows]).tolist(), strict=True):
        outlines, unplaced = scene.seen_from(triple(rays.origins[row]), sample)
        if unplaced:
            raise InputError(
                f"{unplaced[0].name!r} is in a frame of its own; for that, give the targets file "
                "to gazegraph reprocess"
            )
        verdict = judge(outlines, triple(rays.directions[row]), error95)
        names.append(verdict.target if verdict.sure else "")
        unsure.append(not verdict.sure)
    return names, unsure
