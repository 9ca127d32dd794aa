"""What the live page can do to the graph: calibrate, choose the subject, and record."""

import dataclasses
import math
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from gazegraph.arrays import angle_between, unit
from gazegraph.attention.scene import check_target
from gazegraph.errors import GazegraphError, InputError
from gazegraph.files.storage import Document
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.graph.stage import Outlet
from gazegraph.messages import services
from gazegraph.messages.attention import Shape, Target, Targets
from gazegraph.messages.base import SECOND, Header, Point, Side, Status
from gazegraph.messages.services import Empty, FileRequest, PointRequest, Service, Solution, Switch
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.paths import runtime_directory
from gazegraph.views.monitor.latest import Latest
from gazegraph.views.monitor.pictures import read_view
from gazegraph.views.monitor.requests import Actions, Request, rounded
from gazegraph.views.monitor.snapshot import known_places

CALIBRATED_NODES = {
    "corneal": "gaze_estimator",
    "screen": "tobii_driver",
    "infrared": "gaze_mapper",
}
_FEWEST_SAMPLES = 3


@dataclasses.dataclass
class Controls:
    """`call` is given a service's name, type and request, and returns the response."""

    rig: str
    latest: Latest
    markers: Outlet[Marker]
    targets: Outlet[Targets]
    now: Callable[[], int]
    call: Callable[[str, Service[Any, Any], Any], Any]

    def actions(self) -> Actions:
        return {
            "marker": self._marker,
            "clear_points": self._clear_points,
            "add_point": self._add_point,
            "solve": self._solve,
            "validate": self._validate,
            "reset": lambda _: self._say(self._own("reset"), services.TRIGGER, Empty()),
            "save": lambda r: self._say(self._own("save"), services.FILE, _file(r)),
            "load": lambda r: self._say(self._own("load"), services.FILE, _file(r)),
            "freeze": lambda r: self._say(
                "recalibrator/freeze", services.SET_BOOL, Switch(r.flag("on"))
            ),
            "select_subject": self._select_subject,
            "mark_region": self._mark_region,
            "remove_target": self._remove_target,
            "start_session": self._start_session,
            "start_recording": self._start_recording,
            "stop_recording": lambda _: self._say("recorder/stop", services.TRIGGER, Empty()),
        }

    def _own(self, service: str) -> str:
        if self.rig not in CALIBRATED_NODES:
            raise InputError("a bag being played cannot be calibrated; use 'gazegraph monitor BAG'")
        return f"{CALIBRATED_NODES[self.rig]}/{service}"

    def _ask(self, name: str, service: Service[Any, Any], request: object) -> Any:
        response = self.call(name, service, request)
        if not response.success:
            raise GazegraphError(response.message)
        return response

    def _say(self, name: str, service: Service[Any, Any], request: object) -> Document:
        return {"message": self._ask(name, service, request).message}

    def _marker(self, request: Request) -> None:
        if (kind := MarkerKind.__members__.get(request.text("kind"))) is None:
            raise InputError(f"kind must be one of {', '.join(MarkerKind.__members__)}")
        marker = Marker(Header(self.now()), kind, request.text("label"))
        if "x" in request:
            marker.screen_x, marker.screen_y = _screen_point(request)
        elif "place" in request:
            frame, marker.position = self._place(request)
            marker.header = Header(marker.header.stamp, frame)
        self.markers.publish(marker)

    def _place(self, request: Request) -> tuple[str, Point]:
        target = known_places(self.latest).get(request.text("place"))
        announced = self.latest.last(topics.ALL_TARGETS)
        if not (target and announced):
            raise InputError("that target's place in the gaze's frame is not known")
        return announced.header.frame_id, target.pose.position

    def _clear_points(self, _: Request) -> None:
        """The calibration in force is put back, so that a cancelled attempt loses nothing."""
        with TemporaryDirectory(dir=runtime_directory()) as folder:
            file = FileRequest(str(Path(folder) / "calibration.yaml"))
            saved = self.call(self._own("save"), services.FILE, file).success
            self._ask(self._own("reset"), services.TRIGGER, Empty())
            if saved:
                self._ask(self._own("load"), services.FILE, file)

    def _look(self, request: Request) -> tuple[int, int]:
        end = self.now()
        return end - int(request.number("seconds", 0.05, 5) * SECOND), end

    def _add_point(self, request: Request) -> Document:
        if "stamp" in request:
            point = clicked_point(request)
        else:
            point = PointRequest(request.text("id"), *self._look(request))
            if "place" in request:
                point.target = self._place(request)[1]
            else:
                point.screen_x, point.screen_y = _screen_point(request)
        return self._say(self._own("add_point"), services.ADD_POINT, point)

    def _solve(self, _: Request) -> Document:
        solution = self._ask(self._own("solve"), services.SOLVE, Empty())
        if self.latest.last(topics.RECALIBRATION):
            # The warp corrected the errors of the calibration that has just been replaced.
            self._ask("recalibrator/reset", services.TRIGGER, Empty())
        return describe(solution)

    def _validate(self, request: Request) -> Document:
        """Measure the gaze that consumers got during a look at a point of the screen."""
        (start, end), message = self._look(request), self.latest.last(topics.SCREEN)
        if not message:
            raise InputError("the rig has no screen; give it a screen file")
        during = [gaze for gaze in self.latest.trace() if start <= gaze.header.stamp <= end]
        valid = [gaze for gaze in during if gaze.status == Status.VALID]
        if len(valid) < _FEWEST_SAMPLES:
            raise InputError("no gaze was measured during that look")
        screen = ScreenGeometry.from_message(message)
        eye = np.median([gaze.origin for gaze in valid], axis=0)
        directions = np.array([gaze.direction for gaze in valid])
        centre = unit(np.median(directions, axis=0))
        error = angle_between(centre, screen.rays(np.array(_screen_point(request)), eye))
        scatter = np.sqrt(np.mean(angle_between(directions, centre) ** 2))
        return {"error": rounded(math.degrees(error)), "scatter": rounded(math.degrees(scatter))}

    def _select_subject(self, request: Request) -> Document:
        face = services.SubjectRequest(*_screen_point(request))
        return self._say("eye_cropper/select_subject", services.SELECT_SUBJECT, face)

    def _mark_region(self, request: Request) -> None:
        pixels = [[request.part(end).number(axis) for axis in "xy"] for end in ("centre", "edge")]
        centre, edge = read_view(request.part("geometry")).directions(np.array(pixels))
        target = Target(
            request.text("name").strip(),
            Shape.DIRECTION,
            direction=tuple(centre.tolist()),
            angular_radius=float(angle_between(centre, edge)),
        )
        check_target(target)
        self.targets.publish(Targets(Header(self.now()), [target]))

    def _remove_target(self, request: Request) -> None:
        self.targets.publish(Targets(Header(self.now()), remove=[request.text("name")]))

    def _start_session(self, request: Request) -> Document:
        session = services.SessionRequest(request.text("participant"), request.flag("consent"))
        return self._say("recorder/start_session", services.START_SESSION, session)

    def _start_recording(self, request: Request) -> Document:
        if request.flag("consent"):
            self._ask("recorder/consent", services.SET_BOOL, Switch(True))
        return self._say("recorder/start", services.TRIGGER, Empty())


def clicked_point(request: Request) -> PointRequest:
    """Return the look in the one frame on which the target's reflection was clicked."""
    stamp, side = request.stamp("stamp"), Side(int(request.number("side", 0, 1)))
    u, v = request.number("u"), request.number("v")
    return PointRequest(request.text("id"), stamp, stamp, reflection_u=u, reflection_v=v, side=side)


def describe(solution: Solution) -> Document:
    """Return a calibration's errors in degrees."""
    errors = (rounded(math.degrees(error)) for error in solution.errors)
    return {
        "message": solution.message,
        "error": rounded(math.degrees(solution.error)),
        "errors": dict(zip(solution.ids, errors, strict=False)),
        "rejected": solution.rejected,
    }


def _screen_point(request: Request) -> tuple[float, float]:
    return request.number("x", 0, 1), request.number("y", 0, 1)


def _file(request: Request) -> FileRequest:
    if not (path := request.text("path").strip()):
        raise InputError("name a file first")
    return FileRequest(path)
