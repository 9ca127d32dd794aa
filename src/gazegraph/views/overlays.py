"""Drawing results on the pictures that they came from. Each ``draw_`` function draws in place."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from gazegraph.arrays import Floats, Pixels
from gazegraph.messages.base import Status
from gazegraph.messages.camera import CameraInfo, RegionOfInterest
from gazegraph.messages.face import EyeCrop, Face
from gazegraph.messages.features import EyeFeatures
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.images import decompress
from gazegraph.messages.limbus import Ellipse, Limbus

Colour = tuple[int, int, int]
Position = Sequence[float] | Floats

# Blue, green, red, from a palette that colour-blind people can tell apart.
GREEN: Colour = (115, 220, 0)
ORANGE: Colour = (0, 159, 230)
BLUE: Colour = (233, 180, 86)
GREY: Colour = (170, 170, 170)
WHITE: Colour = (255, 255, 255)
_SHIFT = 4
_LINE_PX = 20
_RAY_IN_FACES = 1.5
_LARGEST_PX = 2**15


def canvas(pixels: Pixels) -> Pixels:
    """Return a colour copy to draw on."""
    grey = pixels.ndim == 2
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if grey else pixels.copy())


def draw_ellipse(picture: Pixels, ellipse: Ellipse, colour: Colour = GREEN) -> None:
    """Draw an ellipse to a fraction of a pixel; one with NaN is left out."""
    centre, axes = _fixed((ellipse.cx, ellipse.cy)), _fixed((ellipse.r_major, ellipse.r_minor))
    if centre and axes and min(axes) >= 0 and math.isfinite(ellipse.angle):
        angle, width = math.degrees(ellipse.angle), _line_width(picture)
        cv2.ellipse(picture, centre, axes, angle, 0, 360, colour, width, cv2.LINE_AA, _SHIFT)


def draw_point(picture: Pixels, point: Position, colour: Colour = ORANGE) -> None:
    """Mark a point with four ticks, which leave the point itself visible."""
    width = _line_width(picture)
    for step in np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]) * width:
        inner, outer = _fixed(point + 3 * step), _fixed(point + 9 * step)
        if inner and outer:
            cv2.line(picture, inner, outer, colour, width, cv2.LINE_AA, _SHIFT)


def draw_box(picture: Pixels, box: RegionOfInterest, colour: Colour = GREEN) -> None:
    if box.width and box.height:
        rectangle = box.x_offset, box.y_offset, box.width, box.height
        cv2.rectangle(picture, rectangle, colour, _line_width(picture))


def draw_label(picture: Pixels, text: str, line: int = 0, colour: Colour = WHITE) -> None:
    """Write a line of text on a dark band, counted from the top left."""
    font, scale, height = cv2.FONT_HERSHEY_SIMPLEX, 0.5, _LINE_PX
    # OpenCV's fonts have ASCII only, and would show one question mark for each byte.
    text = text[:200].encode("ascii", "replace").decode()
    (width, _), _ = cv2.getTextSize(text, font, scale, 1)
    picture[line * height : (line + 1) * height, : width + 10] //= 3
    cv2.putText(picture, text, (5, line * height + 15), font, scale, colour, 1, cv2.LINE_AA)


def draw_person(picture: Pixels, box: RegionOfInterest, caption: str, colour: Colour) -> None:
    """Frame a face, and write above it."""
    draw_box(picture, box, colour)
    corner = picture[max(box.y_offset - _LINE_PX, 0) :, box.x_offset :]
    if corner.size:
        draw_label(corner, caption, colour=colour)


def draw_rays(
    picture: Pixels, eyes: Floats, face_px: float, right: float, up: float, error95: float
) -> None:
    """Draw gaze from the (2, 2) `eyes`, and round its end a ring as wide as its error.

    Angles are radians from the line to the camera, so a look into the lens has no length.
    """
    length, width = _RAY_IN_FACES * face_px, _line_width(picture)
    ray = length * np.array([math.sin(right) * math.cos(up), -math.sin(up)])
    for eye in eyes:
        if (start := _fixed(eye)) and (end := _fixed(eye + ray)):
            cv2.line(picture, start, end, ORANGE, width, cv2.LINE_AA, _SHIFT)
    radius = round(length * math.sin(min(error95, math.pi / 2)) * 2**_SHIFT)
    if centre := _fixed(eyes.mean(0) + ray):
        cv2.circle(picture, centre, radius, ORANGE, 1, cv2.LINE_AA, _SHIFT)


def draw_faces(picture: Pixels, face: Face) -> None:
    """Frame the subject and, in grey, the other faces of a wide image."""
    for box in face.others:
        draw_box(picture, box, GREY)
    draw_box(picture, face.box)


def draw_features(picture: Pixels, features: EyeFeatures, info: CameraInfo | None = None) -> None:
    """Draw pupil and glints. `info` describes the picture if it is cropped or binned."""
    pupil = features.pupil
    x, y = _in_picture(np.array([pupil.cx, pupil.cy]), info)
    scale = 1 / max(info.binning_x, 1) if info else 1
    draw_ellipse(picture, Ellipse(x, y, pupil.r_major * scale, pupil.r_minor * scale, pupil.angle))
    for glint in zip(features.glints[::2], features.glints[1::2], strict=False):
        draw_point(picture, _in_picture(np.array(glint), info), BLUE)


def eye_picture(
    crop: EyeCrop,
    limbus: Limbus | None = None,
    gaze: Gaze | None = None,
    features: EyeFeatures | None = None,
) -> Pixels:
    """Return a crop with its frame's limbus, reflected point of gaze, pupil and glints."""
    picture, view = canvas(decompress(crop.image)), crop.view
    for found in limbus.eyes if limbus else []:
        if found.view.side == view.side and found.status == Status.VALID:
            draw_ellipse(picture, found.ellipse)
    for eye in gaze.eyes if gaze else []:
        if eye.side == view.side:
            reflection = np.array([eye.reflection_u, eye.reflection_v])
            draw_point(picture, _in_picture(reflection, view.camera_info))
    if features:
        draw_features(picture, features, view.camera_info)
    return picture


def _in_picture(full: Floats, info: CameraInfo | None) -> Floats:
    return info.from_full_image(full) if info else full


def _fixed(values: Position) -> tuple[int, int] | None:
    """Return OpenCV's fixed-point form, or None for what cannot be drawn."""
    x, y = values
    drawable = abs(x) < _LARGEST_PX and abs(y) < _LARGEST_PX
    return (round(x * 2**_SHIFT), round(y * 2**_SHIFT)) if drawable else None


def _line_width(picture: Pixels) -> int:
    return max(1, round(math.sqrt(picture.shape[1]) / 11))
