"""One self-contained HTML page about a bag."""

import base64
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import cv2
import jinja2
import numpy as np

from gazegraph import __version__
from gazegraph.analysis import accuracy
from gazegraph.analysis.looking import Looking
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.summary import Summariser
from gazegraph.analysis.trials import Span
from gazegraph.arrays import Floats, Pixels
from gazegraph.corneal.unwarp import own_view
from gazegraph.errors import InputError
from gazegraph.files.storage import refusing_damage, write_text
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.diagnostics import Level
from gazegraph.messages.face import EyeImage
from gazegraph.recordings.bag_reader import Bag
from gazegraph.views import plots
from gazegraph.views.eye_frames import EyeFrame, eye_frames

_PICTURES = 4
_FRAMES_TRIED = 100
_PICTURE_WIDTH = 448
_LANE_COLUMNS = 2000
_MAGNIFIED = 2


@dataclass(frozen=True)
class Moment:
    """The pictures of one frame, as data addresses."""

    seconds: float
    caption: str
    eye: str
    own_view: str | None


@dataclass
class Problem:
    """One diagnostic message, and when it was first and last seen."""

    level: str
    first: float
    last: float


def write_report(bag: Path | Bag, out: Path) -> Recording:
    """Write the page, and return what was read for it."""
    if isinstance(bag, Path):
        with Bag(bag) as opened:
            return write_report(opened, out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report's name must end in .html, and {out} does not")
    recording = Recording(bag, more=[topics.DIAGNOSTICS])
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": _figure, "svg": _svg_address}
    write_text(out, environment.get_template("report.html.j2").render(_contents(bag, recording)))
    return recording


def _contents(bag: Bag, recording: Recording) -> dict[str, Any]:
    whole, timeline = recording.whole, recording.gaze.timeline
    summarise, looking = Summariser(recording), Looking(recording)
    field = accuracy.distortion(recording)
    drawable = field and (field.warp or len(field.known))
    with refusing_damage(f"the settings in {bag.path}"):
        settings = {
            node.node: (node.version, dict(json.loads(node.parameters)))
            for node in recording.messages(topics.SETTINGS)
        }
    return {
        "recording": recording,
        "version": __version__,
        "name": bag.path.resolve().name,
        "began": datetime.fromtimestamp(whole.start / SECOND).astimezone(),
        "rig": bag.rig,
        "rate": SECOND / timeline.period if len(timeline.starts) > 1 else math.nan,
        "attributions": {terms.attribution for terms in recording.messages(topics.TERMS)} - {""},
        "summary": summarise(whole),
        "trials": [(span, summarise(span)) for span in recording.trials],
        "truth": accuracy.truth_error(recording),
        "moments": _moments(bag, recording, looking),
        "trace": plots.trace(recording),
        "time_axis": plots.TIME_AXIS,
        "lanes": _lanes(recording, looking),
        "gaze_map": plots.gaze_map(recording),
        "main_sequence": plots.main_sequence(recording),
        "looking": looking.times(whole) if looking.targets else [],
        "shifts": looking.shifts(whole).most_common(),
        "field": field,
        "field_plot": field and drawable and plots.distortion_field(field, _MAGNIFIED),
        "magnified": _MAGNIFIED,
        "recalibration": recording.messages(topics.RECALIBRATION)[-1:],
        "calibrations": _calibrations(recording),
        "problems": _problems(recording),
        "settings": dict(sorted(settings.items())),
    }


def _moments(bag: Bag, recording: Recording, looking: Looking) -> list[Moment]:
    """Take a frame of each target's longest look, or else frames at even steps."""
    whole, moments = recording.whole, {}
    longest = {look.label: look for look in sorted(looking.looks, key=lambda look: look.seconds)}
    wanted = [((look.start + look.end) // 2, name) for name, look in longest.items()]
    if len(wanted) < _PICTURES:
        steps = range(1, 2 * _PICTURES, 2)
        wanted = [(whole.start + (whole.end - whole.start) * s // steps.stop, "") for s in steps]
    for stamp, target in sorted(wanted[:_PICTURES]):
        for frame in islice(eye_frames(bag, stamp + recording.delay), _FRAMES_TRIED):
            if frame.gaze and frame.gaze.status != Status.BLINK and (pictures := frame.pictures()):
                view = _own_view(frame)
                moments[frame.stamp] = Moment(
                    recording.seconds(frame.stamp),
                    f"looking at {target}" if target else frame.gaze.status.name.lower(),
                    _jpeg_address(pictures[0]),
                    None if view is None else _jpeg_address(view),
                )
                break
    return list(moments.values())


def _own_view(frame: EyeFrame) -> Pixels | None:
    crops = frame.image.crops if isinstance(frame.image, EyeImage) else []
    for crop in sorted(crops, key=lambda crop: -crop.view.side):
        for eye in frame.gaze.eyes if frame.gaze and frame.limbus else []:
            if eye.side == crop.view.side and eye.status == Status.VALID:
                return own_view(crop, eye)
    return None


def _lanes(recording: Recording, looking: Looking) -> list[tuple[str, str, str]]:
    """Return name, style and SVG path of each row under the trace."""
    gaze, timeline = recording.gaze, recording.gaze.timeline
    valid = gaze.valid[timeline.order]
    tracked = np.column_stack([timeline.starts[valid], timeline.ends[valid]])
    lost = np.concatenate([[recording.whole.start], tracked.ravel(), [recording.whole.end]])
    lanes = [("Lost", "lost", _bars(recording, lost.reshape(-1, 2)))]
    groups: list[tuple[str, str, Sequence[Span]]] = [
        ("Trials", "span", recording.trials),
        ("Stimuli", "span", recording.stimuli),
        *(
            (t, "look", [look for look in looking.looks if look.label == t])
            for t in looking.targets
        ),
    ]
    return lanes + [
        (name, style, _bars(recording, np.array([(span.start, span.end) for span in spans])))
        for name, style, spans in groups
        if spans
    ]


def _bars(recording: Recording, stamps: Floats) -> str:
    """Return a path on a lane 100 wide, with at most one bar starting in each of its columns."""
    edges = recording.seconds(stamps[stamps[:, 1] > stamps[:, 0]]) / recording.whole.seconds
    ends = {100 * int(start * _LANE_COLUMNS) / _LANE_COLUMNS: end for start, end in edges.tolist()}
    return "".join(f"M{x:.2f} 0H{100 * end:.2f}V1H{x:.2f}z" for x, end in ends.items())


def _calibrations(recording: Recording) -> list[tuple[int, str, int]]:
    """Return stamp, description and length of each run of like changes."""
    runs = []
    for topic in (topics.PROFILE, topics.MAPPING, topics.TRACKER, topics.WARP):
        messages, name = recording.messages(topic), topic.name.split("/")[1]
        for (present, reason), run in groupby(messages, lambda m: (bool(m.document), m.reason)):
            stamps = [message.header.stamp for message in run]
            runs.append(
                (stamps[0], f"{name}: {'set' if present else 'none'} ({reason})", len(stamps))
            )
    return sorted(runs)


def _problems(recording: Recording) -> dict[tuple[str, str], Problem]:
    problems: dict[tuple[str, str], Problem] = {}
    for array in recording.messages(topics.DIAGNOSTICS):
        time = recording.seconds(array.header.stamp)
        for status in array.status:
            if status.level != Level.OK and status.name.strip("/").startswith(recording.namespace):
                key, level = (status.name, status.message), Level(status.level).name.lower()
                problems.setdefault(key, Problem(level, time, time)).last = time
    return problems


def _figure(value: float, form: str, unit: str = "") -> str:
    return format(value, form) + unit if math.isfinite(value) else "\N{EN DASH}"


def _svg_address(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _jpeg_address(picture: Pixels) -> str:
    scale = min(_PICTURE_WIDTH / picture.shape[1], 1)
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return (
        "data:image/jpeg;base64," + base64.b64encode(cv2.imencode(".jpg", small)[1].data).decode()
    )
