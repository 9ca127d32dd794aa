"""Calibration points clicked in a bag's eye pictures, written as a profile or as a table."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from gazegraph.errors import GazegraphError, InputError
from gazegraph.files.storage import Document, atomic_write, open_text, protect_inputs
from gazegraph.graph import topics
from gazegraph.graph.calibrated import CalibratedStage, check_replaceable, write_calibration
from gazegraph.graph.pipeline import Pipeline
from gazegraph.graph.stage import stage_type
from gazegraph.graph.topics import Topic
from gazegraph.messages.base import SECOND, Side
from gazegraph.messages.face import EyeCrop, EyeImage
from gazegraph.messages.services import Empty, PointRequest, Solution
from gazegraph.messages.study import MarkerKind
from gazegraph.recordings.bag_reader import Bag
from gazegraph.views import overlays
from gazegraph.views.monitor.access import address
from gazegraph.views.monitor.controls import clicked_point
from gazegraph.views.monitor.pictures import crop_geometry
from gazegraph.views.monitor.requests import Actions, Picture, Request
from gazegraph.views.monitor.server import Server

_RUN_UP = SECOND // 3
_REACTION = 6 * SECOND // 10
_LISTED_MARKERS = 100
_PROFILE_FORMAT = "gazegraph/profile"
Click = tuple[int, PointRequest]
"""A frame's number, and what was clicked in it."""


@contextmanager
def bag_page(bag: Bag, out: str | Path, port: int = 0) -> Iterator[str]:
    """Serve the page on which a bag's calibration points are clicked, and yield its address.

    `out` is a profile (``.yaml``) or a table (``.csv``). Raises `InputError` if the bag has no
    eye pictures, or if `out` exists and is not such a file of the same participant.
    """
    protect_inputs(Path(out), [bag.path, *bag.path.glob("*")])
    with closing(Server("bag.html", BagPoints(bag, Path(out)).actions, port)) as server:
        yield address(server.port)


