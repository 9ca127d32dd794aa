"""Sort the rows of a gaze table into samples, messages and other text."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from gazegraph.arrays import Floats, Mask
from gazegraph.errors import InputError
from gazegraph.files.cells import is_damage_slight
from gazegraph.files.numerals import Reading, read_numbers
from gazegraph.files.tables import Table
from gazegraph.recordings.formats.columns import GazeColumns
from gazegraph.recordings.formats.layout import FLAGS, Validity
from gazegraph.recordings.formats.raw import Labels, RawNote
from gazegraph.recordings.formats.validity import WORDS

_DISTANCES_MM = 100, 3000
_DISTANCE_EVERY = 10
_MM_PER_METRE = 1000
_NO_MESSAGE = "", "0"
_TIME_OF_DAY = (
    r"^(?:(?<day>\d{4}-\d\d-\d\d)[T ])?"
    r"(?<hours>\d\d?):(?<minutes>\d\d):(?<seconds>\d\d(?:[.,]\d+)?)"
    r"(?:Z|[-+]\d\d:?\d\d)?$"
)


class Rows:
    """One part of a table. Its samples are the rows in `are_samples`."""

    def __init__(self, part: Table, columns: GazeColumns, time: str | None) -> None:
        self._part, self._columns = part, columns
        stamps = _stamps(part, time) if time else Reading(np.full(len(part), np.nan))
        readings = {eye: self._vectors(keys, 2) for eye, keys in columns.gaze.items()}
        self._stamps, self._text_lines = stamps.values, np.zeros(len(part), bool)
        self._text_lines[stamps.unread] = True
        # Each axis lies unbroken in memory, which speeds all that follows.
        self._gaze = {e: np.vstack([r.values.T for r in own]).T for e, own in readings.items()}
        seen = np.any([np.isfinite(g[:, 0] + g[:, 1]) for g in self._gaze.values()], axis=0)
        stamped = np.isfinite(self._stamps)
        is_timed = bool(stamped.any() or seen[stamps.unread].any())
        unstamped = np.flatnonzero(seen & ~stamped & is_timed)
        if time and not is_damage_slight(len(unstamped), len(part)):
            raise part.error(time, unstamped[0], "is no timestamp, though the row has gaze")
        self.are_samples = np.asarray(
            (seen | self._are_lost_samples(readings)) & (stamped | (not is_timed))
        )
        for eye, own in readings.items():
            for key, reading in zip(columns.gaze[eye], own, strict=True):
                self._checked(key, reading)
        for key in columns.eye:
            if 2 * _changes(part.text(key))[1:].sum() > len(part):
                raise InputError(
                    f"{part.path} has a row for each eye; keep one eye's rows, or give each eye "
                    "its own columns, such as left_x"
                )

    def arrays(self) -> dict[str, Floats]:
        """Return the samples' numbers by name."""
        columns = self._columns
        arrays: dict[str, Any] = {
            "time": self._stamps,
            "row": self._part.rows_before + np.arange(len(self._part)),
        }
        for eye, gaze in self._gaze.items():
            arrays[eye] = gaze
            for key in columns.validity.get(eye, ()):
                if rule := columns.layout.validity_rule:
                    self._drop_invalid(eye, gaze, rule)
                else:
                    arrays[f"{eye} validity"] = self._codes(key, WORDS, gaze).astype(np.float32)
        if columns.origin:
            places = [
                self._numbers(keys, 3) + 0 * arrays[e][:, :1] for e, keys in columns.origin.items()
            ]
            arrays["origin"] = (np.mean(places, axis=0) / _MM_PER_METRE).astype(np.float32)
        for eye, (key,) in columns.pupil.items():
            arrays[f"{eye} pupil"] = self._checked(key, self._pupil(key)).astype(np.float32)
        if columns.target:
            arrays["target"] = self._numbers(columns.target, 2)
            arrays["target"][(arrays["target"] == -1).all(axis=1)] = np.nan
        if not self.are_samples.all():
            arrays = {name: values[self.are_samples] for name, values in arrays.items()}
        if columns.distances:
            distances = self._numbers(columns.distances, len(columns.distances))[::_DISTANCE_EVERY]
            low, high = _DISTANCES_MM
            arrays["distance"] = distances[(distances > low) & (distances < high)]
        return arrays

    def notes(self) -> Iterator[RawNote]:
        """Yield the messages. One that stays in the rows of the samples counts once."""
        part, columns = self._part, self._columns
        if len(columns.message_cells) == 2 and not self.are_samples.all():
            time, text = columns.message_cells
            stamps = part.reading(time).values
            yield from self._notes(stamps, part.text(text), ~self.are_samples & np.isfinite(stamps))
        if columns.message:
            cells = pl.DataFrame({key: part.text(key) for key in columns.message})
            texts = cells.select(
                pl.concat_str(pl.all(), separator=" ").str.strip_chars()
            ).to_series()
            yield from self._notes(
                self._stamps, texts, (_changes(texts) | ~self.are_samples) & ~self._text_lines
            )

    def labels(self) -> Iterator[Labels]:
        """Yield the labels of the first sample, and of each at which one changes."""
        groups = self._columns.trial, self._columns.stimulus, self._columns.condition
        if not any(groups):
            return
        rows = np.flatnonzero(self.are_samples)
        texts = [self._part.text(keys[0]).gather(rows) if keys else None for keys in groups]
        changes = [_changes(text) for text in texts if text is not None]
        for index in np.flatnonzero(np.any(changes, axis=0)).tolist():
            cells = (None if text is None else text[index] for text in texts)
            yield Labels(self._part.rows_before + int(rows[index]), *cells)

    def names(self, keys: list[str]) -> set[str]:
        """Return what the samples have in a column, if it is there, but for a torn row's."""
        found: set[str] = set()
        for key in keys:
            counts = self._part.text(key).filter(self.are_samples).value_counts()
            may_be_torn = is_damage_slight(1, self.are_samples.sum())
            found |= {name for name, count in counts.rows() if count > 1 or not may_be_torn}
        return found - {""}

    def _notes(self, stamps: Floats, texts: pl.Series, rows: Mask) -> Iterator[RawNote]:
        rows = rows & ~texts.is_in(_NO_MESSAGE).to_numpy()
        for row in np.flatnonzero(rows).tolist():
            text = texts[row].removeprefix("# Message:").strip()
            yield RawNote(self._part.rows_before + row, stamps[row], text)

    def _are_lost_samples(self, readings: Mapping[str, list[Reading]]) -> Mask:
        """Tell lost samples from the other rows without gaze."""
        part, columns = self._part, self._columns
        for key, pattern in columns.sample_rows.items():
            if key in part:
                return np.asarray(part.text(key).str.contains(pattern).to_numpy())
        lost = np.ones(len(part), bool)
        if columns.layout.has_event_rows:
            if columns.validity:
                lost = np.any([part.filled(*keys) for keys in columns.validity.values()], axis=0)
            for key in columns.message:
                lost &= ~part.filled(key)
        for eye, (x, *_) in readings.items():  # a line of text may reach into the column of x
            if len(x.unread):
                lost[x.unread] &= part.filled(columns.gaze[eye][-1])[x.unread]
        return lost

    def _codes(self, key: str, words: Mapping[str, float], gaze: Floats) -> Floats:
        """Read a column of validity. Beside gaze, an unknown word may mean anything."""
        reading = self._part.reading(key, words)
        unknown = reading.unread[np.isfinite(gaze[reading.unread, 0])]
        if not is_damage_slight(len(unknown), len(self._part)):
            raise self._part.error(key, unknown[0], "is neither 1 (valid) nor 0")
        # A row that has gaze but breaks off before its validity may be torn within a number.
        torn = np.flatnonzero(np.isnan(reading.values) & np.isfinite(gaze[:, 0]))
        if is_damage_slight(len(torn), len(self._part)):
            gaze[torn] = np.nan
        return reading.values

    def _drop_invalid(self, eye: str, gaze: Floats, rule: Validity) -> None:
        (key,) = self._columns.validity[eye]
        codes = self._codes(key, rule.words, gaze)
        rejected = ~(rule.accepts(codes, eye) | np.isnan(codes))
        # Where codes stand in the place of flags, 0 would be the best and not the worst.
        strange = self.are_samples & (codes > 1)
        if rule is FLAGS and strange.any() and not (codes == 1).sum() > strange.sum():
            raise self._part.error(key, int(strange.argmax()), "is neither 1 (valid) nor 0")
        gaze[rejected] = np.nan

    def _pupil(self, key: str) -> Reading:
        """No pupil has thousands of millimetres, so there 3,214 is in no doubt."""
        if self._columns.pupil_unit != "mm":
            return self._part.reading(key)
        return read_numbers(self._part.text(key).str.replace(",", ".", literal=True), None, {})

    def _vectors(self, keys: list[str], size: int) -> list[Reading]:
        if len(keys) == size:
            return [self._part.reading(key) for key in keys]
        return [self._part.tuples(keys[0], size)]

    def _numbers(self, keys: list[str], size: int) -> Floats:
        pairs = zip(keys, self._vectors(keys, size), strict=True)
        return np.column_stack([self._checked(key, reading) for key, reading in pairs])

    def _checked(self, key: str, reading: Reading) -> Floats:
        """Take a word, or a few garbled cells, for missing numbers, and refuse any more."""
        rows = reading.unread[self.are_samples[reading.unread]]
        if len(rows):
            garbled = rows[self._part.text(key).gather(rows).str.contains(r"\d").to_numpy()]
            if not is_damage_slight(len(garbled), len(self._part)):
                raise self._part.error(key, garbled[0], "is not a number")
        return reading.values


def _stamps(part: Table, time: str) -> Reading:
    """Read numbers, or times such as ``2024-05-17 10:30:00.125`` or ``10:30:00.125`` as seconds."""
    stamps = part.reading(time)
    if 2 * len(stamps.unread) <= len(part):
        return stamps
    fields = part.text(time).str.extract_groups(_TIME_OF_DAY).struct.unnest()
    day = pl.col("day").str.to_date("%Y-%m-%d", strict=False).cast(int).fill_null(0)
    hours, minutes = (pl.col(name).cast(int) for name in ("hours", "minutes"))
    seconds = pl.col("seconds").str.replace(",", ".").cast(float)
    values = fields.select(((day * 24 + hours) * 60 + minutes) * 60 + seconds).to_series()
    return Reading(values.to_numpy(), stamps.unread[values.is_null().to_numpy()[stamps.unread]])


def _changes(texts: pl.Series) -> Mask:
    return np.asarray(texts.ne_missing(texts.shift()).to_numpy())
