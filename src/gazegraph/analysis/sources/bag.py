"""A bag as the recording of its subject, and one for everyone else in view."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gazegraph.analysis.recording import Rays, Recording
from gazegraph.analysis.sources import bag_targets
from gazegraph.analysis.sources.bag_record import BASIC, BagRecord, Samples, known_status, pop_stack
from gazegraph.analysis.sources.clock import mend_clock
from gazegraph.analysis.sources.people import person_in_view
from gazegraph.analysis.spans import edges, spans
from gazegraph.arrays import Integers
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.graph.plugins import all_topics
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages.base import Side
from gazegraph.messages.people import NOBODY
from gazegraph.messages.study import MarkerKind
from gazegraph.recordings.bag_reader import Bag, NoDataError
from gazegraph.recordings.columns import Columns
from gazegraph.recordings.formats.bag import DIRECTION, ORIGIN, gaze_from_columns
from gazegraph.recordings.gaze_samples import GazeOptions

MAX_SAMPLES = 10_000_000
"""Over two hours at 1200 Hz. A million take up to 0.7 GB of memory."""
_OF_A_PERSON = *BASIC, *ORIGIN, "error95", "person"
_OF_EYES = "side", "pupil_diameter", "screen_x", "screen_y"
_REFLECTION = "reflection_u", "reflection_v"
_FURTHER = *_REFLECTION, *(f"eyes.{index}.{name}" for index in (0, 1) for name in _OF_EYES)
_WHOLE = (
    *(topic for topic in all_topics().values() if topic.delivery is Delivery.LATCHED),
    *(topics.MARKERS, topics.LOOKS, topics.PEOPLE_LOOKS, topics.ANCHORS),
)


def read_bag(
    bag: Bag,
    options: GazeOptions | None = None,
    more: Sequence[Topic[Any]] = (),
    prefer_raw: bool = False,
) -> list[Recording]:
    """Read in one pass, with the messages of `more` topics. The subject comes first."""
    options = options or GazeOptions()
    source = _gaze_topic(
        bag,
        options.topic or (topics.GAZE_RAW.name if prefer_raw and topics.GAZE_RAW in bag else None),
    )
    wanted: dict[Topic[Any], Sequence[str]] = {
        topics.GAZE_RAW: BASIC,
        topics.TRUTH: BASIC,
        topics.ATTENTION: bag_targets.FIELDS,
        topics.PEOPLE_ATTENTION: bag_targets.FIELDS,
        topics.PEOPLE_GAZE: _OF_A_PERSON,
    }
    wanted[source] = *_OF_A_PERSON, *_FURTHER
    columns, messages = bag.read(wanted, (*_WHOLE, *more))
    own = columns[source]
    extra = {"stamp_ns": own["header.stamp"]}
    clock = mend_clock(bag, source, columns, messages)
    gaze = gaze_from_columns(bag, own, messages, options)
    samples = Samples.take(columns.pop(source))
    raw, truth = (
        Samples.take(columns[topic]) if topic in bag and topic in columns else None
        for topic in (topics.GAZE_RAW, topics.TRUTH)
    )
    extra |= {name: own[name] for name in _REFLECTION} | _eye_columns(own)
    pupils = {side.name.lower(): extra[f"{side.name.lower()}_pupil_mm"] for side in Side}
    gaze = replace(gaze, pupils={eye: p for eye, p in pupils.items() if np.isfinite(p).any()})
    reader, logged, data = next(bag.records(source))
    first, screens = reader.decode(data).header, messages[topics.SCREEN]
    subject = Recording(gaze, samples.stamps, samples.status, samples.points, extra=extra)
    subject.rays = Rays(pop_stack(own, ORIGIN), samples.directions, own["error95"], first.frame_id)
    subject.screen = ScreenGeometry.from_message(screens[-1]) if screens else None
    if subject.on_screen and not subject.missing_geometry:
        subject.screen = gaze.screen
    elif options.screen:
        subject.screen = options.screen
        subject.points = options.screen.hits(samples.directions, subject.rays.origins)
    subject.bag = BagRecord(bag.namespace, logged - first.stamp, clock, raw, truth, messages)
    subject.zero, subject.participant = subject.whole.start, gaze.participant
    _take_markers(subject, subject.bag)
    bag_targets.take_attention(subject, columns[topics.ATTENTION], messages[topics.ALL_TARGETS])
    everyone = own["person"], columns[topics.PEOPLE_GAZE], columns[topics.PEOPLE_ATTENTION]
    return [subject, *_others(subject, subject.bag, *everyone)]


def _gaze_topic(bag: Bag, name: str | None) -> Topic[Any]:
    choices = [all_topics()[name]] if name else [topics.GAZE, topics.GAZE_RAW]
    source = next((topic for topic in choices if topic in bag), None)
    if source is None:
        raise NoDataError(
            f"{bag.path} holds no {name or 'gaze'}; if it holds images, reprocess it first"
        )
    if bag.count(source) > MAX_SAMPLES:
        raise InputError(
            f"{bag.path} holds more than the limit of {MAX_SAMPLES} gaze samples; "
            "give its files one by one"
        )
    return source


def _eye_columns(fields: Columns) -> Columns:
    columns: Columns = {}
    for side in Side:
        here = [fields[f"eyes.{index}.side"] == side for index in (0, 1)]
        pupil, x, y = (
            np.select(here, [fields[f"eyes.{index}.{name}"] for index in (0, 1)], np.nan)
            for name in _OF_EYES[1:]
        )
        eye = side.name.lower()
        columns |= {f"{eye}_pupil_mm": 1000 * pupil, f"{eye}_screen_x": x, f"{eye}_screen_y": y}
    return columns


def _take_markers(recording: Recording, record: BagRecord) -> None:
    """A trial in which just one stimulus comes on is of that stimulus."""
    recording.markers = markers = record.messages(topics.MARKERS)
    whole = recording.whole
    recording.trials = spans(markers, MarkerKind.TRIAL_START, MarkerKind.TRIAL_END, whole)
    recording.stimuli = spans(markers, MarkerKind.STIMULUS_ON, MarkerKind.STIMULUS_OFF, whole)
    within = np.searchsorted(edges(recording.stimuli)[:, 0], edges(recording.trials)).tolist()
    for trial, (first, stop) in zip(recording.trials, within, strict=True):
        labels = {stimulus.label for stimulus in recording.stimuli[first:stop]}
        trial.stimulus = labels.pop() if len(labels) == 1 else ""


def _others(
    subject: Recording, record: BagRecord, subjects: Integers, gaze: Columns, attention: Columns
) -> Iterator[Recording]:
    """Yield each person, without the frames in which they were the subject."""
    stamps, people = subject.stamps, gaze["person"]
    frames = subject.timeline.rows(gaze["header.stamp"]).clip(max=len(stamps) - 1)
    other = (people != subjects[frames]) & (stamps[frames] == gaze["header.stamp"])
    for person in np.unique(people[other & (people != NOBODY)]).tolist():
        rows = other & (people == person)
        own = {path: values[rows] for path, values in gaze.items()}
        rays = Rays(pop_stack(own, ORIGIN), pop_stack(own, DIRECTION), own["error95"])
        status, path = known_status(own["status"]), subject.gaze.path
        found = person_in_view(path, stamps, frames[rows], status, rays, subject.screen)
        found.person, found.participant, found.zero = str(person), subject.participant, subject.zero
        found.bag = replace(record, raw=None, truth=None)
        _take_markers(found, record)
        theirs = {path: values[attention["person"] == person] for path, values in attention.items()}
        bag_targets.take_attention(found, theirs, record.messages(topics.ALL_TARGETS))
        yield found
