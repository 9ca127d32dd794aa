"""What the live page can do to the graph: calibrate, choose the subject, and record."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gazegraph.arrays import angle_between
from gazegraph.attention.scene import check_target
from gazegraph.errors import InputError
from gazegraph.files.storage import Document
from gazegraph.graph import topics
from gazegraph.graph.recorder_control import RecorderControl
from gazegraph.graph.service_calls import ask
from gazegraph.graph.target_run import Link, prepare_to_add
from gazegraph.messages import services
from gazegraph.messages.attention import Shape, Target, Targets
from gazegraph.messages.base import Header, Side
from gazegraph.messages.services import Empty, FileRequest, PointRequest, Service, Switch
from gazegraph.views.monitor.latest import Latest
from gazegraph.views.monitor.pictures import read_view
from gazegraph.views.monitor.requests import Actions, Request


class Controls:
    """Each action goes to whichever node offers its service."""

    def __init__(self, latest: Latest, link: Callable[[], Link]) -> None:
        self._latest, self._link = latest, link

    def actions(self) -> Actions:
        own = partial(self._say, beside="add_point")
        return {
            "add_click": self._add_click,
            "reset": lambda _: own("reset", services.TRIGGER, Empty()),
            "save": lambda request: own("save", services.FILE, _file(request)),
            "load": lambda request: own("load", services.FILE, _file(request)),
            "reset_room": lambda _: self._say("reset_room", services.TRIGGER, Empty()),
            "save_room": lambda request: self._say("save_room", services.FILE, _file(request)),
            "load_room": lambda request: self._say("load_room", services.FILE, _file(request)),
            "freeze": lambda r: self._say("freeze", services.SET_BOOL, Switch(r.flag("on"))),
            "select_subject": self._select_subject,
            "mark_region": self._mark_region,
            "remove_target": lambda request: self._change_targets(remove=[request.text("name")]),
            "start_session": self._start_session,
            "consent": self._consent,
            "start_recording": lambda _: {"message": f"recording into {self._recorder().record()}"},
            "stop_recording": lambda _: {"message": f"stopped: {self._recorder().stop()}"},
        }

    def _say(
        self, name: str, service: Service[Any, Any], request: object, beside: str = ""
    ) -> Document:
        """`beside` is another service of the node, for a `name` that several nodes have."""
        node = self._latest.roster.node_with(beside or name)
        return {"message": ask(self._link().call, f"{node}/{name}", service, request).message}

    def _recorder(self) -> RecorderControl:
        return RecorderControl(self._link().call, self._latest.roster.node_with("start_session"))

    def _add_click(self, request: Request) -> Document:
        point = clicked_point(request)
        prepare_to_add(self._link())
        self._say("add_point", services.ADD_POINT, point)
        return self._say("solve", services.SOLVE, Empty())

    def _select_subject(self, request: Request) -> Document:
        face = services.SubjectRequest(*request.screen_point())
        return self._say("select_subject", services.SELECT_SUBJECT, face)

    def _mark_region(self, request: Request) -> None:
        pixels = [[request.part(end).number(axis) for axis in "xy"] for end in ("centre", "edge")]
        centre, edge = read_view(request.part("geometry")).directions(np.array(pixels))
        region = Target(
            request.text("name").strip(),
            Shape.DIRECTION,
            direction=tuple(centre.tolist()),
            angular_radius=float(angle_between(centre, edge)),
            for_session=True,
        )
        check_target(region)
        self._change_targets(targets=[region])

    def _change_targets(self, **changes: Any) -> None:
        link = self._link()
        link.send(topics.TARGETS, Targets(Header(link.now()), **changes))

    def _start_session(self, request: Request) -> Document:
        name, consent = request.text("participant"), request.flag("consent")
        return {
            "message": f"recording into {self._recorder().start_session(name, consent=consent)}"
        }

    def _consent(self, request: Request) -> None:
        """A tab that is behind must not confirm one person's consent for the next."""
        session = self._latest.last(topics.SESSION)
        if not session or session.id != request.text("session"):
            raise InputError("another session has begun meanwhile")
        self._recorder().set_consent(given=request.flag("given"))


def clicked_point(request: Request) -> PointRequest:
    """Return the look in the one frame on which the target's reflection was clicked."""
    stamp, side = request.stamp("stamp"), Side(int(request.number("side", 0, 1)))
    u, v = request.number("u"), request.number("v")
    return PointRequest(request.text("id"), stamp, stamp, reflection_u=u, reflection_v=v, side=side)


def _file(request: Request) -> FileRequest:
    if not (path := request.text("path").strip()):
        raise InputError("name a file first")
    return FileRequest(path)
