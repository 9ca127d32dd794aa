"""Everyone's gaze through a video, or in one picture."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from gazegraph.analysis.tracking.results import Tracked
from gazegraph.analysis.tracking.rows import DAMAGED, Describer, empty_row
from gazegraph.analysis.tracking.settings import TrackSettings
from gazegraph.arrays import Pixels
from gazegraph.corneal.glimpses import Glimpse, Glimpser
from gazegraph.faces.stills import StillReader
from gazegraph.faces.tracker import FaceTracker
from gazegraph.files.video import Frame, Video
from gazegraph.messages.people import NOBODY, People

_FRAMES_AT_ONCE = 50
"""Decoding empties the processor's caches, so the arithmetic is quicker on many frames in a row."""


class _Sighting(NamedTuple):
    """A frame without its pixels. A damaged one has no `people`."""

    number: int
    time: float
    people: People | None = None
    glimpses: Sequence[Glimpse] = ()


def track_video(path: Path, settings: TrackSettings, alone: bool = False) -> Tracked:
    """A file that is tracked `alone` is decoded on a second core, and shows its progress."""
    video, estimator = Video(path), settings.estimator()
    profile, subject = settings.subjects_profile(), NOBODY
    tracker = FaceTracker(settings.age, settings.method, thorough=profile is not None)
    describer, tracked = Describer(settings.scene()), Tracked(path, estimator.room)
    frames = _read_ahead(video) if alone else video.frames()
    shown = tqdm(
        frames, path.name, len(video), False, unit="frame", disable=None if alone else True
    )
    sightings = _sightings(shown, tracker, settings)
    while batch := list(islice(sightings, _FRAMES_AT_ONCE)):
        for number, time, people, glimpses in batch:
            if people is None:
                tracked.add([empty_row(number, time, DAMAGED)])
                continue
            if profile and people.subject != subject:
                estimator.forget(subject)
                subject = people.subject
                estimator.adopt(subject, profile)
            seen = list(zip(people.people, map(estimator.estimate, glimpses), strict=True))
            tracked.add(describer.rows(number, time, seen))
    subject = tracker.subject if profile else tracker.main_person()
    tracked.conclude(subject, tracker.joined_ids(), describer.looks())
    return tracked


def _sightings(
    frames: Iterable[Frame], tracker: FaceTracker, settings: TrackSettings
) -> Iterator[_Sighting]:
    glimpser = Glimpser(in_video=True)
    for frame in frames:
        if frame.pixels is None:
            yield _Sighting(frame.number, frame.time)
        else:
            people = tracker.update(frame.pixels, settings.camera(frame.pixels, frame.time))
            yield _Sighting(
                frame.number, frame.time, people, glimpser.glimpses(frame.pixels, people)
            )


def track_picture(pixels: Pixels, source: Path, settings: TrackSettings) -> Tracked:
    people = StillReader(settings.age, settings.method).people(pixels, settings.camera(pixels, 0))
    estimator = settings.estimator()
    tracked = Tracked(source, estimator.room)
    estimator.adopt(people.subject, settings.subjects_profile())
    answers = map(estimator.estimate, Glimpser(in_video=False).glimpses(pixels, people))
    seen = list(zip(people.people, answers, strict=True))
    tracked.add(Describer(settings.scene()).rows(0, 0.0, seen))
    tracked.conclude(people.subject, {}, [])
    return tracked


def _read_ahead(video: Video) -> Iterator[Frame]:
    """Decode the next frame on another core while this one is tracked."""
    frames = video.frames()
    with ThreadPoolExecutor(1) as decoder:
        coming = decoder.submit(next, frames, None)
        while frame := coming.result():
            coming = decoder.submit(next, frames, None)
            yield frame
