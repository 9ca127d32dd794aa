"""Looking time for each target, and shifts between targets."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from math import nan

import numpy as np

from gazegraph.analysis.recording import Recording
from gazegraph.analysis.trials import Span, Timeline, span_numbers
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Status

LONGEST_SHIFT = SECOND
"""After a longer time on no target, the next look does not follow from the last."""


@dataclass
class LookSpan(Span):
    """A look at the target named by `label`. If `interrupted`, its end was not seen."""

    interrupted: bool = False


@dataclass(frozen=True)
class TargetTime:
    """One target within one span. `share` is of the time in which gaze was tracked."""

    target: str
    looking_s: float
    share: float
    looks: int
    mean_look_s: float
    first_look_s: float


class Looking:
    """Each moment is on a target, elsewhere or unknown. Unknown time counts for nothing."""

    def __init__(self, recording: Recording) -> None:
        attention = recording.attention
        self._timeline = Timeline(attention["header.stamp"])
        self.looks = _find_looks(recording, self._timeline.period)
        announced = (t.name for m in recording.messages(topics.ALL_TARGETS) for t in m.targets)
        self.targets = list(dict.fromkeys([*announced, *(look.label for look in self.looks)]))
        number = {name: index for index, name in enumerate(self.targets)}
        elsewhere, unknown = len(number), len(number) + 1
        states = np.array([*(number[look.label] for look in self.looks), elsewhere])
        self._states = states[span_numbers(attention["header.stamp"], self.looks)]
        self._states[attention["status"] != Status.VALID] = unknown

    def times(self, span: Span) -> list[TargetTime]:
        """Return a row for each target, and a last one without a name for everywhere else."""
        seconds = self._timeline.seconds(self._states, len(self.targets) + 2, span)[:-1]
        shares = seconds / (seconds.sum() or nan)
        clipped = [
            Span(look.label, max(look.start, span.start), min(look.end, span.end))
            for look in self.looks
            if look.start < span.end and look.end > span.start
        ]
        rows = []
        for name, time, share in zip([*self.targets, ""], seconds, shares, strict=True):
            looks = [look for look in clipped if look.label == name]
            mean = sum(look.seconds for look in looks) / (len(looks) or nan)
            first = (looks[0].start - span.start) / SECOND if looks else nan
            rows.append(TargetTime(name, float(time), float(share), len(looks), mean, first))
        return rows

    def shifts(self, span: Span) -> Counter[tuple[str, str]]:
        """Count the moves from one target to another that were seen, and that end in `span`."""
        return Counter(
            (old.label, new.label)
            for old, new in pairwise(self.looks)
            if span.start <= new.start < span.end
            and old.label != new.label
            and not old.interrupted
            and new.start - old.end <= LONGEST_SHIFT
        )


def _find_looks(recording: Recording, period: int) -> list[LookSpan]:
    """A look that the recording cuts off has no message for its end, but shows in attention."""
    attention, whole = recording.attention, recording.whole
    seen = (attention["status"] == Status.VALID) & (attention["target"] != "")
    states = (attention[path][seen].tolist() for path in ("start", "target", "header.stamp"))
    ends = {(start, target): (stamp, True) for start, target, stamp in zip(*states, strict=True)}
    for look in recording.messages(topics.LOOKS):
        if look.ended:
            ends[look.start, look.target] = look.end, look.interrupted
    return [
        LookSpan(target, max(start, whole.start), min(end + period, whole.end), None, interrupted)
        for (start, target), (end, interrupted) in sorted(ends.items())
        if end >= whole.start and start < whole.end
    ]
