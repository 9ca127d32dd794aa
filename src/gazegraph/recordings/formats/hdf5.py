"""Read the HDF5 file of PsychoPy's ioHub."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gazegraph.errors import InputError
from gazegraph.files.headers import Header
from gazegraph.files.tables import Table
from gazegraph.recordings.formats import iohub
from gazegraph.recordings.formats.layout import squeeze
from gazegraph.recordings.formats.raw import MAX_SAMPLES, RawGaze, RawNote
from gazegraph.recordings.formats.tables import choose_columns, read_samples
from gazegraph.recordings.gaze_samples import GazeOptions, UnknownFormatError

SUFFIXES = ".hdf5", ".h5"
_EVENTS = "data_collection/events"
_SAMPLES = "BinocularEyeSampleEvent", "GazepointSampleEvent", "MonocularEyeSampleEvent"


def read(path: Path, options: GazeOptions) -> RawGaze:
    samples, notes = _events(path)
    header = Header(path, [squeeze(name) for name in samples.columns], samples.columns, "", 0)
    columns = choose_columns(header, iohub.LAYOUTS, options)
    if not columns:
        raise UnknownFormatError(f"{path} has no gaze among its eye samples")
    cells = samples.rename({name: str(index) for index, name in enumerate(samples.columns)})
    raw = read_samples([Table(header, cells)], columns[0])
    raw.notes = notes
    return raw


def original(path: Path, options: GazeOptions) -> pl.DataFrame:
    return _events(path)[0].cast(pl.String)


def _events(path: Path) -> tuple[pl.DataFrame, list[RawNote]]:
    """Return the table of samples, and the experiment's messages."""
    import h5py

    try:
        with h5py.File(path, "r") as file:
            found = (file.get(f"{_EVENTS}/eyetracker/{name}", ()) for name in _SAMPLES)
            samples: Any = max(found, key=len)
            if not len(samples):
                raise UnknownFormatError(f"{path} has no eye samples from PsychoPy's ioHub")
            if len(samples) > MAX_SAMPLES:
                raise InputError(f"{path} has more than {MAX_SAMPLES} samples; split it")
            messages = file.get(f"{_EVENTS}/experiment/MessageEvent", np.empty(0))[()]
            notes = [RawNote(0, m["time"], m["text"].decode(errors="replace")) for m in messages]
            return pl.DataFrame(samples[()]), notes
    except OSError as error:
        raise InputError(f"cannot read {path} as HDF5: {error}") from None
