"""Where YuNet's weights lie. Run this module to download them; no node ever does."""

import hashlib
from pathlib import Path

from gazegraph.files.storage import atomic_write
from gazegraph.paths import cache_directory

NAME = "face_detection_yunet_2023mar.onnx"
URL = f"https://huggingface.co/opencv/face_detection_yunet/resolve/main/{NAME}"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
_MAX_BYTES = 2**20
_TIMEOUT_SECONDS = 5


def cached_model() -> Path:
    """Return where the downloaded model lies, if there is one."""
    return cache_directory() / NAME


def download(url: str = URL, sha256: str = SHA256) -> bool:
    """Try once to put the model in the cache, and return whether it is there."""
    from http.client import HTTPException  # nodes import this module, and need no HTTP
    from urllib.request import urlopen

    if not cached_model().exists():
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                content = response.read(_MAX_BYTES)
            if hashlib.sha256(content).hexdigest() == sha256:
                with atomic_write(cached_model()) as partial:
                    partial.write_bytes(content)
        except (OSError, HTTPException):
            return False
    return cached_model().exists()


if __name__ == "__main__" and not download():
    print("The YuNet face model could not be downloaded; Haar cascades will find faces instead.")