class BagPoints:
    """The actions of the bag's page. Frames are found by time, so that no bag is read whole."""

    def __init__(self, bag: Bag, out: Path) -> None:
        if topics.EYE_IMAGE not in bag:
            raise InputError(f"{bag.path} has no eye/image; only the corneal rig records it")
        if out.suffix.lower() not in (".yaml", ".yml", ".csv"):
            raise InputError(f"{out} must end in .yaml for a profile, or .csv for a table")
        self._bag, self._out, self._lock = bag, out, threading.Lock()
        self._frames = bag.count(topics.EYE_IMAGE)
        self._period = max((bag.end - bag.start) // self._frames, 1)
        sessions = bag.messages(topics.SESSION)
        self._participant = next((s.participant for s in sessions if s.participant), "")
        # As in the exported tables, time starts at the first sample of gaze.
        first = next(bag.messages(topics.GAZE), None) or next(bag.messages(topics.EYE_IMAGE))
        self._zero = first.header.stamp
        self._is_table = out.suffix.lower() == ".csv"
        self._check_out()

    def actions(self) -> Actions:
        return {"bag": self._describe, "time": self._time, "eye": self._eye, "write": self._write}

    def _check_out(self) -> None:
        if not self._is_table:
            check_replaceable(self._out, _PROFILE_FORMAT, self._participant)
        elif self._out.exists():
            with open_text(self._out) as table:
                names = table.readline().strip().split(",")
                is_ours = names[-1] == "bag" and table.readline().strip().endswith(self._identity)
            if not is_ours:
                raise InputError(f"{self._out} exists and is not of this bag; choose another path")

    @property
    def _identity(self) -> str:
        """Unlike its path, this survives a move."""
        return f"from {self._bag.start} ns"

    def _describe(self, _: Request) -> Document:
        with self._lock:
            records = list(self._bag.records(topics.MARKERS))
        shown = [
            {"label": marker.label, "frame": (time + _REACTION - self._bag.start) // self._period}
            for source, time, data in records
            if (marker := source.decode(data)).kind == MarkerKind.STIMULUS_ON
        ]
        return {
            "name": str(self._bag.path),
            "start": str(self._bag.start),
            "out": self._out.name,
            "frames": self._frames,
            "markers": shown[:_LISTED_MARKERS],
        }

    def _read(self, frame: int) -> EyeImage | None:
        """Return the first eye image from that step on."""
        found = self._records(frame, 0, topics.EYE_IMAGE)
        return found[-1][1] if found else None

    def _records(self, frame: int, run_up: int, *read: Topic[Any]) -> list[tuple[Topic[Any], Any]]:
        """Return the messages of the time just before a step, up to its eye image."""
        time, messages = self._bag.start + frame * self._period, []
        with self._lock:
            found = self._bag.records(*read, start=time - run_up, stop=time + SECOND)
            for source, logged, data in found:
                messages.append((source.topic, source.decode(data)))
                if logged >= time and source.topic is topics.EYE_IMAGE:
                    break
        return messages

    def _crop(self, frame: int, side: int) -> tuple[EyeCrop, int] | None:
        """Return one eye's crop at a step, and its stamp."""
        image = self._read(frame)
        crops = [crop for crop in image.crops if crop.view.side == side] if image else []
        return (crops[0], image.header.stamp) if image and crops else None

    def _frame(self, request: Request) -> int:
        return int(request.number("frame", 0, self._frames))

    def _time(self, request: Request) -> Document:
        image = self._read(self._frame(request))
        return {"seconds": image and (image.header.stamp - self._zero) / SECOND}

    def _eye(self, request: Request) -> Picture | None:
        found = self._crop(self._frame(request), int(request.number("side", 0, 1)))
        return Picture(overlays.eye_picture(found[0]), crop_geometry(*found)) if found else None

    def _write(self, request: Request) -> Document:
        clicks = [(self._frame(point), clicked_point(point)) for point in request.parts("points")]
        self._check_out()
        return self._write_table(clicks) if self._is_table else self._write_profile(clicks)

    def _write_profile(self, clicks: list[Click]) -> Document:
        """The live graph's own stages and services do the work, so the profile is the same."""
        tracker, estimator = (
            kind(kind.parameters_type())
            for kind in map(stage_type, ("limbus_tracker", "gaze_estimator"))
        )
        pipeline = Pipeline([tracker, estimator])
        with pipeline:
            for frame, point in clicks:
                for record in self._records(frame, _RUN_UP, topics.EYE_IMAGE, topics.PEOPLE):
                    pipeline.send(*record)
                added = estimator.endpoints["add_point"].call(point)
                if not added.success:
                    raise GazegraphError(f"the point at {point.id}: {added.message}")
            solution = estimator.endpoints["solve"].call(Empty())
        if not solution.success:
            raise GazegraphError(solution.message)
        assert isinstance(estimator, CalibratedStage)
        write_calibration(self._out, estimator.calibration() or {}, self._participant)
        return {"message": f"wrote {self._out}: {solution.message}", "points": _verdicts(solution)}

    def _write_table(self, clicks: list[Click]) -> Document:
        from gazegraph.files.tables import write_table

        rows = [self._row(frame, point) for frame, point in clicks]
        write_table(self._out, {name: [row[name] for row in rows] for name in rows[0]})
        return {"message": f"wrote {self._out}, for 'gazegraph corneal calibrate'"}

    def _row(self, frame: int, point: PointRequest) -> dict[str, Any]:
        """Store the crop beside the table, and return its row in the crop's own pixels."""
        crop, stamp = self._crop(frame, point.side) or (None, None)
        if crop is None or stamp != point.end:
            raise InputError(f"the bag has no such eye at {point.id}; remove that point")
        eye, info = Side(point.side).name.lower(), crop.view.camera_info
        file = Path(f"{self._out.stem}_eyes") / f"{point.end}_{eye}.jpg"
        with atomic_write(self._out.parent / file, private=True) as partial:
            partial.write_bytes(crop.image.data.tobytes())
        (fx, _, cx), (_, fy, cy), _ = info.image_matrix().tolist()
        full = np.array([point.reflection_u, point.reflection_v])
        u, v = info.from_full_image(full).tolist()
        return {
            "file": file.as_posix(),
            "eye": eye,
            "fx": fx,
            "fy": fy,
            "cx": cx,
            "cy": cy,
            "depth_mm": 1000 * crop.view.depth,
            "reflection_u": u,
            "reflection_v": v,
            "bag": self._identity,
        }


def _verdicts(solution: Solution) -> dict[str, str]:
    """Say of each point how far off it is, or why it was not used."""
    verdicts = {}
    for name, error in zip(solution.ids, solution.errors.tolist(), strict=True):
        size = f"{math.degrees(error):.1f}°" if math.isfinite(error) else ""
        if name not in solution.rejected:
            verdicts[name] = size or "used"
        else:
            verdicts[name] = f"left out, {size} off" if size else "not used"
    return verdicts
