"""The rig file, of which ``config/rig.yaml`` is the commented example."""

import difflib
import math
import re
from pathlib import Path
from typing import Any

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, check_format, read_yaml, stamp_format, write_yaml
from gazegraph.paths import share_directory
from gazegraph.rig.cameras import Camera, Motor, NarrowCamera, Rig, Triple

VERSION = 1
MAX_CAMERAS = 16
CONTROLLERS = {"scf4": ("ABC", 1, 65535), "grbl": ("XYZA", -1e4, 1e4)}
"""Axes and the range of positions. An SCF4 that reads 0 has rebooted, so 0 is no position."""

_SENSOR = "frame_id width_px height_px focal_length_px"
_SETUP = re.compile(r"M2(32|34|35|40|43)( [A-Z]\d+)+")


class _Section:
    """A mapping in the file, whose errors say where they are."""

    def __init__(self, content: Any, where: str, keys: str) -> None:
        if not isinstance(content, dict):
            raise InputError(f"{where} must hold 'name: value' lines")
        self.where = where
        self.entries = {str(key).strip().lower(): value for key, value in content.items()}
        if len(self.entries) < len(content):
            raise InputError(f"{where} gives an entry twice")
        for key in sorted(self.entries.keys() - keys.split()):
            likely = difflib.get_close_matches(key, keys.split(), n=1) or keys.split()
            raise InputError(f"{where} has the unknown entry {key!r}; use {', '.join(likely)}")

    def __getitem__(self, key: str) -> Any:
        if self.entries.get(key) is None:
            raise InputError(f"{self.where} lacks {key!r}; add it")
        return self.entries[key]

    def refuse(self, key: str, demand: str) -> InputError:
        return InputError(f"{self.where}: {key} must be {demand}, not {self[key]!r}")

    def numbers(self, key: str, count: int, low: float, high: float) -> list[float]:
        cells = self[key] if isinstance(self[key], list) else [self[key]]
        try:
            values = [float(str(cell)) for cell in cells]
        except ValueError:
            values = []
        if len(values) != count or not all(low <= value <= high for value in values):
            amount = "a number" if count == 1 else f"a list of {count} numbers"
            raise self.refuse(key, f"{amount} from {low:g} to {high:g}")
        return values

    def number(self, key: str, low: float, high: float) -> float:
        return self.numbers(key, 1, low, high)[0]

    def triple(self, key: str, limit: float, scale: float = 1) -> Triple:
        x, y, z = self.numbers(key, 3, -limit, limit)
        return x * scale, y * scale, z * scale

    def name(self, key: str) -> str:
        if not re.fullmatch(
            r"[A-Za-z]\w*(/[A-Za-z]\w*)*", name := str(self[key]).strip(), re.ASCII
        ):
            raise self.refuse(key, "a ROS name, of letters, digits and _")
        return name


def load_rig(path: str | Path | None = None) -> Rig:
    """Read a rig file; with no path, the default rig."""
    file = Path(path).expanduser() if path else share_directory() / "config" / "rig.yaml"
    document = read_yaml(file)
    check_format({str(key).lower(): value for key, value in document.items()}, "rig", VERSION, file)
    top = _Section(document, str(file), "format version subject_distance_m wide narrow")
    if not isinstance(top["narrow"], list) or not 1 <= len(top["narrow"]) <= MAX_CAMERAS:
        raise InputError(f"{file}: narrow must be a list of 1 to {MAX_CAMERAS} cameras")
    narrow = tuple(
        _narrow(entry, f"{file}, narrow camera {number}")
        for number, entry in enumerate(top["narrow"], start=1)
    )
    wide = Camera(*_sensor(_Section(top["wide"], f"{file}, wide", _SENSOR)))
    names, frames = {c.name for c in narrow}, {c.frame_id for c in (wide, *narrow)}
    if len(names) < len(narrow) or len(frames) <= len(narrow):
        raise InputError(f"{file}: two cameras share a name or a frame_id; rename one")
    return Rig(top.number("subject_distance_m", 0.05, 10), wide, narrow)


