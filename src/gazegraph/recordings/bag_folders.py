"""Where in a study's folder the next bag goes."""

import itertools
import re
import shutil
import time
from pathlib import Path

from gazegraph.errors import InputError
from gazegraph.files.storage import PRIVATE_FOLDER
from gazegraph.recordings.bag_writer import is_vacant

_NEEDED_BYTES = 50 * 2**20
_NAME_CHARACTERS = 48


def new_bag_folder(study: str, participant: str, *, may_be_study: bool) -> Path:
    """Return a vacant folder: `study` itself if it may be, or else one named by person and time."""
    directory = Path(study).expanduser().resolve()
    directory.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    if shutil.disk_usage(directory).free < _NEEDED_BYTES:
        raise InputError(f"the disk that holds {directory} is full; free some space")
    if may_be_study and is_vacant(directory):
        return directory
    person = re.sub(r"[^\w-]+", "_", participant).strip("_-")[:_NAME_CHARACTERS] or "recording"
    name = f"{person}_{time.strftime('%Y-%m-%d_%H%M%S')}"
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(directory / name for name in names if not (directory / name).exists())
