"""The state of the graph, as the live page shows it."""

import math
from pathlib import Path
from typing import Any

from gazegraph.files.storage import Document
from gazegraph.graph import topics
from gazegraph.messages.attention import Attention, Shape, Target
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.calibration import RunState
from gazegraph.messages.diagnostics import Level
from gazegraph.views.monitor import gaze_map
from gazegraph.views.monitor.calibration_state import calibration_state, current
from gazegraph.views.monitor.latest import Latest, by_person
from gazegraph.views.monitor.requests import rounded

_RATES: dict[str, topics.Topic[Any]] = {
    "gaze": topics.GAZE,
    "eye images": topics.EYE_IMAGE,
    "faces": topics.FACE,
}
_LONGEST_DELAY = 60 * SECOND
"""Stamps that are further behind are of another clock."""
_LONGEST_TARGET = 60 * SECOND
"""A run that is silent for longer has lost its program."""


def live(latest: Latest, after: int) -> Document:
    """Return what changes quickly, with the gaze samples later than the stamp `after`."""
    trace, state = latest.trace(), latest.last(topics.ATTENTION)
    newest, gaze = trace[-1].header.stamp if trace else 0, latest.last(topics.GAZE)
    fresh = [sample for sample in trace if sample.header.stamp > after or after > newest]
    places = gaze_map.degrees([sample.direction for sample in fresh])
    return {
        "stamp": str(newest),
        "samples": [[s.header.stamp / SECOND, *xy] for s, xy in zip(fresh, places, strict=True)],
        "status": gaze.status.name if gaze else None,
        "error95": rounded(math.degrees(gaze.error95)) if gaze else None,
        "attention": state and _attention(state),
        "people": _people(latest),
        **gaze_map.outlines(latest),
    }


def overview(latest: Latest, now: int) -> Document:
    """Return what changes slowly."""
    session, terms = latest.last(topics.SESSION), latest.last(topics.TERMS)
    lens, warp = latest.last(topics.LENS_STATE), latest.last(topics.RECALIBRATION)
    valid = [sample.status == Status.VALID for sample in latest.trace()]
    gaze, playback = latest.last(topics.GAZE), latest.last(topics.PLAYBACK)
    delay = now - gaze.header.stamp if gaze and not playback else -1
    player = latest.roster.offering(topics.PLAYBACK.name)
    finished = player.node if player and playback and playback.ended else None
    return {
        "session": session
        and _fields(session, "id", "participant", "recording", "bag", "consent", "withdrawn"),
        "recorder": _recorder(latest),
        "terms": terms and _fields(terms, "attribution", "needs_consent"),
        "playback": playback
        and {"bag": "/".join(Path(playback.bag).parts[-2:])}
        | _fields(playback, "position", "duration", "ended"),
        "calibration": calibration_state(latest),
        "run": _run(latest, now),
        "cues": _cues(latest),
        "hasRoom": bool(latest.roster.offering("save_room")),
        "warp": warp and _fields(warp, "applied", "frozen", "reason", "saccades", "anchors"),
        "lens": lens
        and {
            "mode": lens.mode.name.lower(),
            "focus": rounded(lens.focus_distance, 3),
            "subject": rounded(lens.subject_distance, 3),
        },
        "hasScreen": latest.last(topics.SCREEN) is not None,
        "places": list(known_places(latest)),
        "marked": [target.name for target in _targets(latest) if target.for_session],
        "validShare": sum(valid) / len(valid) if valid and gaze else None,
        "delay": rounded(delay / SECOND) if 0 <= delay < _LONGEST_DELAY else None,
        "rates": {name: rounded(latest.rate(topic), 1) for name, topic in _RATES.items()},
        "nodes": [row for row in latest.roster.rows() if row["name"] != finished],
    }


def known_places(latest: Latest) -> dict[str, Target]:
    """Return the targets that can serve as calibration points: spheres in the gaze's frame."""
    announced = latest.last(topics.ALL_TARGETS)
    own = "", announced.header.frame_id if announced else ""
    return {t.name: t for t in _targets(latest) if t.shape == Shape.SPHERE and t.frame_id in own}


def _recorder(latest: Latest) -> str:
    """A latched session outlives its recorder, so the recorder must vouch for it."""
    if not (node := latest.roster.offering("start_session")):
        return "absent"
    if not (status := latest.roster.status(node.node)):
        return "unheard"
    return {Level.STALE: "silent", Level.ERROR: "failing"}.get(status.level, "well")


def _run(latest: Latest, now: int) -> Document | None:
    run = current(latest, topics.RUN)
    if not run or run.state != RunState.RUNNING or now - run.header.stamp > _LONGEST_TARGET:
        return None
    return {"kind": run.kind.name.lower(), "shown": run.shown, "total": run.total}


def _attention(state: Attention) -> Document:
    return {
        "status": state.status.name,
        "target": state.target,
        "candidates": state.candidates,
        "probability": rounded(state.probability),
        "start": state.start / SECOND,
        "dwell": rounded(state.dwell),
        "eyeContact": state.eye_contact,
    }


def _people(latest: Latest) -> list[Document] | None:
    if not (everyone := latest.last(topics.PEOPLE)):
        return None
    gazes = by_person(latest.recent(topics.PEOPLE_GAZE))
    states = by_person(latest.recent(topics.PEOPLE_ATTENTION))
    rows = []
    for person in everyone.people:
        gaze, state = gazes.get(person.id), states.get(person.id)
        rows.append(
            {
                "id": person.id,
                "isSubject": person.id == everyone.subject,
                "status": (gaze or person).status.name,
                "gaze": gaze and gaze_map.degrees([gaze.direction])[0],
                "error95": gaze and rounded(math.degrees(gaze.error95)),
                "attention": state and _attention(state),
            }
        )
    return rows


def _cues(latest: Latest) -> Document | None:
    if not (cues := latest.last(topics.CUES)):
        return None
    places = gaze_map.degrees([light.direction for light in cues.lights])
    return {
        "weights": [[n, rounded(w)] for n, w in zip(cues.names, cues.weights, strict=False)],
        "eye": cues.followed_eye.name,
        "lights": [
            {"place": place, "inUse": light.in_use}
            for light, place in zip(cues.lights, places, strict=True)
        ],
        "advice": cues.advice,
    }


def _targets(latest: Latest) -> list[Target]:
    announced = latest.last(topics.ALL_TARGETS)
    return announced.targets if announced else []


def _fields(message: Any, *names: str) -> Document:
    return {name: getattr(message, name) for name in names}
