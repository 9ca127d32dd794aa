"""The live page's pictures, drawn only when it asks for them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.sightline import Sightline
from gazegraph.files.storage import Document
from gazegraph.graph import topics
from gazegraph.graph.pairing import Stamped
from gazegraph.messages.base import Side, Status
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.messages.cornea import CorneaView, Projection
from gazegraph.messages.face import EyeCrop
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.images import to_pixels
from gazegraph.messages.people import Person
from gazegraph.views import overlays
from gazegraph.views.monitor.latest import Latest, by_person
from gazegraph.views.monitor.requests import Picture, Request

S = TypeVar("S", bound=Stamped)
R = TypeVar("R", bound=Stamped)
_LOWEST_PX = 240


def room(latest: Latest, request: Request) -> Picture | None:
    """It is drawn at about the `height` at which it is shown, so that the ids can be read."""
    if not (images := latest.recent(topics.WIDE_COLOR)):
        return None
    image, everyone = _newest_pair(images, recent := latest.recent(topics.PEOPLE))
    # A tracker that skips frames, or is far behind, still says who is where.
    everyone = everyone or next(iter(recent), None)
    scale = min(max(request.number("height", 0), _LOWEST_PX) / image.height, 1)
    shrunk = cv2.resize(to_pixels(image), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    picture = overlays.canvas(np.asarray(shrunk))
    gazes = by_person(latest.recent(topics.PEOPLE_GAZE))
    for person in everyone.people if everyone else []:
        colour = overlays.GREEN if everyone and person.id == everyone.subject else overlays.BLUE
        _draw_person(picture, scale, person, gazes.get(person.id), colour)
    if not everyone and (face := latest.last(topics.FACE)):  # as in a bag of the first release
        overlays.draw_box(picture, _scaled(face.box, scale))
    return Picture(picture)


def _draw_person(
    picture: Pixels, scale: float, person: Person, gaze: Gaze | None, colour: overlays.Colour
) -> None:
    box = _scaled(person.box, scale)
    overlays.draw_person(picture, box, str(person.id), colour)
    if gaze and gaze.status == Status.VALID and person.eyes:
        eyes = scale * np.array([(eye.u, eye.v) for eye in person.eyes])
        right, down = Sightline(np.array(gaze.origin)).angles(np.array(gaze.direction)).tolist()
        overlays.draw_rays(picture, eyes, box.width, right, -down, gaze.error95)


def _scaled(box: RegionOfInterest, scale: float) -> RegionOfInterest:
    sizes = box.x_offset, box.y_offset, box.height, box.width
    left, top, height, width = (round(scale * size) for size in sizes)
    return RegionOfInterest(left, top, height, width)


def infrared(latest: Latest, _: Request) -> Picture | None:
    frames = [frame for frame in latest.recent(topics.EYE_IMAGE) if frame.crops]
    results = latest.recent(topics.EYE_FEATURES)
    if not (frames and results):
        return None
    frame, features = _newest_pair(frames, results)
    return Picture(overlays.eye_picture(frame.crops[0], features=features))


def eye(latest: Latest, request: Request, side: Side) -> Picture | None:
    """A `plain` picture is for clicking on: the tracker's own mark would sway the click."""
    frames = [
        f for f in latest.recent(topics.EYE_IMAGE) if any(c.view.side == side for c in f.crops)
    ]
    if not frames:
        return None
    frame, gaze = _newest_pair(frames, latest.recent(topics.GAZE))
    crop = next(crop for crop in frame.crops if crop.view.side == side)
    _, limbus = _newest_pair([frame], latest.recent(topics.EYE_LIMBUS))
    picture = overlays.eye_picture(crop, limbus, None if request.flag("plain") else gaze)
    return Picture(picture, crop_geometry(crop, frame.header.stamp))


def own_view(latest: Latest, _: Request) -> Picture | None:
    images = latest.recent(topics.CORNEA_VIEW)
    if not images:
        return None
    image, found = _newest_pair(images, latest.recent(topics.CORNEA_FACES))
    picture = overlays.canvas(to_pixels(image))
    if not found:
        return Picture(picture)
    for face in found.faces:
        overlays.draw_box(picture, face.box, overlays.GREEN if face.looked_at else overlays.GREY)
    view = found.view
    geometry = {
        "panorama": view.projection == Projection.PANORAMA,
        "forward": dict(zip("xyz", view.forward, strict=True)),
        "down": dict(zip("xyz", view.down, strict=True)),
        "field": view.field_of_view,
        "width": view.width,
        "height": view.height,
    }
    return Picture(picture, geometry)


PICTURES: dict[str, Callable[[Latest, Request], Picture | None]] = {
    "room": room,
    "right_eye": partial(eye, side=Side.RIGHT),
    "left_eye": partial(eye, side=Side.LEFT),
    "own_view": own_view,
    "infrared": infrared,
}


def available(latest: Latest) -> list[str]:
    """Return the names of the pictures that the graph gives at the moment."""
    sides = {crop.view.side for frame in latest.recent(topics.EYE_IMAGE) for crop in frame.crops}
    is_infrared = bool(latest.last(topics.EYE_FEATURES))
    has_limbus = bool(latest.last(topics.EYE_LIMBUS))
    given = {
        "room": latest.last(topics.WIDE_COLOR),
        "right_eye": has_limbus and Side.RIGHT in sides,
        "left_eye": has_limbus and Side.LEFT in sides,
        "own_view": latest.last(topics.CORNEA_VIEW),
        "infrared": is_infrared and sides,
    }
    return [name for name in PICTURES if given[name]]


def read_view(geometry: Request) -> CorneaView:
    """Take back the geometry that `own_view` gave with a picture."""
    forward, down = (
        (axis.number("x"), axis.number("y"), axis.number("z"))
        for axis in (geometry.part("forward"), geometry.part("down"))
    )
    width, height = (int(geometry.number(name, 1, 2**16)) for name in ("width", "height"))
    projection = Projection(geometry.flag("panorama"))
    return CorneaView(projection, forward, down, geometry.number("field", 0.01, 7), width, height)


def crop_geometry(crop: EyeCrop, stamp: int) -> Document:
    """Return what turns a pixel of the crop into one of the full narrow image."""
    origin, binning = crop.view.camera_info.placement()
    return {
        "stamp": str(stamp),
        "side": int(crop.view.side),
        "origin": origin.tolist(),
        "scale": binning.tolist(),
    }


def _newest_pair(images: list[S], results: Iterable[R]) -> tuple[S, R | None]:
    """A result is drawn only on the very image that it came from."""
    by_stamp = {result.header.stamp: result for result in results}
    image = next((image for image in images if image.header.stamp in by_stamp), images[0])
    return image, by_stamp.get(image.header.stamp)
