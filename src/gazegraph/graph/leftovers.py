"""State that outlives a killed node, and the clearing of what a killed graph left behind."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from gazegraph.paths import runtime_directory

LAUNCHED_VARIABLE = "GAZEGRAPH_LAUNCHED"
"""Set by the launch files: the parent process is a launcher that restarts its nodes."""
SUPERVISED_VARIABLE = "GAZEGRAPH_SUPERVISED"
"""Set by our own launcher, which stops the graph when a node ends with the status `REFUSED`."""
REFUSED = 78
SHARED_MEMORY = Path("/dev/shm")
_CREATION_SECONDS = 2


def launch_directory(launcher: int | None = None) -> Path:
    """Return the folder that all lives of one launcher's nodes share, and no other launch."""
    folder = runtime_directory() / _folder_name(launcher or os.getppid())
    folder.mkdir(exist_ok=True)
    return folder


def _folder_name(pid: int) -> str:
    """Process ids are used again, so the name also holds the start time in ticks since boot."""
    started = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
    return f"launch-{pid}-{started}"


def reclaim() -> None:
    """Remove the state of launches that have ended, and Fast DDS segments that nobody holds."""
    import fcntl  # absent on Windows, where this module is imported but no node runs

    for folder in runtime_directory().glob("launch-*"):
        with suppress(FileNotFoundError, ProcessLookupError):
            if _folder_name(int(folder.name.split("-")[1])) == folder.name:
                continue
        shutil.rmtree(folder, ignore_errors=True)
    # The owner of a segment holds this lock for as long as it lives.
    for lock in SHARED_MEMORY.glob("fast*_" + "[0-9a-f]" * 16 + "_el"):
        with suppress(OSError), lock.open("rb") as handle:
            if time.time() - lock.stat().st_mtime > _CREATION_SECONDS:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                lock.with_name(lock.name.removesuffix("_el")).unlink(missing_ok=True)
                lock.unlink()
