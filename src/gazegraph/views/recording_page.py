"""What a report says of one recording."""

import json
import math
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import groupby, islice
from typing import Any

import numpy as np

from gazegraph.analysis import calibrations
from gazegraph.analysis.accuracy import truth_error
from gazegraph.analysis.distortion import correction, distortion
from gazegraph.analysis.looking import Looking
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.results import Results
from gazegraph.analysis.spans import edges
from gazegraph.analysis.summary import CAUSES
from gazegraph.arrays import Integers, Pixels
from gazegraph.corneal.unwarp import own_view
from gazegraph.files.storage import refusing_damage
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.calibration import RunKind, RunState
from gazegraph.messages.diagnostics import Level
from gazegraph.messages.face import EyeImage
from gazegraph.messages.study import Calibration
from gazegraph.recordings.bag_reader import Bag
from gazegraph.views import plots
from gazegraph.views.eye_frames import EyeFrame, eye_frames

MORE_TOPICS = (topics.DIAGNOSTICS,)
"""What a bag must be read with."""
_PICTURES = 4
_FRAMES_TRIED = 100
_LANE_COLUMNS = 2000
_MAGNIFIED = 2
_MOST_TARGETS = 30


@dataclass(frozen=True)
class Moment:
    """The pictures of one frame."""

    seconds: float
    caption: str
    frame: EyeFrame
    eye: Pixels
    own_view: Pixels | None


@dataclass
class Problem:
    """One diagnostic message, and when it was first and last seen."""

    level: str
    first: float
    last: float


def recording_contents(results: Results, bag: Bag | None) -> dict[str, Any]:
    """Return the values of ``report_recording.html.j2``."""
    recording, looking = results.recording, results.looking
    summary, *trials = results.summary.fill_nan(None).to_dicts()
    field, own = distortion(recording), bag if recording.person is None else None
    drawable = field and (field.warp or len(field.known))
    shifts = looking.shifts([recording.whole]).sort("shifts", descending=True, maintain_order=True)
    began = datetime.fromtimestamp(recording.whole.start / SECOND).astimezone() if bag else None
    return {
        "recording": recording,
        "participant": results.participant,
        "file": results.source.file,
        "began": began,
        "kind": f"{bag.rig} rig" if bag and bag.rig else recording.gaze.format,
        "rate": SECOND / recording.timeline.period if summary["samples"] > 1 else math.nan,
        "summary": summary,
        "lost": {cause: summary[f"{cause}_s"] for cause in CAUSES},
        "trials": list(zip(recording.trials, trials, strict=True)),
        "truth": truth_error(recording),
        "in_force": calibrations.in_force(recording),
        "moments": _moments(own, recording, looking) if own else [],
        "trace": plots.trace(recording),
        "lanes": _lanes(recording, looking),
        "gaze_map": plots.gaze_map(recording),
        "main_sequence": plots.main_sequence(recording),
        "looking": looking.times([recording.whole]).to_dicts(),
        "shifts": shifts.drop("span").rows()[:_MOST_TARGETS],
        "field": field,
        "field_plot": field and drawable and plots.distortion_field(field, _MAGNIFIED),
        "magnified": _MAGNIFIED,
        "calibrations": _calibrations(recording),
        **_from_the_nodes(recording),
    }


def _from_the_nodes(recording: Recording) -> dict[str, Any]:
    if not recording.bag or recording.person is not None:
        return {"recalibration": [], "problems": {}, "settings": {}}
    messages, problems = recording.bag.messages, dict[tuple[str, str], Problem]()
    for array in messages(topics.DIAGNOSTICS):
        time = recording.seconds(array.header.stamp)
        for status in array.status:
            if status.level != Level.OK and status.name.strip("/").startswith(
                recording.bag.namespace
            ):
                key, level = (status.name, status.message), Level(status.level).name.lower()
                problems.setdefault(key, Problem(level, time, time)).last = time
    with refusing_damage(f"the settings in {recording.gaze.path}"):
        settings = {
            s.node: (s.version, dict(json.loads(s.parameters))) for s in messages(topics.SETTINGS)
        }
    return {
        "recalibration": messages(topics.RECALIBRATION)[-1:],
        "problems": problems,
        "settings": dict(sorted(settings.items())),
    }


