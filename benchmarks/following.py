"""Following faces through real videos

Four real clips: a woman, three children, two girls, and an infant in a dim room. One face in each
is model-labelled, with the most people that show. The peer is MediaPipe's face mesh with Intel's
head and gaze networks on every frame, run by the same runtime on one thread; it is handed the
labelled face, and seeks nobody else. Times are CPU times. Both sides decode the video in the same
way, which no tracker can save, so the ratio is also given for what each spends beyond that.
"Against stills" is the median angle between the tracker's direction and that from reading the same
frame afresh with every view, which shows what it costs to skip frames that have not changed.

The webcam is one adult's 180 looks at a grid of targets, each held for half a second with simulated
noise. The screen is fitted to nine looks, and the error is that at the others, in pixels of 640.
"""

from collections import Counter, defaultdict, deque
from itertools import count
from math import degrees
from pathlib import Path

import cv2
import numpy as np
from harness import Figure, cpu_seconds, people, read_rows

from gazegraph.analysis.tracking.settings import TrackSettings
from gazegraph.analysis.tracking.track import track_file
from gazegraph.arrays import angle_between
from gazegraph.faces import cues
from gazegraph.faces.network import Network
from gazegraph.faces.reader import FaceReader
from gazegraph.faces.stills import StillReader
from gazegraph.faces.tracker import FaceTracker
from gazegraph.files.pictures import read_picture
from gazegraph.files.video import Video
from gazegraph.geometry.patches import patch
from gazegraph.geometry.projection import pinhole
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.people import Method

ONE_FACE = "woman.mp4", "infant.mp4"
STILL_EVERY = 10
LEAST_FRAMES = 10
HEAD_SIZE, HEAD_IN_SPACINGS = 60, 3
HELD_FRAMES, NOISE, GRID_STEP_PX = 15, 2, np.array([640, 480]) / 7


def covers(person, u: float, v: float) -> bool:
    box = person.box
    return 0 <= u - box.x_offset <= box.width and 0 <= v - box.y_offset <= box.height


def every_frame(path: Path, head_model: Path, start: int, shape) -> None:
    """The peer."""
    reader = FaceReader("network")
    head = Network(head_model, ("angle_y_fc", "angle_p_fc", "angle_r_fc"))
    for frame in Video(path).frames():
        fitted = reader.mesh.follow(frame.pixels, shape)
        shape = fitted if frame.number >= start else shape
        face, size = shape.pose, (HEAD_SIZE, HEAD_SIZE)
        small, _ = patch(
            frame.pixels, face.centre, size, HEAD_IN_SPACINGS * face.spacing / HEAD_SIZE
        )
        head(small.transpose(2, 0, 1))
        reader.network.read(frame.pixels, face, cues.VIEWS[0])


def speed(path: Path, head_model: Path) -> list[Figure]:
    reader = FaceReader()
    start, shape = next(
        (frame.number, shape)
        for frame in Video(path).frames()
        for found in reader.finder.find(frame.pixels)
        if (shape := reader.shape(frame.pixels, found)) and shape.is_clear
    )
    runs = (
        lambda: track_file(path, TrackSettings()).to_frame(),
        lambda: every_frame(path, head_model, start, shape),
        lambda: deque(Video(path).frames(), 0),
    )
    ours, peer, decoding = np.min([[cpu_seconds(run, 1) for run in runs] for _ in range(3)], axis=0)
    each = 1000 / len(Video(path))
    return [
        Figure(f"{path.stem} | track, a frame", ours * each, "ms"),
        Figure(f"{path.stem} | peer, a frame", peer * each, "ms"),
        Figure(f"{path.stem} | speed against the peer", peer / ours, "times", at_least=2),
        Figure(f"{path.stem} | beyond decoding", (peer - decoding) / (ours - decoding), "times"),
    ]


def following(path: Path, clip: dict[str, str]) -> list[Figure]:
    tracker, stills, u, v = FaceTracker(), StillReader(), float(clip["u"]), float(clip["v"])
    seen, apart, video = [], [], Video(path)
    for frame in video.frames():
        info = pinhole(Header(round(frame.time * SECOND)), frame.pixels.shape[1::-1])
        now = tracker.update(frame.pixels, info).people
        seen += now
        if frame.number % STILL_EVERY == STILL_EVERY - 1:
            pair = [
                person.direction
                for person in now + stills.people(frame.pixels, info).people
                if covers(person, u, v) and person.method is Method.NETWORK
            ]
            apart += [degrees(angle_between(*np.array(pair)))] if len(pair) == 2 else []
    joined = tracker.joined_ids()
    ids = [joined.get(person.id, person.id) for person in seen]
    (who, _), *_ = Counter(
        n for n, p in zip(ids, seen, strict=True) if covers(p, u, v)
    ).most_common()
    own = [person for number, person in zip(ids, seen, strict=True) if number == who]
    valid, row = sum(person.status is Status.VALID for person in own), path.stem
    lasting = sum(frames >= LEAST_FRAMES for frames in Counter(ids).values())
    return [
        Figure(f"{row} | under one id", 100 * len(own) / len(video), "%", float(clip["followed"])),
        Figure(f"{row} | with gaze", 100 * valid / len(video), "%", float(clip["with_gaze"])),
        Figure(f"{row} | ids", lasting, at_most=int(clip["most_ids"])),
        Figure(f"{row} | against stills", np.median(apart), "deg"),
    ]


def on_the_grid(folder: Path) -> list[Figure]:
    rows, stills, found = read_rows(folder / "labels.csv"), StillReader(), defaultdict(list)
    trackers = {
        "as video": FaceTracker(),
        "as video, with a profile or live": FaceTracker(thorough=True),
    }
    pictures = [read_picture(folder / row["file"]) for row in rows]
    noises = np.random.default_rng(0).normal(0, NOISE, (HELD_FRAMES, *pictures[0].shape))
    noises, stamps = noises.round().astype(np.int16), count(0, SECOND // 30)
    for picture in pictures:
        for noise in noises:
            pixels = cv2.add(picture, noise, dtype=cv2.CV_8U)
            info = pinhole(Header(next(stamps)), pixels.shape[1::-1])
            last = {name: tracker.update(pixels, info) for name, tracker in trackers.items()}
        for name, seen in {"as stills": stills.people(pixels, info), **last}.items():
            found[name].append(seen.the_subject().direction)
    places = np.array([(row["column"], row["row"]) for row in rows], float)
    nine, figures = np.isin(places, (0, 2, 5)).all(axis=1), []
    fitted = nine & [row["turn"] == "1" for row in rows]
    for name, directions in found.items():
        terms = np.divide(directions, np.array(directions)[:, 2:])
        misses = terms @ np.linalg.lstsq(terms[fitted], places[fitted], rcond=None)[0] - places
        error = np.linalg.norm(misses * GRID_STEP_PX, axis=1)[~nine].mean()
        figures.append(Figure(f"webcam, {name}", error, "px"))
    return figures


def measure(data: Path) -> list[Figure]:
    folder, figures = people() / "people" / "videos", []
    for clip in read_rows(folder / "labels.csv"):
        figures += following(folder / clip["file"], clip)
    figures += on_the_grid(folder.parent / "grid")
    head_model = data.parent / "models" / "head-pose-estimation-adas-0001.xml"
    return figures + [figure for name in ONE_FACE for figure in speed(folder / name, head_model)]
