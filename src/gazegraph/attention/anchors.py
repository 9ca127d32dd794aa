"""Anchors from the application's claim that a target is being watched. Gaze has no say in them."""

import math

from gazegraph.attention.scene import HISTORY, Scene
from gazegraph.errors import InputError
from gazegraph.geometry.vectors import angle, is_finite
from gazegraph.messages.base import SECOND, Header, Point, Vector
from gazegraph.messages.recalibration import Anchor

WIDEST_DEG = 6.0
_STEP = SECOND // 20
_SHORTEST, _LONGEST = SECOND // 5, 2 * SECOND
_STILL = math.radians(0.5)


class Watch:
    """Cuts the claimed time into anchors, one for each while that the target stood still."""

    def __init__(self, target: str, start: int, end: int) -> None:
        self.target, self.end = target, end
        self._next = start
        self._still: tuple[Anchor, Vector] | None = None

    @property
    def is_over(self) -> bool:
        return self._next > self.end

    def advance(self, scene: Scene, eye: Point | None, sample: Header) -> list[Anchor]:
        """Return the anchors that have ended by the sample's stamp."""
        anchors = []
        self._next = max(self._next, sample.stamp - HISTORY)
        while self._next <= min(sample.stamp, self.end):
            stamp, self._next = self._next, self._next + _STEP
            place = self._place(scene, eye, Header(stamp, sample.frame_id))
            if self._still:
                anchor, first = self._still
                if place and angle(place[1], first) < _STILL and stamp - anchor.start <= _LONGEST:
                    anchor.end = stamp
                    continue
            anchors += self._close(sample)
            self._still = place
        return anchors + self._close(sample) if self.is_over else anchors

    def _close(self, sample: Header) -> list[Anchor]:
        still, self._still = self._still, None
        if not still or still[0].end - still[0].start < _SHORTEST:
            return []
        still[0].header = sample
        return [still[0]]

    def _place(self, scene: Scene, eye: Point | None, at: Header) -> tuple[Anchor, Vector] | None:
        target, screen = scene.target(self.target, at.stamp), scene.screen
        if not screen:
            raise InputError("anchors lie on a screen, and this rig has none")
        eye = eye or screen.viewer
        outline = target and scene.outline(target, eye, at)
        if not outline:
            return None
        if outline.solid_angle > math.radians(WIDEST_DEG) ** 2:
            raise InputError(
                f"{self.target!r} is too large to say where the gaze was; "
                f"claim targets up to {WIDEST_DEG:g} degrees across"
            )
        point = screen.hit(outline.direction, eye)
        anchor = Anchor(at, at.stamp, at.stamp, *point)
        return (anchor, outline.direction) if is_finite(*point) else None
