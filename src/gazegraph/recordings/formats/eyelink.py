"""EyeLink's ASC files, as edf2asc writes them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from gazegraph.errors import InputError
from gazegraph.files.storage import check_size, open_text
from gazegraph.files.tables import MAX_STREAMED_BYTES
from gazegraph.files.workbooks import is_workbook
from gazegraph.recordings.formats.raw import MAX_SAMPLES, Axes, Facts, RawGaze, RawNote
from gazegraph.recordings.gaze_samples import GazeOptions, PupilUnit

_PART_CHARACTERS = 2**22
_NOT_A_SAMPLE = re.compile(rb"\n(?![0-9])([^\n]*)")
_LAYOUT_LINES = b"START", b"SAMPLES", b"END"
_MESSAGE = re.compile(r"MSG\s+(\d+(?:\.\d*)?)\s+(?:([-+]?\d+)\s+(?=\D))?(.*\S)")
_NUMBER = r"(-?\d+(?:\.\d*)?)"
_COORDS = re.compile(r"(GAZE|DISPLAY)_COORDS" + 4 * rf"[\s=,]+{_NUMBER}")
_VALIDATION = re.compile(rf"!CAL VALIDATION .*?(LEFT|RIGHT) .*?ERROR {_NUMBER} avg")
_OPENING = re.compile(r"^(\*\* CONVERTED FROM|START\s+\d+(\.\d+)?\s+(LEFT|RIGHT))", re.MULTILINE)
_OPENING_CHARACTERS = 2**16
_BARE_SAMPLE = re.compile(
    rb"\n[\d.,]+(\t *[-\d.,]+){3}"
    rb"((?P<second>(\t *[-\d.,]+){3}(\t[.ICR]{5})?)|\t[.ICR]{3})?\t?(\n|$)"
)
"""``edf2asc -s`` writes nothing but samples, so only their length tells how many eyes there are."""
_FIELDS = "x", "y", "pupil"
_DECIMAL_POINTS = bytes.maketrans(b",", b".")


def is_asc(path: Path) -> bool:
    """Tell an ASC file by its name, or by its content if it was renamed."""
    if is_workbook(path) or path.name.lower().endswith((".asc", ".asc.gz")):
        return not is_workbook(path)
    with open_text(path) as handle:
        return bool(_OPENING.search(handle.read(_OPENING_CHARACTERS)))


def read(path: Path, options: GazeOptions) -> RawGaze:
    log = _Log(path)
    frames = list(log.samples())
    if not frames:
        raise InputError(f"{path} has no samples; convert the EDF file again, with its samples")
    samples = pl.concat(frames, how="diagonal")
    sides = [side for side in ("left", "right", "both") if f"{side}_x" in samples]
    errors = log.errors
    return RawGaze(
        "eyelink",
        Axes("px"),
        np.arange(samples.height),
        samples["time"].to_numpy(),
        "ms",
        {s: np.column_stack([samples[f"{s}_{a}"].to_numpy() for a in "xy"]) for s in sides},
        facts=Facts(
            log.size,
            pupil_unit=log.pupil_unit,
            validation_deg=float(np.mean(errors)) if errors else None,
        ),
        pupils={side: samples[f"{side}_pupil"].to_numpy() for side in sides},
        notes=log.notes,
        blocks=log.blocks,
    )


def original(path: Path, options: GazeOptions) -> pl.DataFrame:
    return pl.concat(_Log(path).samples(), how="diagonal").cast(pl.String)


@dataclass
class _Log:
    """What the lines between the samples have said so far."""

    path: Path
    notes: list[RawNote] = field(default_factory=list)
    blocks: list[int] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    """Of the validations in force, for each eye and block."""
    pupil_unit: PupilUnit = "arbitrary"
    size: list[float] | None = None
    _corners: dict[str, list[float]] = field(default_factory=dict)
    _validations: dict[str, float] = field(default_factory=dict)
    _sides: list[str] = field(default_factory=list)
    _count: int = 0

    def samples(self) -> Iterator[pl.DataFrame]:
        """Yield the samples. Only the few other lines are looked at one by one."""
        size = 0
        with open_text(self.path) as handle:
            while text := handle.read(_PART_CHARACTERS) + handle.readline(_PART_CHARACTERS):
                check_size(self.path, size := size + len(text), MAX_STREAMED_BYTES)
                *pieces, rest = _NOT_A_SAMPLE.split(b"\n" + text.encode())
                waiting: list[bytes] = []
                for lines, other in zip(pieces[::2], pieces[1::2], strict=True):
                    waiting.append(lines)
                    if other.startswith(_LAYOUT_LINES):
                        yield from self._parse(b"".join(waiting))
                        waiting = []
                    if other.startswith((b"MSG", b"PUPIL", *_LAYOUT_LINES)):
                        self._note(other.decode())
                yield from self._parse(b"".join([*waiting, rest]))

    def _note(self, line: str) -> None:
        kind, *words = line.split()
        if message := _MESSAGE.match(line):
            # A number before the text says how long ago it happened.
            stamp, delay, text = message.groups()
            self.notes.append(RawNote(self._count, float(stamp) - int(delay or 0), text))
            if coords := _COORDS.match(text):
                self._corners[coords[1]] = [float(number) for number in coords.groups()[1:]]
            elif validation := _VALIDATION.match(text):
                self._validations[validation[1].lower()] = float(validation[2])
        elif kind == "PUPIL":
            self.pupil_unit = "area" if "AREA" in words else "arbitrary"
        elif kind == "SAMPLES" and "GAZE" not in words:
            raise InputError(f"{self.path} has no gaze in pixels; convert it with edf2asc -sg")
        elif kind in ("START", "SAMPLES", "END"):
            self._sides = [side for side in ("left", "right") if side.upper() in words]
        if kind == "START":
            self.blocks.append(self._count)
            self.errors += [self._validations[s] for s in self._sides if s in self._validations]

    def _parse(self, lines: bytes) -> Iterator[pl.DataFrame]:
        if b"\t" not in lines:
            lines = re.sub(rb" +", b"\t", lines)
        if not (self._sides or self.blocks) and (bare := _BARE_SAMPLE.match(lines)):
            self._sides = ["left", "right"] if bare["second"] else ["both"]
        if not self._sides or not lines:
            return
        names = ["time", *(f"{side}_{name}" for side in self._sides for name in _FIELDS)]
        frame = pl.read_csv(
            "\t".join(names).encode() + lines.translate(_DECIMAL_POINTS, b" "),
            separator="\t",
            quote_char=None,
            schema=dict.fromkeys(names, pl.Float64),
            truncate_ragged_lines=True,
            ignore_errors=True,
        )
        # Even a lost sample has a pupil size, so a line without one is torn, or is no sample.
        whole = frame.filter(pl.col("time").is_not_null() & pl.col(names[-1]).is_not_null())
        self._count += whole.height
        if self._count > MAX_SAMPLES:
            raise InputError(f"{self.path} has more than {MAX_SAMPLES} samples; split it")
        if whole.height:
            yield self._from_top_left(whole)

    def _from_top_left(self, frame: pl.DataFrame) -> pl.DataFrame:
        """An experiment may give the tracker any corners, such as PsychoPy's centred ones."""
        corners = self._corners.get("GAZE") or self._corners.get("DISPLAY")
        if not corners:
            return frame
        # Some programs name the last pixel and others the edge, and resolutions are even.
        spans = corners[2] - corners[0], corners[3] - corners[1]
        size = [2 * float(np.ceil(abs(span) / 2)) for span in spans]
        if not all(size):
            return frame
        self.size = self.size or size
        scales = np.sign(spans) * np.divide(self.size, size)
        return frame.with_columns(
            (pl.col(f"^.*_{axis}$") - start) * float(scale)
            for axis, start, scale in zip("xy", corners, scales, strict=False)
        )
