"""Tables of no maker: with names that explain themselves, or that the user explains."""

import re
from dataclasses import replace
from pathlib import Path

from gazegraph.errors import InputError
from gazegraph.files.headers import Header, find_header
from gazegraph.files.tables import Table
from gazegraph.recordings.formats import validity
from gazegraph.recordings.formats.columns import GazeColumns, fits
from gazegraph.recordings.formats.layout import INITIALS, ONE_GAZE, TIMES, Layout, squeeze
from gazegraph.recordings.formats.raw import Axes, Facts
from gazegraph.recordings.gaze_samples import GazeOptions, UnknownFormatError

_ORIGINS = {
    "centre": "cent(re|er)",
    "bottom-left": "(bottom|lower).?left",
    "top-left": "(top|upper).?left",
}
_Y_AXES = {"up": r"up(wards?)?\b", "down": r"down(wards?)?\b"}


def _facts(part: Table) -> Facts:
    """Heed remarks above the header, such as ``# origin: bottom left`` or ``y axis points up``."""
    remarks = "\n".join(part.header.above).lower().replace("_", " ")

    def said(subject: str, meanings: dict[str, str]) -> str | None:
        link = r"(?:[^\w\n]+(?:is|at|in|the|of|screen|axis|direction|points?|pointing|positive))*"
        fits = [k for k, v in meanings.items() if re.search(rf"\b{subject}{link}\W+{v}", remarks)]
        return fits[0] if len(fits) == 1 else None

    return Facts(origin=said("origin", _ORIGINS), y_axis=said("y", _Y_AXES))


_PER_EYE = Layout(
    "plain",
    "",
    Axes(None, None),
    TIMES,
    validity=validity.NAMES,
    validity_rule=None,
    facts=_facts,
    pupil={
        **dict.fromkeys(("{eye}_pupil_mm", "pupil_{eye}_mm", "pupil_mm"), "mm"),
        **dict.fromkeys(("{eye}_pupil", "pupil_{eye}", "{eye}_pupil_size", "pupil"), "arbitrary"),
        **dict.fromkeys(("pupil_size", "pupil_diameter"), "arbitrary"),
    },
    message=("message", "event", "sample_message"),
    participant=("participant", "participant_id", "subject", "subject_id"),
    recording=("recording_session_label",),
    trial=("trial", "trial_id", "trial_index", "trial_number"),
    stimulus=("stimulus",),
)
_ONE = replace(_PER_EYE, eyes=ONE_GAZE)
_INITIALS = replace(
    _PER_EYE,
    eyes=INITIALS,
    validity=("{eye}_v", *_PER_EYE.validity),
    pupil={**_PER_EYE.pupil, "{eye}_p": "arbitrary", "ps{eye}": "arbitrary"},
)
_STEMS = (
    (_ONE, "{axis}"),
    *((_PER_EYE, stem) for stem in ("{eye}_{axis}", "{axis}_{eye}", "{eye}_gaze_{axis}")),
    *((_PER_EYE, stem) for stem in ("gaze_{axis}_{eye}", "gaze_{eye}_{axis}")),
    (_PER_EYE, "{eye}_gaze_point_{axis}"),
    *((_ONE, stem) for stem in ("gaze_{axis}", "average_gaze_{axis}", "gaze_pos_{axis}")),
    *((_PER_EYE, stem) for stem in ("{eye}_eye_{axis}", "{eye}_eye_gaze_{axis}")),
    *((_ONE, stem) for stem in ("{axis}p", "g{axis}")),  # SR Research's names
    *(
        (_INITIALS, stem)
        for stem in ("{eye}_{axis}", "{axis}_{eye}", "{axis}p{eye}", "g{axis}{eye}")
    ),
)


def _in_unit(unit: str | None, *endings: str) -> list[Layout]:
    target = "target_{axis}" + endings[0], "target_{axis}"
    return [
        replace(base, gaze=stem + ending, axes=Axes(unit, None), target=target)
        for ending in endings
        for base, stem in _STEMS
    ]


_SHARES = replace(_ONE, gaze="screen_{axis}", axes=Axes("screen", None), target=("target_{axis}",))
# Our own export has pixels too, but they are empty if the resolution was unknown.
_EXPORT = replace(_SHARES, telltales=["stamp_ns"])
NAMED = _EXPORT, *_in_unit("px", "px", "pix", "pixel"), _SHARES, *_in_unit("deg", "deg")
"""Those whose columns name the unit."""
_ETD_QUALITIZER = replace(
    _PER_EYE,
    gaze="{eye}_{axis}",
    axes=Axes(None, "centre"),
    target=("tar_{axis}",),
    telltales=["tar_x"],
)
_ONE_UNNAMED, *_OTHER_UNNAMED = _in_unit(None, "")
UNNAMED = _ETD_QUALITIZER, *_OTHER_UNNAMED, _ONE_UNNAMED


def find_mapped_columns(path: Path, options: GazeOptions) -> tuple[Header, GazeColumns]:
    """Give the columns in `options.columns` their plain names."""
    given = options.columns or {}
    header = find_header(path, set(map(squeeze, given.values())).issubset, squeeze)
    if not header:
        raise UnknownFormatError(f"{path} has no header with {', '.join(given.values())}")
    roles = {squeeze(name): squeeze(role) for role, name in given.items()}
    if len(roles) < len(given):
        raise InputError("--column gives one column two meanings")
    # Columns that have plain names keep them, unless the user gave that meaning to another.
    taken = set(roles.values())
    keys = [roles.get(key, "" if key in taken else key) for key in header.keys]
    header = replace(header, keys=keys)
    for layout in (*NAMED, *UNNAMED):
        columns = GazeColumns(header, layout, options.with_origins)
        columns.times = {k: u for k, u in columns.times.items() if k in taken} or columns.times
        if fits(layout, set(keys), ()) and taken <= columns.needed():
            return header, columns
    raise InputError(
        f"{path}: --column needs x and y (or left_x and so on, or with _px or _deg), and may have "
        "time, valid, lost, pupil, pupil_mm, target_x, target_y, participant, trial, stimulus, "
        f"condition and message; it has {', '.join(given)}"
    )
