"""Chong and colleagues' design procedure: from a scene and a sensor to a rig. Lengths in metres."""

from dataclasses import dataclass
from math import atan2, ceil, hypot

from gazegraph.errors import InputError
from gazegraph.rig.cameras import Camera, NarrowCamera, Rig
from gazegraph.rig.optics import ThinLens
from gazegraph.rig.rig_file import MAX_CAMERAS

STOCK_FOCAL_LENGTHS_MM = 6, 8, 12, 16, 25, 35, 50, 75, 100, 135
FACE_HEIGHT = 0.22
BLUR_PX = 2.0
_CORNEA_RADIUS = 0.0078
_EYE_WIDTH = 0.02
"""Neighbouring views overlap by this, so that an eye is always whole in one."""
_CAMERA_PITCH = 0.04
_METER_CONSTANT = 250
"""Of incident-light meters: lux = constant * f-number squared / (seconds * ISO)."""


@dataclass(frozen=True)
class Needs:
    """The sensor, the scene and what should be seen in it."""

    sensor_px: tuple[int, int]
    pixel_size: float
    distance: float
    partner_distance: float
    head_range: tuple[float, float, float]
    head_speed: float
    face_px: float
    f_number: float
    iso: float
    focal_length: float | None = None


@dataclass(frozen=True)
class Plan:
    """What a rig for some `Needs` achieves."""

    lens: ThinLens
    px_per_metre: float
    face_px: float
    field_of_view: tuple[float, float]
    depth_of_field: float
    focus_stroke: float
    exposure: float
    lux: float
    grid: tuple[int, int]
    rig: Rig


def reflected_size(size: float, distance: float) -> float:
    """Return the size of an object's image in the cornea, which is a convex mirror.

    >>> round(1000 * reflected_size(0.22, distance=0.55), 2)
    1.55
    """
    return size * _CORNEA_RADIUS / (2 * distance + _CORNEA_RADIUS)


def plan_rig(needs: Needs) -> Plan:
    """Choose the shortest stock lens that resolves the partner's face, and enough cameras."""
    face = reflected_size(FACE_HEIGHT, needs.partner_distance)
    focal_length = needs.focal_length or _stock_lens(needs, needs.face_px / face)
    near, far = (needs.distance + sign * needs.head_range[2] / 2 for sign in (-1, 1))
    if near < 2 * focal_length:
        raise InputError("the head would come too near for that lens; increase the distance")
    lens = ThinLens(focal_length, needs.f_number, needs.pixel_size)
    focal_length_px = (focal_length + lens.extension(needs.distance)) / needs.pixel_size
    scale = focal_length_px / needs.distance
    view = needs.sensor_px[0] / scale, needs.sensor_px[1] / scale
    if min(view) <= _EYE_WIDTH:
        raise InputError("an eye would not fit the view; choose a shorter lens or a larger sensor")
    beyond = [max(needs.head_range[axis] - view[axis], 0) for axis in (0, 1)]
    columns, rows = (1 + ceil(beyond[axis] / (view[axis] - _EYE_WIDTH)) for axis in (0, 1))
    if columns * rows > MAX_CAMERAS:
        raise InputError(
            f"that takes {columns * rows} cameras, and a rig holds {MAX_CAMERAS}; choose a larger "
            "sensor, a smaller face or a smaller range"
        )
    exposure = min(BLUR_PX / (needs.head_speed * scale), 1 / 30)
    working_f_number = needs.f_number * (1 + lens.extension(needs.distance) / focal_length)
    cameras = tuple(
        _aimed_camera(needs, lens, focal_length_px, index, (columns, rows), beyond)
        for index in range(columns * rows)
    )
    return Plan(
        lens,
        scale,
        face * scale,
        view,
        lens.depth_of_field(needs.distance, BLUR_PX),
        lens.extension(near) - lens.extension(far),
        exposure,
        _METER_CONSTANT * working_f_number**2 / (exposure * needs.iso),
        (columns, rows),
        Rig(needs.distance, Camera("wide_optical_frame", 640, 480, 600), cameras),
    )


def _stock_lens(needs: Needs, px_per_metre: float) -> float:
    magnification = px_per_metre * needs.pixel_size
    shortest_mm = 1000 * needs.distance * magnification / (1 + magnification)
    if shortest_mm > STOCK_FOCAL_LENGTHS_MM[-1]:
        raise InputError(f"that takes a {shortest_mm:.0f} mm lens; move the camera nearer")
    return min(mm for mm in STOCK_FOCAL_LENGTHS_MM if mm >= shortest_mm) / 1000


def _aimed_camera(
    needs: Needs,
    lens: ThinLens,
    focal_length_px: float,
    index: int,
    grid: tuple[int, int],
    beyond: list[float],
) -> NarrowCamera:
    """Stack the cameras under the wide one, and spread their views over `beyond` metres."""
    row, column = divmod(index, grid[0])
    across, down = column - (grid[0] - 1) / 2, row - (grid[1] - 1) / 2
    x = across * (beyond[0] / max(grid[0] - 1, 1) - _CAMERA_PITCH)
    y = down * (beyond[1] / max(grid[1] - 1, 1) - _CAMERA_PITCH)
    turn = atan2(hypot(x, y), needs.distance) / (hypot(x, y) or 1)
    name = f"narrow{index + 1}" if index else "narrow"
    return NarrowCamera(
        f"{name}_optical_frame",
        *needs.sensor_px,
        focal_length_px,
        position=(across * _CAMERA_PITCH, (row + 1) * _CAMERA_PITCH, 0.0),
        rotation=(-y * turn, x * turn, 0.0),
        name=name,
        focal_length=lens.focal_length,
        f_number=lens.f_number,
    )
