"""A picture with the limbus and the pupil that were found in it."""

from pathlib import Path

import cv2

from gazegraph.arrays import Pixels
from gazegraph.corneal.limbus.outline import Iris
from gazegraph.files.storage import atomic_write
from gazegraph.views.overlays import BLUE, canvas, draw_ellipse, draw_label


def write_overlay(folder: Path, name: str, pixels: Pixels, found: Iris | None) -> None:
    picture = canvas(pixels)
    if not found:
        draw_label(picture, "no limbus")
    else:
        draw_ellipse(picture, found.ellipse)
        if found.pupil:
            draw_ellipse(picture, found.pupil.ellipse, BLUE)
    with atomic_write(folder / f"{name}.png", private=True) as partial:
        partial.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
