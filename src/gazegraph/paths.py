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
