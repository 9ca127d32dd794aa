"""What ``track`` found in one file."""

import shutil
import weakref
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import quote

import polars as pl

from gazegraph.analysis.tracking.rows import DAMAGED, FRAME_COLUMNS, LOOK_COLUMNS, Row, to_frame
from gazegraph.attention.audience import person_target
from gazegraph.corneal.lights.room import Room
from gazegraph.corneal.profile import Profile
from gazegraph.files.storage import Document
from gazegraph.files.tables import write_parts

_ROWS_IN_A_PART = 2000


class Tracked:
    """The rows wait on disk, so that an hour of video takes no more memory than a minute.

    `looks` holds a video's steadied looks. `notes` name what could not be read or calibrated.
    """

    def __init__(self, source: Path, room: Room, own_columns: tuple[str, ...] = ()) -> None:
        self.source, self._room = source, room
        self.profiles: dict[str, Profile] = {}
        """Of the people whom a frames table calibrated."""
        self.looks = to_frame([], LOOK_COLUMNS)
        self.notes: list[str] = []
        self._columns = FRAME_COLUMNS | dict.fromkeys(own_columns, pl.String)
        self._folder = mkdtemp(prefix="gazegraph-")
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._parts: list[Path] = []
        self._rows: list[Row] = []
        self._damaged: list[tuple[int, float | None]] = []
        self._joined: dict[str, str] = {}
        self._subject = ""

    def add(self, rows: list[Row]) -> None:
        self._rows += rows
        self._damaged += [(row["frame"], row["t_s"]) for row in rows if row["status"] == DAMAGED]
        if len(self._rows) >= _ROWS_IN_A_PART:
            self._parts.append(Path(self._folder, f"{len(self._parts)}.arrow"))
            to_frame(self._rows, self._columns).write_ipc(self._parts[-1])
            self._rows = []

    def conclude(self, subject: int, joined: Mapping[int, int], looks: list[Row]) -> None:
        """Say who the subject was, and which ids turned out to be an earlier person's."""
        self._joined = {str(later): str(earlier) for later, earlier in joined.items()}
        self._subject = str(subject)
        self.looks = self._renamed(to_frame(looks, LOOK_COLUMNS), "target")
        stretches = groupby(enumerate(self._damaged), lambda pair: pair[1][0] - pair[0])
        for _, stretch in stretches:
            frames = [frame for _, frame in stretch]
            (first, start), (last, end) = frames[0], frames[-1]
            self.notes.append(f"frames {first} to {last} ({start:.2f} to {end:.2f} s) are damaged")

    def parts(self) -> Iterator[pl.DataFrame]:
        """Yield the table of `to_frame` a few thousand rows at a time."""
        stored = (pl.read_ipc(path.read_bytes()) for path in self._parts)
        for parts in (stored, [to_frame(self._rows, self._columns)]):
            for part in (self._renamed(part, "look") for part in parts):
                is_subject = pl.col("person") == self._subject
                yield part.with_columns(subject=is_subject) if self._subject else part

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each person in each frame, and one for each frame with nobody."""
        return pl.concat(self.parts())

    def write(self, path: Path | str) -> None:
        """Write that table as CSV, and any looks beside it as ``<stem>.looks.csv``."""
        write_parts(Path(path), self.parts())
        looks = Path(path).with_suffix(".looks.csv")
        if self.looks.is_empty():
            looks.unlink(missing_ok=True)
        else:
            write_parts(looks, [self.looks])

    def learnt(self) -> dict[str, Document]:
        """Return the room's lights, if any showed, and the profiles, under names fit for files."""
        known = {f"profile-{quote(who, safe='')}": own for who, own in self.profiles.items()}
        room = {"room": self._room.to_document()} if self._room.patterns else {}
        return room | {name: profile.to_document() for name, profile in known.items()}

    def _renamed(self, table: pl.DataFrame, target: str) -> pl.DataFrame:
        heads = {person_target(int(a)): person_target(int(b)) for a, b in self._joined.items()}
        if not heads:
            return table
        return table.with_columns(
            pl.col("person").replace(self._joined), pl.col(target).replace(heads)
        )
