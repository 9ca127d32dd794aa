"""Eyes with known outlines: real lids and skin, reshaped round a real or a painted eyeball.

The numbers here are the ranges from which looks are drawn. Lengths are in iris radii.
"""

from dataclasses import dataclass

import cv2
import numpy as np

SCALE, WIDTH, HEIGHT = 14, 112, 92
"""Pixels to an iris radius, and in a canvas."""
MIDDLE = np.array([WIDTH - 1, HEIGHT - 1]) / 2
X = ((np.arange(WIDTH) - MIDDLE[0]) / SCALE).astype(np.float32)
Y = ((np.arange(HEIGHT) - MIDDLE[1]) / SCALE).astype(np.float32)[:, None]
IRIS_COLOURS = np.array(
    [
        (0.10, 0.10, 0.12),
        (0.11, 0.14, 0.22),
        (0.16, 0.26, 0.42),
        (0.28, 0.42, 0.48),
        (0.42, 0.52, 0.47),
        (0.62, 0.54, 0.44),
        (0.72, 0.68, 0.62),
    ]
)
"""BGR against the sclera: black, brown, amber, hazel, green, blue and grey."""


@dataclass(frozen=True)
class Eye:
    """A canvas. `lids` is (2, `WIDTH`), and `shape` turns the unit circle into the limbus."""

    pixels: np.ndarray
    lids: np.ndarray
    centre: np.ndarray
    shape: np.ndarray
    pupil: np.ndarray | None = None
    """Its centre, and its share of the iris's radius; None where that is not known."""


def ramp(values: np.ndarray, width: float) -> np.ndarray:
    """Rise from 0 to 1 over `width` about zero."""
    return np.clip(values * np.float32(1 / width) + np.float32(0.5), 0, 1)


def mix(below: np.ndarray, above: np.ndarray, share: np.ndarray) -> np.ndarray:
    return below + (np.asarray(above, np.float32) - below) * share[..., None]


def to_pixels(points: np.ndarray) -> np.ndarray:
    """Return points as OpenCV draws them with ``shift=4``."""
    return np.rint((points * SCALE + MIDDLE) * 16).astype(np.int32)


def _corners(lids: np.ndarray) -> np.ndarray:
    return np.flatnonzero(lids[1] > lids[0])[[0, -1]]


