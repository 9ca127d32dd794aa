"""How a kind of gaze table is described."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.files.tables import Table
from gazegraph.recordings.formats.raw import Axes, Facts
from gazegraph.recordings.gaze_samples import PupilUnit

ONE_GAZE = {"both": ""}
INITIALS = {"left": "L", "right": "R"}
TIMES = "t", "time", "timestamp", "stamp"
OTHER_TIMES = "trial_time", "sample_time", "gaze_time", "recording_time", "eyetracker_timestamp"
"""What any table's time may be called, if it has none of its layout's own names."""
_NO_PART_OF_A_NAME = re.compile(r"\(\d{4}/.*|[\W_]")  # Gazepoint puts the date in a name


@lru_cache(maxsize=4096)
def squeeze(name: str) -> str:
    """Return what all spellings of a column's name have in common.

    >>> squeeze("Gaze point X [DACS px]") == squeeze("Gaze point X (DACSpx)")
    True
    """
    return _NO_PART_OF_A_NAME.sub("", name.casefold().replace("\N{GREEK SMALL LETTER MU}", "u"))


@dataclass(frozen=True)
class Validity:
    """Which numbers in a column of validity mean that an eye was seen, and words for them."""

    accepts: Callable[[Floats, str], Mask]
    words: Mapping[str, float] = field(default_factory=dict)


FLAGS = Validity(
    lambda flags, eye: np.asarray(flags == 1),
    dict.fromkeys(("true", "t", "yes", "y", "valid", "ok", "good", "tracked"), 1)
    | dict.fromkeys(("false", "f", "no", "n", "invalid", "bad", "lost", "missing", "blink"), 0),
)
TOBII_CODES = Validity(
    lambda codes, eye: np.asarray(codes <= 1),
    {word: 0 if flag else 4 for word, flag in FLAGS.words.items()},
)
"""From 0 (certain) to 4 (lost)."""


@dataclass(frozen=True)
class Layout:
    """In a column's name, ``{eye}`` stands for a value of `eyes` and ``{axis}`` for x, y or z.

    Without ``{axis}``, a cell holds all the coordinates. Of several names, the first found is used.
    """

    format: str
    gaze: str
    axes: Axes
    times: Sequence[str]
    """Each may be followed by its unit."""
    eyes: Mapping[str, str] = field(default_factory=lambda: {"left": "left", "right": "right"})
    telltales: Sequence[str] = ()
    """Further columns, of which one must be there."""
    telltale_line: str = ""
    """What a line above the header must start with."""
    validity: Sequence[str] = ()
    validity_rule: Validity | None = FLAGS
    """None leaves it to the column's name and numbers; see `validity`."""
    pupil: Mapping[str, PupilUnit] = field(default_factory=dict)
    distance_mm: Sequence[str] = ()
    origin_mm: Sequence[str] = ()
    target: Sequence[str] = ()
    sample_rows: Mapping[str, str] = field(default_factory=dict)
    """Columns that tell samples from other rows, each with the pattern of a sample's cell."""
    has_event_rows: bool = False
    """Whether a row without gaze is a lost sample only if it has a validity and no message."""
    message: Sequence[str] = ()
    """All of these that are there make up a row's message."""
    message_cells: tuple[int, int] | None = None
    """Where a message's time and text are, if its row does not follow the header."""
    participant: Sequence[str] = ()
    recording: Sequence[str] = ()
    trial: Sequence[str] = ()
    stimulus: Sequence[str] = ()
    condition: Sequence[str] = ("condition",)
    facts: Callable[[Table], Facts] = lambda part: Facts()
    """Reads what the lines above the header and the first rows say."""
    fact_columns: Sequence[str] = ()
    refusal: str = ""
    """Why such a table cannot be used."""

    @cached_property
    def gaze_keys(self) -> list[frozenset[str]]:
        """For each eye, the keys of its gaze."""
        return [frozenset(self.spell(self.gaze, eye)) for eye in self.eyes]

    def spell(self, name: str, eye: str, axes: str = "xy") -> list[str]:
        """Return the keys of the columns that a name stands for. One gaze may have two pupils."""
        sides = INITIALS if len(next(iter(self.eyes.values()))) == 1 else {}
        names = (name.format(eye={**sides, **self.eyes}.get(eye, eye), axis=axis) for axis in axes)
        return list(dict.fromkeys(map(squeeze, names)))


def stated_numbers(lines: Sequence[str], label: str, count: int) -> list[float] | None:
    """Return the positive numbers in the first line such as ``Label: 1920 x 1080``.

    >>> stated_numbers(["## Calibration Area:\\t1680\\t1050"], "calibration area", 2)
    [1680.0, 1050.0]
    """
    numbers = [float(text) for text in re.findall(r"\d+(?:\.\d+)?", stated_text(lines, label))]
    return numbers[:count] if len(numbers) >= count and all(numbers[:count]) else None


def stated_text(lines: Sequence[str], label: str) -> str:
    """Return what follows a label and its colon in the first line that has them."""
    pairs = (line.partition(":") for line in lines)
    values = (value for name, _, value in pairs if squeeze(name) == squeeze(label))
    return next(values, "").strip(' \t,;|"')
