"""Gaze, targets and the screen as RViz markers."""

from collections.abc import Iterator, Sequence
from typing import Any

from geometry_msgs.msg import Point as RosPoint
from rclpy.duration import Duration
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from gazegraph.attention.scene import corners, frame_of
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.geometry.vectors import is_finite, minus, plus
from gazegraph.messages.attention import Attention, Shape, Target
from gazegraph.messages.base import Point

_LIFETIME = Duration(seconds=0.4).to_msg()
_GAZE = ColorRGBA(r=0.9, g=0.62, b=0.0, a=1.0)
_LOOKED_AT = ColorRGBA(r=0.0, g=0.86, b=0.45, a=0.8)
_IDLE = ColorRGBA(r=0.34, g=0.7, b=0.91, a=0.5)
_TEXT = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
_WHOLE_SCREEN = Target("screen", Shape.SCREEN, right=1.0, bottom=1.0)
_SMALLEST = 0.01
_FREE_RAY = 0.6


def marker_array(state: Attention, targets: Sequence[Target], screen: ScreenGeometry | None) -> Any:
    """Return markers that lapse by themselves, so that nothing stale stays in view."""
    markers = []
    if is_finite(*state.direction):
        end = (
            state.point
            if is_finite(*state.point)
            else plus(state.origin, state.direction, _FREE_RAY)
        )
        markers.append(
            _marker("gaze", Marker.ARROW, _GAZE, (0.004, 0.015, 0.03), [state.origin, end])
        )
    for index, target in enumerate([_WHOLE_SCREEN, *targets]):
        looked_at = index > 0 and target.name == state.target
        for marker in _target_markers(target, screen, _LOOKED_AT if looked_at else _IDLE):
            marker.id, marker.header.frame_id = index, frame_of(target, screen)
            markers.append(marker)
    for marker in markers:
        marker.header.frame_id = marker.header.frame_id or state.header.frame_id
    return MarkerArray(markers=markers)


def _target_markers(target: Target, screen: ScreenGeometry | None, colour: Any) -> Iterator[Any]:
    if target.shape == Shape.SPHERE:
        size, place = max(2 * target.radius, _SMALLEST), target.pose.position
        shape = _marker("targets", Marker.SPHERE, colour, (size, size, size))
        shape.pose.position = _point(place)
    elif target.shape == Shape.PLANE or (target.shape == Shape.SCREEN and screen):
        ring = corners(target, screen)
        place = plus(ring[0], minus(ring[2], ring[0]), 0.5)
        shape = _marker("targets", Marker.LINE_STRIP, colour, (0.003, 0, 0), [*ring, ring[0]])
    else:
        return
    label = _marker("names", Marker.TEXT_VIEW_FACING, _TEXT, (0, 0, 0.025))
    label.pose.position, label.text = _point(place), target.name
    yield from (shape, label)


def _marker(group: str, kind: int, colour: Any, size: Point, points: Sequence[Point] = ()) -> Any:
    marker = Marker(ns=group, type=kind, color=colour, lifetime=_LIFETIME, frame_locked=True)
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, size)
    marker.points = [_point(point) for point in points]
    return marker


def _point(point: Point) -> Any:
    x, y, z = map(float, point)
    return RosPoint(x=x, y=y, z=z)
