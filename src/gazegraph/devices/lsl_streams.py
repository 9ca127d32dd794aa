"""Our messages as the samples of LSL streams, and markers back."""

import json
import math
from typing import Any

from gazegraph import __version__
from gazegraph.messages.attention import Look
from gazegraph.messages.base import SECOND, Header, Side, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.recalibration import Saccade
from gazegraph.messages.study import Marker, MarkerKind

_MILLIMETRES = 1000
GAZE_CHANNELS = (
    *((f"screen_{a}", "both", f"Screen{a.upper()}", "normalized") for a in "xy"),
    *((f"direction_{a}", "both", f"Direction{a.upper()}", "normalized") for a in "xyz"),
    *((f"origin_{a}", "both", f"Position{a.upper()}", "meters") for a in "xyz"),
    ("valid", "both", "Confidence", "normalized"),
    ("error95", "both", "Error95", "degrees"),
    ("left_pupil", "left", "Diameter", "millimeters"),
    ("right_pupil", "right", "Diameter", "millimeters"),
)
"""Label, eye, type and unit, as XDF's gaze metadata has them."""


def describe_gaze(description: Any) -> None:
    """Fill a stream's ``desc`` element."""
    channels = description.append_child("channels")
    for entry in GAZE_CHANNELS:
        channel = channels.append_child("channel")
        for tag, value in zip(("label", "eye", "type", "unit"), entry, strict=True):
            channel.append_child_value(tag, value)
        if entry[2].startswith(("Direction", "Position")):
            channel.append_child_value("coordinate_system", "camera-space")
    acquisition = description.append_child("acquisition")
    acquisition.append_child_value("manufacturer", "gazegraph")
    acquisition.append_child_value("model", f"gazegraph {__version__}")


def gaze_sample(gaze: Gaze) -> list[float]:
    pupils = {eye.side: eye.pupil_diameter * _MILLIMETRES for eye in gaze.eyes}
    return [
        *(gaze.screen_x, gaze.screen_y, *gaze.direction, *gaze.origin),
        float(gaze.status == Status.VALID),
        math.degrees(gaze.error95),
        *(pupils.get(side, math.nan) for side in Side),
    ]


def look_event(look: Look) -> tuple[str, int]:
    """Return the event's JSON, and the stamp of the moment that it tells of."""
    if not look.ended:
        return json.dumps({"event": "look_start", "target": look.target}), look.start
    event = {"event": "look_end", "target": look.target, "seconds": round(look.dwell, 6)}
    return json.dumps(event), look.end


def saccade_event(saccade: Saccade) -> tuple[str, int]:
    """Return the event's JSON, and the stamp of its first sample."""
    seconds = (saccade.end - saccade.header.stamp) / SECOND
    degrees = math.degrees(saccade.amplitude)
    event = {"event": "saccade", "seconds": round(seconds, 6), "degrees": round(degrees, 3)}
    return json.dumps(event), saccade.header.stamp


def marker_text(marker: Marker) -> str:
    """Return a marker as text that `parse_marker` reads back.

    >>> marker_text(Marker(Header(), MarkerKind.TRIAL_START, "3"))
    'trial_start 3'
    """
    is_note = marker.kind == MarkerKind.NOTE
    return marker.label if is_note else f"{marker.kind.name.lower()} {marker.label}".rstrip()


def parse_marker(text: str, stamp: int) -> Marker:
    """Return a trial's or stimulus's marker if `text` begins with its kind, or else a note."""
    word, _, label = text.strip().partition(" ")
    kind = MarkerKind.__members__.get(word.upper(), MarkerKind.NOTE)
    return Marker(Header(stamp), kind, text if kind == MarkerKind.NOTE else label.strip())
