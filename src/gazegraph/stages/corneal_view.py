"""The node that shows what the person sees."""

from dataclasses import dataclass, replace
from math import cos, inf, isfinite, radians, sin

from gazegraph.arrays import angle_between
from gazegraph.corneal.unwarp import FIELD_OF_VIEW, Reflection, mark_gaze, panorama, perspective
from gazegraph.corneal.unwarp_faces import SeenFace, find_faces
from gazegraph.faces.finder import load_finder
from gazegraph.graph import parameters, topics
from gazegraph.graph.pairing import Pairing
from gazegraph.graph.parameters import parameter
from gazegraph.graph.stage import Stage
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.cornea import CorneaFaces, CorneaView
from gazegraph.messages.face import EyeImage
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.images import from_array
from gazegraph.messages.study import Session

_JITTER = 0.9  # a frame that comes a little early still counts
_MOST_PATIENCE = 4


@dataclass(frozen=True)
class Parameters(parameters.Parameters):
    """The parameters of `CornealView`."""

    projection: str = parameter(
        "perspective",
        "A perspective about the gaze, or a panorama of 180 by 90 degrees that holds still.",
        choices=("perspective", "panorama"),
    )
    size: int = parameter(256, "The view's height in pixels.", minimum=32, maximum=2048)
    field_of_view: float = parameter(
        round(FIELD_OF_VIEW, 2), "The perspective's width.", minimum=0.2, maximum=2.6
    )
    camera_pitch_deg: float = parameter(
        0.0, "The wide camera's upward tilt, to keep the view level.", minimum=-80, maximum=80
    )
    suppress_iris: bool = parameter(True, "Subtract the iris from the reflection.")
    rate: float = parameter(10.0, "Views a second, at most.", minimum=0.1, maximum=240)
    search_rate: float = parameter(
        2.0,
        "Searches for faces a second; down to a quarter of that while none moves and nobody "
        "watches the view.",
        minimum=0.1,
        maximum=240,
    )
    face_model: str = parameter("", "A YuNet file; empty for the best at hand.")


class CornealView(Stage[Parameters]):
    """Unwarps the corneal reflection into the person's own view, and finds the faces in it."""

    parameters_type = Parameters

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self._finder = load_finder(parameters.face_model)
        self.health.values["detector"] = self._finder.name
        pitch = radians(parameters.camera_pitch_deg)
        self._down = 0.0, cos(pitch), -sin(pitch)
        self._view = self.advertise(topics.CORNEA_VIEW)
        self._faces = self.advertise(topics.CORNEA_FACES)
        pairing = Pairing(self._on_frame)
        watched, due = self._is_watched, self._is_due
        self.subscribe(topics.EYE_IMAGE, pairing.first, required=True, when=watched, wants=due)
        self.subscribe(topics.GAZE, pairing.second, required=True, when=watched, wants=due)
        self.subscribe(topics.SESSION, self._on_session)
        self._seen: list[SeenFace] = []
        self._shown = self._searched = -inf
        self._patience = 1

    def _is_watched(self) -> bool:
        return self._view.is_watched() or self._faces.is_watched()

    def _is_due(self, stamp: int) -> bool:
        return _is_due(stamp, self._shown, self.parameters.rate)

    def _on_session(self, _: Session) -> None:
        self._seen, self._searched, self._patience = [], -inf, 1

    def _on_frame(self, image: EyeImage, gaze: Gaze) -> None:
        given, stamp, watched = self.parameters, gaze.header.stamp, self._view.is_watched()
        if not (self._is_watched() and self._is_due(stamp)):
            return
        self._shown = stamp
        valid = (eye for eye in gaze.eyes if not gaze.status and isfinite(eye.reflection_u))
        pairs = [(c, eye) for eye in valid for c in image.crops if c.view.side == eye.side]
        if not pairs:
            self._faces.publish(CorneaFaces(gaze.header, gaze.status or Status.LOST))
            return
        search_rate = given.search_rate / (1 if watched else self._patience)
        view, search = self._layout(gaze), _is_due(stamp, self._searched, search_rate)
        if watched or search:
            # One eye's direction differs from the gaze's by a parallax of some degrees.
            crop, eye = pairs[0][0], replace(pairs[0][1], direction=gaze.direction)
            reflection = Reflection(crop, eye, given.suppress_iris)
            if search:
                self._note(find_faces(reflection, gaze.direction, self._finder, self._down))
                self._searched = stamp
            if watched:
                picture = reflection.unwarp(view)
                mark_gaze(picture, view, gaze.direction)
                self._view.publish(from_array(gaze.header, picture))
        faces = [face.shown_in(view, gaze.direction) for face in self._seen]
        self._faces.publish(CorneaFaces(gaze.header, Status.VALID, faces, view))

    def _note(self, seen: list[SeenFace]) -> None:
        """Search more and more seldom while the same faces stay where they are."""
        is_same = len(seen) == len(self._seen) and all(
            any(angle_between(new.direction, old.direction) < old.radius / 2 for old in self._seen)
            for new in seen
        )
        self._seen, self._patience = seen, min(2 * self._patience, _MOST_PATIENCE) if is_same else 1

    def _layout(self, gaze: Gaze) -> CorneaView:
        given = self.parameters
        if given.projection == "panorama":
            return panorama(given.size, self._down)
        return perspective(gaze.direction, given.size, given.field_of_view, self._down)


def _is_due(stamp: int, last: float, rate: float) -> bool:
    return not -SECOND / 1000 <= stamp - last < _JITTER * SECOND / rate
