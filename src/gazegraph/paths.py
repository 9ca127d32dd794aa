"""Where the package's own files and the user's cached ones lie."""

import os
from pathlib import Path

ROS_PACKAGE = "gazegraph_ros"


def share_directory() -> Path:
    """Return the folder that holds ``msg/``, ``srv/``, ``launch/`` and ``config/``."""
    package = Path(__file__).resolve().parent
    installed = package / "share"
    return installed if installed.is_dir() else package.parents[1]


def cache_directory() -> Path:
    """Return the folder for downloaded models."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gazegraph"


def runtime_directory() -> Path:
    """Return a folder of this user's alone, for files that last as long as a graph runs."""
    base = os.environ.get("XDG_RUNTIME_DIR")
    folder = Path(base) / "gazegraph" if base else cache_directory() / "run"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