def _sensor(section: _Section) -> tuple[str, int, int, float]:
    width, height = (round(section.number(key, 16, 32768)) for key in ("width_px", "height_px"))
    return section.name("frame_id"), width, height, section.number("focal_length_px", 50, 1e6)


def _narrow(content: Any, where: str) -> NarrowCamera:
    keys = f"name {_SENSOR} position_m rotation_deg focal_length_mm f_number motors"
    section = _Section(content, where, keys)
    motors = _Section(
        section.entries.get("motors") or {}, f"{where}, motors", " ".join(CONTROLLERS)
    )
    return NarrowCamera(
        *_sensor(section),
        position=section.triple("position_m", 3),
        rotation=section.triple("rotation_deg", 180, math.pi / 180),
        name=section.name("name"),
        focal_length=section.number("focal_length_mm", 1, 1000) / 1000,
        f_number=section.number("f_number", 0.7, 64),
        motors={name: _motor(motors[name], name, f"{where}, {name}") for name in motors.entries},
    )


def _motor(content: Any, controller: str, where: str) -> Motor:
    section = _Section(content, where, "axis travel speed at_infinity per_mm simulated setup")
    axes, lowest, highest = CONTROLLERS[controller]
    if (axis := str(section["axis"]).strip().upper()) not in set(axes):
        raise section.refuse("axis", f"one of {', '.join(axes)}")
    low, high = sorted(section.numbers("travel", 2, lowest, highest))
    if low == high:
        raise section.refuse("travel", "two different positions")
    at_infinity = per_mm = math.nan
    if section.entries.keys() & {"at_infinity", "per_mm"}:
        at_infinity, per_mm = (section.number(key, -1e7, 1e7) for key in ("at_infinity", "per_mm"))
        if not per_mm:
            raise section.refuse("per_mm", "other than zero")
    if not isinstance(simulated := section.entries.get("simulated", False), bool):
        raise section.refuse("simulated", "true or false")
    setup = section.entries.get("setup") or []
    if not isinstance(setup, list) or not all(_SETUP.fullmatch(str(line)) for line in setup):
        raise section.refuse("setup", "a list of SCF4 settings: M232, M234, M235, M240 or M243")
    speed = section.number("speed", 0.01, 1e6)
    return Motor(axis, (low, high), speed, at_infinity, per_mm, simulated, tuple(setup))


def save_rig(path: Path, rig: Rig) -> None:
    """Replace `path` with a rig file."""
    body = {
        "subject_distance_m": rig.subject_distance,
        "wide": _sensor_entries(rig.wide),
        "narrow": [_narrow_entries(camera) for camera in rig.narrow],
    }
    write_yaml(path, stamp_format("rig", VERSION, body))


def _sensor_entries(camera: Camera) -> Document:
    values = camera.frame_id, camera.width, camera.height, round(float(camera.focal_length_px), 2)
    return dict(zip(_SENSOR.split(), values, strict=True))


def _narrow_entries(camera: NarrowCamera) -> Document:
    return {
        "name": camera.name,
        **_sensor_entries(camera),
        "position_m": [round(float(value), 5) for value in camera.position],
        "rotation_deg": [round(math.degrees(value), 4) or 0.0 for value in camera.rotation],
        "focal_length_mm": round(camera.focal_length * 1000, 3),
        "f_number": camera.f_number,
        "motors": {name: _motor_entries(motor) for name, motor in camera.motors.items()},
    }


def _motor_entries(motor: Motor) -> Document:
    entries: Document = {"axis": motor.axis, "travel": list(motor.travel), "speed": motor.speed}
    if not math.isnan(motor.per_mm):
        entries |= {"at_infinity": round(motor.at_infinity, 4), "per_mm": round(motor.per_mm, 5)}
    optional = {"setup": list(motor.setup), "simulated": motor.simulated}
    return entries | {key: value for key, value in optional.items() if value}