class Painter:
    def __init__(self, photographs: list[Eye], clutter: list[np.ndarray], seed: int) -> None:
        self._photographs, self._clutter = photographs, clutter
        self._random = np.random.default_rng(seed)
        self._between = self._random.uniform

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _one_of(self, things):
        return things[self._random.integers(len(things))]

    def _cloud(self, cells: int) -> np.ndarray:
        coarse = self._random.standard_normal((cells, cells), np.float32)
        return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)

    def eye(self) -> Eye:
        """Return an eye that is wide open, narrowed or shut."""
        source = self._one_of(self._photographs)
        is_real, is_infrared = self._chance(0.3), self._chance(0.12)
        lids = self._moved_lids(source.lids, may_widen=not is_real)
        skin = self._skin(source, lids)
        if is_real:
            ball, is_infrared = source, False
        else:
            white = min(float(skin[::8, ::8, 1].mean()) * self._between(0.5, 1.5) + 22, 270)
            ball = self._eyeball(lids, X[_corners(source.lids)], white, is_infrared)
        opening = ramp(np.minimum(Y - lids[0], lids[1] - Y) - 0.03, self._between(0.07, 0.2))
        opening *= np.minimum((lids[1] - lids[0]) * SCALE, 1)
        shadow = np.exp(-np.abs(Y - lids[0]) / self._between(0.1, 0.6))
        shade = 1 - self._between(0, 0.35 if is_real else 0.7) * shadow
        pixels = mix(skin, ball.pixels * shade[..., None], opening)
        pixels = self._weathered(self._with_lashes(pixels, lids))
        if is_infrared:
            pixels = pixels[..., [2, 2, 2]]
        return Eye(pixels, lids, ball.centre, ball.shape, ball.pupil)

    def no_eye(self) -> np.ndarray:
        """Return hair, ears, noses, mouths or clothes, at times with discs and bands on them."""
        pixels = self._one_of(self._clutter).copy()
        if self._chance(0.2):
            pixels[:] = pixels[0, 0]
        if self._chance(0.06):
            grain = self._cloud(self._random.integers(8, 90))[..., None]
            pixels = cv2.convertScaleAbs(pixels + self._between(5, 70) * grain)
        most_things = 40 if self._chance(0.4) else 4
        for _ in range(self._random.integers(1, most_things) * self._chance(0.5)):
            colour = (self._between(0, 230) * self._between(0.55, 1.2, 3)).tolist()
            start, end = self._random.integers(-10, WIDTH, (2, 2)).tolist()
            if self._chance(0.55):
                cv2.line(pixels, start, end, colour, int(self._between(1, 6) ** 2), cv2.LINE_AA)
            else:
                axes = start, self._between(8, 44, 2).tolist(), self._between(0, 180)
                cv2.ellipse(pixels, axes, colour, cv2.FILLED, cv2.LINE_AA)
        return self._weathered(pixels.astype(np.float32))

    def _moved_lids(self, lids: np.ndarray, may_widen: bool) -> np.ndarray:
        corners = _corners(lids)
        chord = np.interp(X, X[corners], lids[0, corners])
        most = 1.55 if may_widen else 1.0
        upper, lower = self._between(0.45, most), self._between(0.1, most + 0.3 * may_widen)
        if self._chance(0.3):
            upper = lower = 1.0
        moved = chord + (lids - chord) * [[upper], [lower]]
        if self._chance(0.16):
            moved[0] += (moved[1] - moved[0]) * min(self._between(0.3, 1.6), 1)
        return moved.astype(np.float32)

    def _skin(self, source: Eye, lids: np.ndarray) -> np.ndarray:
        """Stretch the skin so that its lids come to lie on `lids`."""
        margin = 0.06 * (source.lids[1] > source.lids[0]).astype(np.float32)
        above, below = np.maximum(lids[0] - Y, 0), np.maximum(Y - lids[1], 0)
        upper = lids[0] - above + (source.lids[0] - margin - lids[0]) * np.exp(-above / 1.8)
        lower = lids[1] + below + (source.lids[1] + margin - lids[1]) * np.exp(-below / 1.8)
        rows = np.where(lids.mean(axis=0) > Y, upper, lower) * SCALE + np.float32(MIDDLE[1])
        columns = np.tile(np.arange(WIDTH, dtype=np.float32), (HEIGHT, 1))
        skin = cv2.remap(source.pixels, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        if self._chance(0.2):  # smooth, as a baby's or a render's
            skin = mix(skin, skin[-8].mean(axis=0), np.float32([[self._between(0.5, 1)]]))
        if self._chance(0.25):  # bare, pink rims
            rims = ramp(self._between(0.1, 0.3) - above - below, 0.1) * (lids[1] > lids[0])
            skin = mix(skin, skin[-8].mean(axis=0) * self._between(0.6, 1.2) * (0.9, 0.85, 1), rims)
        if self._chance(0.25):  # eye shadow
            reach = np.exp(-((above + 3 * below) / self._between(0.3, 1.2)) - (X / 2.6) ** 4)
            skin = mix(skin, self._between(0.1, 1) * self._between(60, 160, 3), 0.9 * reach)
        return skin

    def _eyeball(
        self, lids: np.ndarray, corners: np.ndarray, white: float, is_infrared: bool
    ) -> Eye:
        between = self._between
        left, right = corners
        glance = np.clip(self._random.normal(0, 0.3), -0.65, 0.65)
        x = (left + right + glance * (right - left)) / 2
        top, bottom = (np.interp(x, X, lid) for lid in lids)
        radius = between(0.82, 1.3)
        y = (top + bottom) / 2 + radius * self._random.normal(-0.15, 0.22)
        tilt = complex(0.8 * glance, 0) + complex(*self._random.normal(0, 0.33, 2))
        axis = np.array([tilt.real, tilt.imag]) / abs(tilt)
        squeeze = 1 - np.cos(min(abs(tilt), 0.9))
        shape = radius * (np.eye(2) - squeeze * np.outer(axis, axis))
        shape = shape @ np.diag([1, between(0.93, 1.01)])
        (a, b), (c, d) = np.linalg.inv(shape).tolist()
        dx, dy = X - np.float32(x), Y - np.float32(y)
        u, v = a * dx + b * dy, c * dx + d * dy
        rim = cv2.magnitude(u, v)

        colour = (self._one_of(IRIS_COLOURS) * between(0.75, 1.2)) * between(0.9, 1.1, 3)
        if is_infrared:
            colour = np.full(3, between(0.4, 0.88))
        offset = self._random.normal(0, 0.025, 2) - 0.12 * np.array([tilt.real, tilt.imag])
        size = between(0.18, 0.5) if self._chance(0.75) else between(0.45, 0.72)
        from_pupil = cv2.magnitude(u - float(offset[0]), v - float(offset[1])) - size
        texture = 1 + between(0, 0.13) * self._cloud(40) + between(0, 0.35) * v
        texture *= 1 - between(0, 0.55) * ramp(rim - between(0.78, 0.95), 0.25)
        collar = colour * between(0.6, 1.2) * (between(0.6, 1), 1, between(1, 1.3))
        iris = mix(colour.astype(np.float32), collar, ramp(0.2 - from_pupil, 0.3))
        black = colour.min() * between(0.1, 0.8) if colour.max() < 0.3 else between(0.03, 0.2)
        iris = mix(iris * texture[..., None], [black] * 3, ramp(-from_pupil, 0.1))
        if not is_infrared and self._chance(0.5):  # the room in the cornea
            room = (self._one_of(self._clutter)[::-1] / np.float32(255)) ** 2
            room *= (between(0.1, 0.7) * ramp(self._cloud(12), 0.7))[..., None]
            iris = cv2.magnitude(iris, room)

        across = (2 * X - left - right) / (right - left + 0.1)
        sclera = (
            1 - between(0.05, 0.55) * np.minimum(across**2, 1.2) + between(-0.25, 0.25) * across
        )
        sclera = (sclera + 0.04 * self._cloud(14))[..., None]
        tint = between(0.82, 1.05), between(0.9, 1), between(1, 1.15)
        flesh = ramp(np.abs(across) - between(0.7, 1.1), 0.4)[None]
        sclera = sclera * mix(np.float32(tint), (0.6, 0.62, 0.95), flesh)
        pixels = mix(iris, sclera, ramp(rim - 1, between(0.06, 0.26))) * np.float32(white)
        glints = np.zeros((HEIGHT, WIDTH), np.uint8)
        for _ in range(self._random.integers(0, 5)):
            scatter, largest = (0.65, 11) if self._chance(0.35) else (0.33, 5)
            place = self._random.normal((x, y - 0.1), scatter) * SCALE + MIDDLE
            axes = between(1.5, largest, 2)
            box = place.tolist(), axes.tolist(), between(0, 180)
            cv2.ellipse(glints, box, between(90, 255), cv2.FILLED, cv2.LINE_AA)
        pixels = mix(pixels, between(220, 290, 3), glints / np.float32(255))
        pupil = np.array([*((x, y) + shape @ offset), size])
        return Eye(pixels, lids, np.array([x, y]), shape, pupil)

    def _with_lashes(self, pixels: np.ndarray, lids: np.ndarray) -> np.ndarray:
        between, ink = self._between, np.zeros((HEIGHT, WIDTH), np.uint8)
        along = np.flatnonzero(np.abs(X) < between(1.8, 2.5))
        for lid, outward, chance in ((lids[0], -1, 0.5), (lids[1], 1, 0.2)):
            margin = np.column_stack([X[along], lid[along]])
            if self._chance(chance):  # liner
                width = int(between(1, 5.5))
                line = to_pixels(margin + np.array([0, outward * width / 2 / SCALE]))
                cv2.polylines(ink, [line], False, between(120, 255), width, cv2.LINE_AA, 4)
            if self._chance(chance):
                roots = self._random.choice(margin, self._random.integers(8, 40))
                droops = outward < 0 and self._chance(0.3)
                rise = between(0.2, 0.6) if droops else outward * between(0.3, 0.9)
                lean = 0.2 * roots[:, :1] * (1, 0) + (between(-0.3, 0.3), rise)
                tips = roots + lean + self._random.normal(0, 0.1, roots.shape)
                lashes = to_pixels(np.stack([roots, tips], axis=1))
                cv2.polylines(ink, lashes, False, between(80, 230), 1, cv2.LINE_AA, 4)
        return mix(pixels, [between(5, 40)] * 3, ink / np.float32(255))

    def _weathered(self, pixels: np.ndarray) -> np.ndarray:
        """Add spectacles, hair, glare, uneven light and blur."""
        between = self._between
        if self._chance(0.25):
            ink = np.zeros((HEIGHT, WIDTH), np.uint8)
            for _ in range(self._random.integers(1, 4)):
                box = (MIDDLE + between(-30, 30, 2)).tolist(), between(70, 190, 2).tolist(), 0
                cv2.ellipse(ink, box, between(120, 255), int(between(1, 2.6) ** 2), cv2.LINE_AA)
            ink[np.hypot(X, Y) < 1.2] //= 3
            pixels = mix(pixels, between(0, 1) ** 2 * between(170, 255, 3), ink / np.float32(255))
        if self._chance(0.15):
            glare = between(0.1, 0.6) * ramp(self._cloud(7) - 0.8, 0.5)
            pixels = mix(pixels, between(170, 255, 3), glare)
        light = np.exp(between(0, 0.3) * self._cloud(self._random.integers(3, 7)))
        light *= 1 - between(0, 0.5) * np.exp(-((X / 2.8) ** 2) - (Y / 1.6) ** 2)
        pixels = pixels * light[..., None].astype(np.float32)
        blur = between(0.55, 1.0) if self._chance(0.75) else between(1.0, 2.0)
        return cv2.convertScaleAbs(cv2.GaussianBlur(np.maximum(pixels, 0), (0, 0), blur))