def _moments(bag: Bag, recording: Recording, looking: Looking) -> list[Moment]:
    """Take a frame of each target's longest look, or else frames at even steps."""
    whole, moments, delay = recording.whole, {}, recording.bag.delay if recording.bag else 0
    looks = sorted(looking.looks.rows(), key=lambda look: look[2] - look[1])
    wanted = list({name: ((start + end) // 2, name) for name, start, end, _ in looks}.values())
    if len(wanted) < _PICTURES:
        steps = range(1, 2 * _PICTURES, 2)
        wanted = [(whole.start + (whole.end - whole.start) * s // steps.stop, "") for s in steps]
    for stamp, target in sorted(wanted[:_PICTURES]):
        for frame in islice(eye_frames(bag, stamp + delay), _FRAMES_TRIED):
            if frame.gaze and frame.gaze.status != Status.BLINK and (pictures := frame.pictures()):
                caption = f"looking at {target}" if target else frame.gaze.status.name.lower()
                time = recording.seconds(max(frame.stamp, stamp))
                moments[frame.stamp] = Moment(time, caption, frame, pictures[0], _own_view(frame))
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
    whole, timeline = recording.whole, recording.timeline
    tracked, unsure = timeline.where(recording.valid), timeline.where(looking.cannot_tell)
    lost = np.column_stack(
        [np.append(whole.start, tracked.ends), np.append(tracked.starts, whole.end)]
    )
    by_target = looking.looks.partition_by("target", as_dict=True)
    lanes = [
        ("Trials", "span", edges(recording.trials)),
        ("Stimuli", "span", edges(recording.stimuli)),
        ("Cannot tell", "span", np.column_stack([unsure.starts, unsure.ends])),
        *(
            (name, "look", by_target[name,].select("start", "end").to_numpy())
            for name in looking.targets[:_MOST_TARGETS]
            if (name,) in by_target
        ),
    ]
    shown = [("Lost", "lost", lost), *(lane for lane in lanes if len(lane[2]))]
    return [(name, style, _bars(recording, stamps)) for name, style, stamps in shown]


def _bars(recording: Recording, stamps: Integers) -> str:
    """Return a path on a lane 100 wide, with at most one bar starting in each of its columns."""
    whole = recording.whole
    shares = (stamps[stamps[:, 1] > stamps[:, 0]] - whole.start) / (whole.end - whole.start)
    ends = {100 * int(start * _LANE_COLUMNS) / _LANE_COLUMNS: end for start, end in shares.tolist()}
    return "".join(f"M{x:.2f} 0H{100 * end:.2f}V1H{x:.2f}z" for x, end in ends.items())


def _calibrations(recording: Recording) -> list[tuple[int, str, float, int]]:
    """Return stamp, description, error in degrees and length of each run of like changes."""
    rows = []
    for name, messages in calibrations.calibration_topics(recording).items():
        for (state, reason, error), run in groupby(messages, partial(_change, name)):
            stamps = [message.header.stamp for message in run]
            degrees = math.nan if error is None else math.degrees(error)
            rows.append((stamps[0], f"{name}: {state} ({reason})", degrees, len(stamps)))
    for stamp, points, accuracy in calibrations.validations(recording):
        rows.append((stamp, f"validation at {points} points", accuracy, 1))
    for series in calibrations.runs(recording):
        if series.state != RunState.DONE:
            words = (
                f"{RunKind(series.kind).name.lower()} cancelled at {series.shown} of {series.total}"
            )
            rows.append((series.header.stamp, words, math.nan, 1))
    return sorted(rows, key=lambda row: row[0])


def _change(name: str, message: Calibration) -> tuple[str, str, float | None]:
    is_warp = topics.WARP.name.endswith(f"/{name}")
    present = correction(message) is not None if is_warp else bool(message.document)
    error = message.error if math.isfinite(message.error) else None
    return "set" if present else "none", message.reason, error
