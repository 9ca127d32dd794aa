"""The calibration in force, its points and its validation, as every tab shows them."""

import math
from collections.abc import Iterable
from typing import Any, TypeVar

from gazegraph.files.storage import Document
from gazegraph.graph import topics
from gazegraph.graph.plugins import all_topics
from gazegraph.graph.topics import Topic
from gazegraph.graph.validation import describe
from gazegraph.messages.calibration import (
    CalibrationPoint,
    CalibrationPoints,
    Run,
    RunKind,
    RunState,
    Validation,
)
from gazegraph.messages.study import Calibration
from gazegraph.views.monitor.latest import Latest
from gazegraph.views.monitor.requests import rounded

Personal = TypeVar("Personal", Calibration, CalibrationPoints, Run, Validation)

CALIBRATION_TOPICS: list[Topic[Any]] = [t for t in all_topics().values() if t.kind is Calibration]


def calibration_topic(latest: Latest) -> Topic[Calibration] | None:
    """Return that of the node which takes calibration points."""
    node = latest.roster.offering("add_point")
    return next((t for t in CALIBRATION_TOPICS if node and t.name in node.topics), None)


def current(latest: Latest, topic: Topic[Personal]) -> Personal | None:
    """Return a latched message, unless it is of another session."""
    message, session = latest.last(topic), latest.last(topics.SESSION)
    return None if message and session and message.session != session.id else message


def calibration_state(latest: Latest) -> Document | None:
    """Return None if nothing in the graph can be calibrated."""
    if not (topic := calibration_topic(latest)):
        return None
    held, attempt = current(latest, topic), current(latest, topics.POINTS)
    validation, run = current(latest, topics.VALIDATION), current(latest, topics.RUN)
    if validation and (not held or held.header.stamp >= validation.header.stamp):
        validation = None
    kind, points = None, held.points if held else []
    if attempt and (attempt.points or (run and _is_calibrating(run))):
        kind, points = RunKind.CALIBRATION, attempt.points
    if validation and not (attempt and kind is not None and _is_later(attempt, validation)):
        kind, points = RunKind.VALIDATION, validation.points
    return {
        "inForce": bool(held.document) if held else None,
        "points": _drawn(points),
        "redo": None if kind is None else kind.name,
        "summary": (attempt and attempt.message) or (_summary(held) if held else ""),
        "validation": _validation_text(latest, validation) if validation else "",
    }


def _is_calibrating(run: Run) -> bool:
    return (run.kind, run.state) == (RunKind.CALIBRATION, RunState.RUNNING)


def _is_later(attempt: CalibrationPoints, validation: Validation) -> bool:
    return attempt.header.stamp >= validation.header.stamp


def _summary(held: Calibration) -> str:
    if not held.points:
        return f"loaded from {held.file}" if held.file else ""
    kept = sum(not point.problem for point in held.points)
    error = f", error {math.degrees(held.error):.2f} degrees" if math.isfinite(held.error) else ""
    return f"in force: {kept} of {len(held.points)} points{error}"


def _validation_text(latest: Latest, validation: Validation) -> str:
    session = latest.last(topics.SESSION)
    unstored = session and not session.recording and session.header.stamp < validation.header.stamp
    return describe(validation) + (". It goes into this session's next bag" if unstored else "")


def _drawn(points: Iterable[CalibrationPoint]) -> list[Document]:
    return [
        {
            "id": point.id,
            "x": rounded(point.screen_x, 6),
            "y": rounded(point.screen_y, 6),
            "error": rounded(math.degrees(point.error)),
            "problem": point.problem,
        }
        for point in points
    ]
