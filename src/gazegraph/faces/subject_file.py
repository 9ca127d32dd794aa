"""The subject's face as a document, which identifies them: for ``save``, and for a restart."""

import base64
import os
from pathlib import Path
from tempfile import mkstemp

import numpy as np
import psutil

from gazegraph.arrays import Floats, unit
from gazegraph.faces.identity import Describer, EdgeDirections, Gallery, load_describer
from gazegraph.files.storage import (
    Document,
    check_format,
    dump_yaml,
    read_yaml,
    refusing_damage,
    stamp_format,
    write_text,
)
from gazegraph.paths import runtime_directory

KIND, VERSION = "subject", 2
_LEVELS = 127
_PREFIX = "face-"


def face_document(describer: Describer, gallery: Gallery) -> Document:
    levels = (np.round(_LEVELS * v / np.abs(v).max()).astype(np.int8) for v in gallery.views)
    views = [base64.b64encode(view.tobytes()).decode() for view in levels]
    return stamp_format(KIND, VERSION, {"described_by": describer.name, "views": views})


def read_face(document: Document, source: object) -> tuple[Describer, Gallery]:
    """Return the face in a document of any version. The first knew only edge directions."""
    with refusing_damage(source):
        check_format(document, KIND, VERSION, source)
        describer = load_describer(document.get("described_by", EdgeDirections.name))
        first, *others = (_view(text, describer.length) for text in document["views"])
    gallery = Gallery(first)
    for view in others:
        gallery.learn(view)
    return describer, gallery


def _view(text: str, length: int) -> Floats:
    levels = np.frombuffer(base64.b64decode(text), np.int8).reshape(length)
    if not levels.any():
        raise ValueError("a view is blank")
    return unit(levels.astype(float))


class Keepsake:
    """A file of this user's alone that holds the face while a node runs. Only its name is sent."""

    def __init__(self) -> None:
        self.name = ""

    def keep(self, document: Document) -> None:
        if not self.name:
            handle, path = mkstemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=runtime_directory())
            os.close(handle)
            self.name = Path(path).name
        write_text(runtime_directory() / self.name, dump_yaml(document), private=True)

    def discard(self) -> None:
        """Delete the file, and those of nodes that were killed."""
        for path in _files():
            if path.name == self.name or not psutil.pid_exists(int(path.name.split("-")[1])):
                path.unlink(missing_ok=True)
        self.name = ""

    @staticmethod
    def left_under(name: str) -> Document | None:
        """Return what a node kept before it was killed."""
        return next((read_yaml(path) for path in _files() if path.name == name), None)


def _files() -> list[Path]:
    return list(runtime_directory().glob(f"{_PREFIX}[0-9]*-*"))
