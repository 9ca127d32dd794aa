"""Targets as the eye sees them, and the probability that an uncertain gaze is on each."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gazegraph.geometry.vectors import angle, cross, dot, minus, normalised, plus
from gazegraph.messages.base import Point, Vector

NOTHING = ""
"""The name of all that is no target."""
SIGMAS_IN_95 = math.sqrt(-2 * math.log(0.05))
SMALLEST_RADIUS = math.radians(0.5)
"""People do not aim at a point more closely than this."""
ATTRACTION = math.radians(20) ** 2
"""The prior: beyond what its area would, a target draws as much gaze as this solid angle."""
_SMALLEST_SIGMA = math.radians(0.1)
_RULED_OUT = 0.05
"""Of the likelihood at a target's centre: for a point, that of a gaze one error95 away."""


class Outline(ABC):
    """A target seen from one place. Of two that overlap, the one with less `reach` is in front."""

    name: str
    direction: Vector
    distance: float
    reach: float
    solid_angle: float

    @abstractmethod
    def share(self, gaze: Vector, sigma: float, margin: float) -> float:
        """Return the share of a normal spread round `gaze` within the outline grown by `margin`."""

    def depth(self, gaze: Vector) -> float:
        """Return how far along `gaze` the target is."""
        return self.distance


class Disc(Outline):
    """A cone of directions. With no `distance` it lies in front of everything."""

    def __init__(
        self, name: str, direction: Vector, radius: float, distance: float = math.nan
    ) -> None:
        self.name, self.direction, self.distance = name, normalised(direction), distance
        self.radius = max(radius, SMALLEST_RADIUS)
        self.solid_angle = math.pi * self.radius**2
        self.reach = radius - math.pi if math.isnan(distance) else distance * (1 + math.sin(radius))

    @classmethod
    def of_sphere(cls, name: str, eye: Point, centre: Point, radius: float) -> "Disc":
        distance = math.dist(centre, eye)
        seen = math.asin(radius / distance) if radius < distance else math.pi / 2
        return cls(name, minus(centre, eye), seen, distance)

    def share(self, gaze: Vector, sigma: float, margin: float) -> float:
        # A rectangle of the same area and the same near edge: exact for small and for large discs.
        offset = max(angle(gaze, self.direction) - margin, 0.0)
        across = self.radius * math.pi / 4
        along = _between(self.radius - offset, self.radius + offset, sigma)
        return along * _between(across, across, sigma)


class Rectangle(Outline):
    """A flat target, from its four corners in order round it."""

    def __init__(self, name: str, eye: Point, corners: Sequence[Point]) -> None:
        a, b, c, d = rays = [minus(corner, eye) for corner in corners]
        self.name, self.rays, self._centre = name, rays, plus(a, minus(c, a), 0.5)
        self.direction, self.distance = normalised(self._centre), math.hypot(*self._centre)
        self.reach = max(math.hypot(*ray) for ray in rays)
        self._normal = cross(minus(b, a), minus(d, a))
        if dot(self._normal, a) < 0:
            b, d = d, b
        # Each edge lies in a plane through the eye; these normals point inwards.
        self._inward = [normalised(cross(*edge)) for edge in ((a, b), (c, d), (b, c), (d, a))]
        sides = [sum(self._clearances(self.direction)[i : i + 2]) for i in (0, 2)]
        self._growth = [max(SMALLEST_RADIUS - side / 2, 0.0) for side in sides]
        self.solid_angle = math.prod(max(side, 2 * SMALLEST_RADIUS) for side in sides)

    def share(self, gaze: Vector, sigma: float, margin: float) -> float:
        if dot(gaze, self.direction) < 0:
            return 0.0
        a, b, c, d = self._clearances(gaze)
        first, second = self._growth
        return _between(*_shifted(a + first, b + first, margin), sigma) * _between(
            *_shifted(c + second, d + second, margin), sigma
        )

    def depth(self, gaze: Vector) -> float:
        approach = dot(self._normal, gaze)
        hit = dot(self._normal, self._centre) / approach if approach else 0.0
        return hit if 0 < hit <= self.reach else self.distance

    def _clearances(self, gaze: Vector) -> list[float]:
        return [math.asin(max(-1.0, min(dot(edge, gaze), 1.0))) for edge in self._inward]


class Verdict(NamedTuple):
    """The likeliest name, the probability of each, and whether one can tell at all."""

    target: str
    chances: dict[str, float]
    sure: bool


def spread(error95: float) -> float:
    """Return the sigma of a normal spread with that error radius."""
    return max(error95 / SIGMAS_IN_95, _SMALLEST_SIGMA)


def judge(outlines: Sequence[Outline], gaze: Vector, error95: float) -> Verdict:
    """Return what a unit `gaze` with that error radius (rad) is on.

    One cannot tell when a target is within the error and narrower than it, unless some target is
    likelier than all else together.

    >>> lens = [Disc("lens", (0, 0, 1), math.radians(3))]
    >>> [judge(lens, (0, 0, 1), math.radians(error95)).sure for error95 in (2, 10, 30)]
    [True, True, False]
    """
    sigma = spread(error95)
    chances = probabilities(outlines, gaze, sigma)
    best = max(chances, key=chances.__getitem__)
    clear = best != NOTHING and chances[best] >= 0.5
    sure = clear or not any(_is_in_doubt(outline, gaze, sigma) for outline in outlines)
    return Verdict(best, chances, sure)


def _is_in_doubt(outline: Outline, gaze: Vector, sigma: float) -> bool:
    at_best = outline.share(outline.direction, sigma, 0)
    return at_best < 0.5 and outline.share(gaze, sigma, 0) >= _RULED_OUT * at_best


def probabilities(
    outlines: Iterable[Outline],
    gaze: Vector,
    sigma: float,
    favoured: str = NOTHING,
    margin: float = 0.0,
) -> dict[str, float]:
    """Return the probability of each name and of `NOTHING`, for a gaze that errs by `sigma`.

    For the `favoured` target the gaze counts as `margin` nearer than it is.

    >>> toy = Disc("toy", (0, 0, 1), math.radians(3))
    >>> round(probabilities([toy], (0, 0, 1), math.radians(1))["toy"], 2)
    1.0
    """
    weights, free = {NOTHING: 0.0}, 1.0
    for outline in sorted(outlines, key=lambda outline: outline.reach):
        visible = min(outline.share(gaze, sigma, margin if outline.name == favoured else 0), free)
        free -= visible
        weight = visible * (1 + ATTRACTION / outline.solid_angle)
        weights[outline.name] = weights.get(outline.name, 0.0) + weight
    weights[NOTHING] = free
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}


def _between(first: float, second: float, sigma: float) -> float:
    """Return the share of a normal spread between two edges, by its centre's clearance to each."""
    scale = sigma * math.sqrt(2)
    return max((math.erf(first / scale) + math.erf(second / scale)) / 2, 0.0)


def _shifted(first: float, second: float, margin: float) -> tuple[float, float]:
    """Return the clearances after moving up to `margin` towards the middle."""
    step = max(-margin, min((second - first) / 2, margin))
    return first + step, second - step
