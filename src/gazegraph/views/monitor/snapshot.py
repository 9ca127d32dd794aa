"""The state of the graph, as the live page shows it."""

import math
from typing import Any

from gazegraph.files.storage import Document
from gazegraph.graph import topics
from gazegraph.messages.attention import Shape, Target
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.diagnostics import Level
from gazegraph.views.monitor import gaze_map
from gazegraph.views.monitor.latest import Latest
from gazegraph.views.monitor.requests import rounded

_STALE_SECONDS = 3.0
_RATES: dict[str, topics.Topic[Any]] = {
    "gaze": topics.GAZE,
    "eye images": topics.EYE_IMAGE,
    "faces": topics.FACE,
}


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
        "attention": state
        and {
            "known": state.status == Status.VALID,
            "target": state.target,
            "probability": rounded(state.probability),
            "start": state.start / SECOND,
            "dwell": rounded(state.dwell),
            "eyeContact": state.eye_contact,
        },
        **gaze_map.outlines(latest),
    }


def overview(latest: Latest) -> Document:
    """Return what changes slowly."""
    session, terms = latest.last(topics.SESSION), latest.last(topics.TERMS)
    lens, warp = latest.last(topics.LENS_STATE), latest.last(topics.RECALIBRATION)
    calibration = latest.last(topics.PROFILE) or latest.last(topics.MAPPING)
    valid = [sample.status == Status.VALID for sample in latest.trace()]
    return {
        "namespace": latest.namespace,
        "session": session and _fields(session, "id", "participant", "recording", "bag", "consent"),
        "terms": terms and _fields(terms, "attribution", "needs_consent"),
        "warp": warp and _fields(warp, "applied", "frozen", "reason", "saccades", "anchors"),
        "lens": lens
        and {
            "mode": lens.mode.name.lower(),
            "focus": rounded(lens.focus_distance, 3),
            "subject": rounded(lens.subject_distance, 3),
        },
        "calibrated": bool(calibration.document) if calibration else None,
        "hasScreen": latest.last(topics.SCREEN) is not None,
        "places": list(known_places(latest)),
        "marked": [t.name for t in _targets(latest) if t.shape == Shape.DIRECTION and not t.file],
        "validShare": sum(valid) / len(valid) if valid else None,
        "rates": {name: rounded(latest.rate(topic), 1) for name, topic in _RATES.items()},
        "nodes": [
            {
                "name": status.name.rpartition("/")[2],
                "level": (Level.STALE if age > _STALE_SECONDS else status.level).name.lower(),
                "message": f"silent for {age:.0f} s" if age > _STALE_SECONDS else status.message,
                "values": [[entry.key, entry.value] for entry in status.values],
            }
            for age, status in latest.nodes()
        ],
    }


def known_places(latest: Latest) -> dict[str, Target]:
    """Return the targets that can serve as calibration points: spheres in the gaze's frame."""
    announced = latest.last(topics.ALL_TARGETS)
    own = "", announced.header.frame_id if announced else ""
    return {t.name: t for t in _targets(latest) if t.shape == Shape.SPHERE and t.frame_id in own}


def _targets(latest: Latest) -> list[Target]:
    announced = latest.last(topics.ALL_TARGETS)
    return announced.targets if announced else []


def _fields(message: Any, *names: str) -> Document:
    return {name: getattr(message, name) for name in names}
