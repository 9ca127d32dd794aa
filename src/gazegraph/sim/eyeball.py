"""One eye between its lids, close up. Rays are traced on a coarse grid; pixels are looked up."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from gazegraph.arrays import Floats, Pixels
from gazegraph.sim.anatomy import Anatomy, Eye
from gazegraph.sim.face import fixed_point
from gazegraph.sim.room import Room
from gazegraph.sim.space import Viewpoint

GAMMA = 2.2
_STEP = 8
_SIZE = 768
_PER_METRE = 18_000
_PAINTED_PUPIL = 0.002
_LIMBUS_BLEND = 0.0005
_GLINT_RADIUS = 0.00011
_NEAREST = 0.03
_LASH = (22, 26, 34)


def _ramp(values: Floats, start: float, end: float) -> Floats:
    """Rise smoothly from 0 at `start` to 1 at `end`."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def _paint(anatomy: Anatomy, infrared: bool) -> Pixels:
    """Return sclera, iris and pupil from the front, blended in linear light."""
    generator = np.random.default_rng(0)
    y, x = ((np.mgrid[:_SIZE, :_SIZE] - _SIZE // 2) / _PER_METRE).astype(np.float32)
    radius, angle = cv2.cartToPolar(x, y)
    oval = np.hypot(x / anatomy.limbus_width, y / anatomy.limbus_height)
    fibres = generator.normal(size=(8, 240)).astype(np.float32)
    grain = cv2.remap(
        fibres, angle * (120 / np.pi), radius * 700, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP
    )
    iris = 1 + 0.16 * grain * (1 - _ramp(oval, 0.75, 0.97))
    iris *= 0.03 + 0.97 * _ramp(radius, _PAINTED_PUPIL - 7e-5, _PAINTED_PUPIL + 7e-5)
    veins = np.zeros((_SIZE, _SIZE), np.uint8)
    for bearing in generator.uniform(0, 2 * np.pi, 30):
        reach = np.linspace(0.017, generator.uniform(0.007, 0.011), 14) * _PER_METRE
        path = reach * np.exp(1j * (bearing + generator.normal(0, 0.02, 14).cumsum()))
        points, shift = fixed_point(np.column_stack([path.real, path.imag])[None] + _SIZE // 2)
        cv2.polylines(veins, points, False, (255,), 1, cv2.LINE_AA, shift)
    sclera = 1 - 0.55 * _ramp(radius, 0.007, 0.017)
    blend = _LIMBUS_BLEND / anatomy.limbus_width
    white = _ramp(oval, 1 - blend / 2, 1 + blend / 2)
    colours = (
        [(120, 175, 0.0)]
        if infrared
        else zip(anatomy.iris_colour, (196, 204, 212), (0.3, 0.3, 0.08), strict=True)
    )
    planes = [
        (1 - white) * iris * dark**GAMMA
        + white * sclera * (1 - veins * np.float32(blood / 255)) * bright**GAMMA
        for dark, bright, blood in colours
    ]
    return np.asarray(cv2.convertScaleAbs(cv2.merge(planes) ** (1 / GAMMA)), np.uint8)


def _spread(values: Floats, grid: tuple[int, ...]) -> NDArray[np.float32]:
    """Interpolate values on the grid, (channels, n), to every pixel."""
    coarse = np.ascontiguousarray(values.T, np.float32).reshape(*grid, -1)
    return np.asarray(cv2.resize(coarse, None, fx=_STEP, fy=_STEP), np.float32)


def _look_up(texture: Pixels, where: NDArray[np.float32]) -> Pixels:
    found = cv2.remap(texture, where, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return np.asarray(found, np.uint8)


class EyePainter:
    """Paints in colour with the `room` mirrored, or in grey under infrared `lights`."""

    def __init__(
        self, anatomy: Anatomy, room: Room | None = None, lights: Sequence[Floats] = ()
    ) -> None:
        self._texture = _paint(anatomy, infrared=room is None)
        self._room, self._infrared_lights = room, lights

    @property
    def lights(self) -> Sequence[Floats]:
        return [lamp.position for lamp in self._room.lamps] if self._room else self._infrared_lights

    def paint(self, image: Pixels, camera: Viewpoint, eye: Eye, blur: float) -> None:
        """Draw the eye on the skin in `image`; `blur` is a Gaussian's sigma in pixels."""
        depth = camera.depth(eye.frame.origin)
        if depth < _NEAREST:
            return
        lids, scale = camera.project(eye.lids), camera.matrix[0, 0] / depth
        margin = 0.002 * scale + 2 * blur
        x0, y0 = np.maximum(lids.min((0, 1)) - margin, 0).astype(int)
        x1, y1 = np.minimum(lids.max((0, 1)) + margin, camera.size).astype(int)
        if x0 >= x1 or y0 >= y1:
            return
        patch, lids = image[y0:y1, x0:x1], lids - (x0, y0)
        camera = camera.window(x0, y0, x1 - x0, y1 - y0)
        opening = np.zeros(patch.shape[:2], np.uint8)
        outline, shift = fixed_point(np.concatenate([lids[0], lids[1, ::-1]])[None])
        cv2.fillPoly(opening, outline, (255,), cv2.LINE_8, shift)
        x, y, width, height = cv2.boundingRect(opening)
        if width:
            part = np.s_[y : y + height, x : x + width]
            ball = self._ball(camera.window(x, y, width, height), eye, scale)
            cv2.copyTo(ball[:height, :width], opening[part], patch[part])
        _draw_lids(patch, lids, scale)
        _defocus(patch, blur)

    def _ball(self, camera: Viewpoint, eye: Eye, scale: float) -> Pixels:
        anatomy = eye.anatomy
        rows, columns = (-(-length // _STEP) for length in camera.size[::-1])
        pixels = np.indices((rows, columns), float)[::-1].reshape(2, -1) * _STEP + (_STEP - 1) / 2
        rays = eye.frame.axes.T @ camera.rays(pixels)
        origin = eye.frame.from_parent(camera.frame.origin)[:, None]
        slope = rays[:2] / rays[2]
        flat = origin[:2] + slope * (anatomy.limbus_z() - origin[2])
        cosine_squared = flat[0] ** 2 / ((flat**2).sum(0) + 1e-12)
        outer = origin[:2] + slope * (anatomy.limbus_z(cosine_squared) - origin[2])
        oval = np.hypot(outer[0] / anatomy.limbus_width, outer[1] / anatomy.limbus_height)
        surface, iris = eye.enter(origin, rays)
        # One look-up serves both: exact at the limbus, and refracted round the pupil.
        inner = iris[:2] * (_PAINTED_PUPIL / eye.pupil_radius)
        where = inner + (outer - inner) * _ramp(oval, 0.55, 0.9)
        ball = _look_up(self._texture, _spread(where * _PER_METRE + _SIZE // 2, (rows, columns)))
        shine = (1 - _ramp(oval, 0.94, 1.06)).reshape(rows, columns)
        x, y, width, height = cv2.boundingRect((shine > 0).astype(np.uint8))
        if self._room and width:
            cells = np.arange(rows * columns).reshape(rows, -1)[y : y + height, x : x + width]
            part = ball[y * _STEP : (y + height) * _STEP, x * _STEP : (x + width) * _STEP]
            flat_cells = cells.ravel()
            mirrored = _mirror(self._room, eye, surface[:, flat_cells], rays[:, flat_cells])
            scene = _look_up(self._room.picture, _spread(mirrored, cells.shape))
            weight = _spread(np.tile(shine.ravel()[flat_cells], (3, 1)), cells.shape)
            # Light adds linearly; with a gamma near 2, that is the root of the squares' sum.
            total = cv2.magnitude(part.astype(np.float32), scene * weight)
            cv2.convertScaleAbs(total, part)
        for glint in self.glints(camera, eye):
            _draw_glint(ball, glint, _GLINT_RADIUS * scale)
        return ball

    def glints(self, camera: Viewpoint, eye: Eye) -> Floats:
        """Return each light's pixel, (n, 2); NaN beyond the limbus or under a lid."""
        found, lids = (
            camera.project(eye.mirrored(self.lights, camera.frame.origin)),
            camera.project(eye.lids),
        )
        upper, lower = (np.interp(found[:, 0], *lid.T) for lid in lids)
        found[~((upper < found[:, 1]) & (found[:, 1] < lower))] = np.nan
        return found


def _mirror(room: Room, eye: Eye, surface: Floats, rays: Floats) -> Floats:
    """Return the pixels of the room's picture that points of the cornea show."""
    normals = surface / np.sqrt((surface**2).sum(0))
    reflected = rays - 2 * (rays * normals).sum(0) * normals
    return room.locate(eye.frame.to_parent(surface.T).T, eye.frame.axes @ reflected)


def _draw_glint(image: Pixels, centre: Floats, sigma: float) -> None:
    if np.isnan(centre).any():
        return
    x0, y0 = np.maximum(centre - 4 * sigma, 0).astype(int)
    patch = image[y0 : y0 + round(8 * sigma) + 2, x0 : x0 + round(8 * sigma) + 2]
    y, x = np.indices(patch.shape[:2])
    spot = 3 * np.exp(-((x + x0 - centre[0]) ** 2 + (y + y0 - centre[1]) ** 2) / (2 * sigma**2))
    spot = spot[..., None] if patch.ndim == 3 else spot
    patch[:] = 255 * np.minimum((patch / 255) ** GAMMA + spot, 1) ** (1 / GAMMA)


def _draw_lids(image: Pixels, lids: Floats, scale: float) -> None:
    """Draw the lids' margins and the upper lashes, all outside the opening."""
    rim = 0.00025 * scale
    thickness = max(round(2 * rim), 1)
    for lid, offset, colour in ((lids[1], rim, (112, 122, 176)), (lids[0], -rim, _LASH)):
        line, shift = fixed_point(lid[None] + (0, offset))
        cv2.polylines(image, line, False, colour, thickness, cv2.LINE_8, shift)
    roots = lids[0, 2:-2]
    lean = np.column_stack([np.linspace(-4, 4, len(roots)), np.full(len(roots), -6)])
    lashes, shift = fixed_point(np.stack([roots, roots + rim * lean], 1))
    cv2.polylines(image, lashes, False, _LASH, 1, cv2.LINE_8, shift)


def _defocus(image: Pixels, sigma: float) -> None:
    if sigma < 1.5:
        cv2.GaussianBlur(image, (2 * round(2 * sigma) + 1,) * 2, sigma, image)
    else:  # a box costs the same at any size, and is nearer to a lens's disc
        cv2.blur(image, (round(sigma * 3**0.5 - 0.5) * 2 + 1,) * 2, image)
