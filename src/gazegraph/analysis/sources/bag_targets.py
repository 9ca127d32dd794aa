"""Which samples of a bag were on the targets that it recorded. Nothing here is steadied."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gazegraph.analysis.hits import named_hits
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.spans import Span
from gazegraph.arrays import Integers
from gazegraph.geometry.areas import in_box
from gazegraph.messages.attention import Shape, Target, Targets
from gazegraph.messages.base import SECOND, Status
from gazegraph.recordings.columns import Columns

_CHANCES = tuple(f"probabilities.{index}" for index in range(6))
FIELDS = "header.stamp", "status", "person", "candidates.0", *_CHANCES
"""What `take_attention` needs of the `Attention` messages."""
_HELD = SECOND // 20
"""Attention is judged at most 64 times a second, and holds for the samples between."""
Versions = list[tuple[Span, Target]]


def take_attention(recording: Recording, attention: Columns, announced: Sequence[Targets]) -> None:
    """Count points in the screen's areas. For other targets, take each sample's likeliest."""
    history = _history(announced, recording.whole)
    areas = {
        name
        for name, versions in history.items()
        if recording.on_screen and all(target.shape == Shape.SCREEN for _, target in versions)
    }
    judged = [n for n in dict.fromkeys([*history, *attention["candidates.0"]]) if n not in areas]
    hits = recording.hits
    if judged := [name for name in judged if name]:
        chances = np.nan_to_num([attention[path] for path in _CHANCES])
        likeliest = np.where(chances[0] >= 1 - chances.sum(axis=0), attention["candidates.0"], "")
        stamps = np.append(np.maximum.accumulate(attention["header.stamp"]), -SECOND)
        rows = np.searchsorted(stamps[:-1], recording.stamps, "right") - 1
        known = np.append(attention["status"] == Status.VALID, False)[rows]
        unsure = ~known | (recording.stamps - stamps[rows] > _HELD)
        hits = recording.hits = named_hits(
            recording, np.append(likeliest, "")[rows], judged, unsure
        )
    for name, versions in history.items():
        hits.shown[name] = _showings(versions)
        if name in areas:
            hits.inside[name] = _rows_inside(recording, versions)
    eyes = [name for name, versions in history.items() if versions[-1][1].eye_contact]
    recording.eye_contact = hits.on_any(eyes, len(recording.stamps)) if eyes else None


def _history(announced: Sequence[Targets], whole: Span) -> dict[str, Versions]:
    """Return each target's places, with the span in which each held."""
    starts = np.maximum.accumulate([whole.start, *(m.header.stamp for m in announced)]).tolist()[1:]
    history: dict[str, Versions] = defaultdict(list)
    for message, start, end in zip(announced, starts, [*starts[1:], whole.end], strict=False):
        for target in message.targets if end > start else ():
            history[target.name].append((Span(target.name, start, end), target))
    return history


def _showings(versions: Versions) -> list[Span]:
    """An area that jumps is shown anew, so that a still eye makes no shift. One may glide."""
    showings: list[Span] = []
    for index, (span, new) in enumerate(versions):
        old = versions[index - 1][1]
        across, down = (new.left + new.right) / 2, (new.top + new.bottom) / 2
        glided = old.left <= across <= old.right and old.top <= down <= old.bottom
        if showings and showings[-1].end == span.start and glided:
            showings[-1].end = span.end
        else:
            showings.append(Span(span.label, span.start, span.end))
    return showings


def _rows_inside(recording: Recording, versions: Versions) -> Integers:
    found = []
    for span, target in versions:
        low, high = np.array([[target.left, target.top], [target.right, target.bottom]])
        first, stop = recording.timeline.rows(np.array([span.start, span.end]))
        inside = in_box(recording.points[first:stop], low, high) & recording.valid[first:stop]
        found.append(first + np.flatnonzero(inside))
    return np.concatenate(found)
