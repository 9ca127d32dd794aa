"""The rows of ``track``'s tables: one for each person in each frame, and one for each look."""

import math
from typing import Any

import numpy as np
import polars as pl

from gazegraph.attention.audience import Audience
from gazegraph.attention.observer import Patience
from gazegraph.attention.scene import Scene
from gazegraph.corneal.sightline import Sightline
from gazegraph.corneal.sitter import Answer
from gazegraph.errors import InputError
from gazegraph.messages.attention import Attention, Look
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.people import Person

Row = dict[str, Any]
DAMAGED, ELSEWHERE, CANNOT_TELL = "damaged", "elsewhere", "cannot tell"
AWAY_DEG = 35, 30
"""Gaze further than this from the camera, across or up and down, is on no screen beside it."""
_NAMED_WEIGHT = 0.05
_AT_ONCE = Patience(settle=0, max_gap=0)


def _typed(kind: type[pl.DataType], names: str) -> dict[str, type[pl.DataType]]:
    return dict.fromkeys(names.split(), kind)


FRAME_COLUMNS = {
    **_typed(pl.Int64, "frame"),
    **_typed(pl.Float64, "t_s"),
    **_typed(pl.String, "person"),
    **_typed(pl.Boolean, "valid"),
    **_typed(pl.String, "status"),
    **_typed(pl.Int64, "face_x face_y face_w face_h"),
    **_typed(pl.Float64, "gaze_x gaze_y gaze_z error95_deg gaze_right_deg gaze_up_deg"),
    **_typed(pl.Boolean, "subject eye_contact"),
    **_typed(pl.String, "look side method"),
    **_typed(pl.Float64, "eye_x_mm eye_y_mm eye_z_mm left_u left_v right_u right_v"),
    **_typed(pl.Float64, "head_yaw_deg head_pitch_deg head_roll_deg"),
}
LOOK_COLUMNS = {
    **_typed(pl.String, "person target"),
    **_typed(pl.Float64, "start_s end_s lost_s"),
    **_typed(pl.Boolean, "eye_contact interrupted"),
}


def empty_row(frame: int, seconds: float | None, status: str) -> Row:
    """Return the row of a frame that shows nobody, or that is `DAMAGED`."""
    side = None if status == DAMAGED else "away"
    return {"frame": frame, "t_s": seconds, "valid": False, "status": status, "side": side}


class Describer:
    """Makes the rows of the people in one video, or in one still."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._moments, self._steadied = Audience(scene, _AT_ONCE), Audience(scene)
        self._looks: list[Look] = []

    def rows(
        self, frame: int, seconds: float | None, seen: list[tuple[Person, Answer]]
    ) -> list[Row]:
        """Return the rows of everyone in a frame."""
        if not seen:
            return [empty_row(frame, seconds, Status.NO_FACE.name.lower())]
        for person, answer in seen:
            self._moments.heads.note(answer.gaze, person.id)
        return [{"frame": frame, "t_s": seconds} | self._row(*each) for each in seen]

    def looks(self) -> list[Row]:
        """End the steadied looks, and return them all."""
        return [
            {
                "person": str(look.person),
                "target": look.target,
                "start_s": look.start / SECOND,
                "end_s": look.end / SECOND,
                "lost_s": look.lost,
                "eye_contact": look.eye_contact,
                "interrupted": look.interrupted,
            }
            for look in sorted([*self._looks, *self._steadied.interrupt()], key=lambda k: k.start)
        ]

    def _row(self, person: Person, answer: Answer) -> Row:
        gaze, box, (left, right) = answer.gaze, person.box, person.eyes
        self._looks += [look for look in self._steadied.observe(gaze, person.id)[1] if look.ended]
        angles = person.head_yaw, person.head_pitch, person.head_roll
        origin = person.head.position if gaze.status else gaze.origin
        row: Row = {
            "person": str(person.id),
            "valid": not gaze.status,
            "status": Status(gaze.status).name.lower(),
            **_named("face_", "x y w h", (box.x_offset, box.y_offset, box.width, box.height)),
            **_named("eye_", "x_mm y_mm z_mm", [1000 * metres for metres in origin]),
            **_named("", "left_u left_v right_u right_v", (left.u, left.v, right.u, right.v)),
            **_named("head_", "yaw_deg pitch_deg roll_deg", list(map(math.degrees, angles))),
        }
        if gaze.status:
            return row
        if unplaced := self._scene.seen_from(gaze.origin, gaze.header, ())[1]:
            raise InputError(
                f"the target {unplaced[0].name} cannot be placed; give its position, or its "
                "screen's corners, in the camera's frame"
            )
        sightline = Sightline(np.array(gaze.origin))
        across, down = np.degrees(sightline.angles(np.array(gaze.direction))).tolist()
        cues = sorted(answer.weights, key=answer.weights.__getitem__, reverse=True)
        return row | {
            **_named("gaze_", "x y z right_deg up_deg", (*gaze.direction, across, -down)),
            **_looked_at(self._moments.observe(gaze, person.id)[0]),
            "error95_deg": math.degrees(gaze.error95),
            "side": _side(across, down),
            "method": "+".join(cue for cue in cues if answer.weights[cue] >= _NAMED_WEIGHT),
        }


def _named(prefix: str, names: str, values: Any) -> Row:
    return {prefix + name: value for name, value in zip(names.split(), values, strict=True)}


def _looked_at(state: Attention) -> Row:
    if state.status:
        return {"look": CANNOT_TELL}
    return {"look": state.target or ELSEWHERE, "eye_contact": state.eye_contact}


def _side(across: float, down: float) -> str:
    """The person's own left is the picture's right."""
    if abs(across) > AWAY_DEG[0] or abs(down) > AWAY_DEG[1]:
        return "away"
    return "left" if across > 0 else "right"


def to_frame(rows: list[Row], columns: dict[str, type[pl.DataType]]) -> pl.DataFrame:
    return pl.DataFrame(rows, columns).fill_nan(None)
