"""Everyone's gaze through a video, or in one picture."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from gazegraph.analysis.tracking.results import Tracked
from gazegraph.analysis.tracking.rows import DAMAGED, Describer, empty_row
from gazegraph.analysis.tracking.settings import TrackSettings
from gazegraph.arrays import Pixels
from gazegraph.corneal.glimpses import Glimpser
from gazegraph.faces.stills import StillReader
from gazegraph.faces.tracker import FaceTracker
from gazegraph.files.video import Frame, Video
from gazegraph.messages.people import NOBODY


def track_video(path: Path, settings: TrackSettings, show_progress: bool = False) -> Tracked:
    video, tracker = Video(path), FaceTracker(settings.age, settings.method)
    estimator, glimpser = settings.estimator(), Glimpser(in_video=True)
    describer, tracked = Describer(settings.scene()), Tracked(path, estimator.room)
    profile, subject = settings.subjects_profile(), NOBODY
    hidden = None if show_progress else True
    for frame in tqdm(
        _read_ahead(video), path.name, len(video), False, unit="frame", disable=hidden
    ):
        if frame.pixels is None:
            tracked.add([empty_row(frame.number, frame.time, DAMAGED)])
            continue
        people = tracker.update(frame.pixels, settings.camera(frame.pixels, frame.time))
        if profile and people.subject != subject:
            estimator.forget(subject)
            subject = people.subject
            estimator.adopt(subject, profile)
        answers = map(estimator.estimate, glimpser.glimpses(frame.pixels, people))
        seen = list(zip(people.people, answers, strict=True))
        tracked.add(describer.rows(frame.number, frame.time, seen))
    tracked.conclude(
        tracker.subject if profile else tracker.main_person(),
        tracker.joined_ids(),
        describer.looks(),
    )
    return tracked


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
