"""How a study is to be analysed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gazegraph.analysis.pupil import BASELINE_SECONDS
from gazegraph.errors import InputError
from gazegraph.files.spread import Workers
from gazegraph.recordings.gaze_samples import GazeOptions

BIN_SECONDS = 0.1
_BINS_SECONDS = 0.001, 3600
_LONGEST_BASELINE_SECONDS = 60


@dataclass(frozen=True)
class StudyOptions:
    """The keywords of `looking_time`, `export` and `report`, beside those of `GazeOptions`."""

    targets: Path | str | Mapping[str, Any] | None = None
    """A targets file, or what one holds. It replaces the targets in a bag."""
    sides: bool = False
    """Or, for results of `track`, the targets are the person's left and right."""
    trials: Path | str | None = None
    """A table of trials, which replace the recordings' own."""
    trial_start: str = ""
    """Or the words that begin the message at a trial's start; the rest names its stimulus."""
    trial_end: str = ""
    """The words that begin the message at its end."""
    bin_s: float = BIN_SECONDS
    """The width of a time course's bins."""
    baseline_s: Sequence[float] = BASELINE_SECONDS
    """From when to when, after a trial's start, the pupil's baseline is taken."""
    min_tracked: float = 0.0
    """Leave out a trial with less than this share, 0 to 1, of usable time."""
    max_error_deg: float | None = None
    """Leave out a recording whose accuracy is worse, or unknown."""
    namespace: str | None = None
    """The rig to read, if a bag holds several."""
    remap: Mapping[str, str] | None = None
    """For each of our topics, its other name in the bags."""
    prefer_raw: bool = False
    """Take a bag's gaze as it was measured, before any recalibration."""
    gaze: GazeOptions = field(default_factory=GazeOptions)
    """How to read each file. Its fields may be given as keywords instead."""
    workers: Workers | None = None
    """A number of processes, or a Dask cluster's address; by default all cores."""

    def __post_init__(self) -> None:
        start, end = self.baseline_s if len(self.baseline_s) == 2 else (math.nan, math.nan)
        faults = {
            "a bin is {} to {} seconds".format(*_BINS_SECONDS): not (
                _BINS_SECONDS[0] <= self.bin_s <= _BINS_SECONDS[1]
            ),
            "a baseline is a start and a later end in seconds, such as -0.2 and 0": not (
                -_LONGEST_BASELINE_SECONDS <= start < end <= _LONGEST_BASELINE_SECONDS
            ),
            "the tracked share is from 0 to 1, not in percent": not 0 <= self.min_tracked <= 1,
            "the largest error is in degrees, above 0": not (
                self.max_error_deg is None or self.max_error_deg > 0
            ),
            "take targets or sides, not both": self.targets and self.sides,
            "take trials from a table or from messages, not both": self.trials and self.trial_start,
            "the message that ends a trial needs one that starts it": (
                self.trial_end and not self.trial_start
            ),
        }
        for fault, found in faults.items():
            if found:
                raise InputError(fault)

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "StudyOptions":
        """Take this class's keywords and those of `GazeOptions`."""
        own = {key: value for key, value in keywords.items() if key in cls.__dataclass_fields__}
        rest = {key: value for key, value in keywords.items() if key not in own}
        options = cls(**own)
        return replace(options, gaze=replace(options.gaze, **rest))
