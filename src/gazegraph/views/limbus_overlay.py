"""A picture with the limbus and the pupil that were found in it."""

from pathlib import Path

from gazegraph.arrays import Pixels
from gazegraph.corneal.limbus.outline import Iris
from gazegraph.files.pictures import write_picture
from gazegraph.views.overlays import BLUE, canvas, draw_ellipse, draw_label


def write_overlay(folder: Path, name: str, pixels: Pixels, found: Iris | None) -> None:
    picture = canvas(pixels)
    if not found:
        draw_label(picture, "no limbus")
    else:
        draw_ellipse(picture, found.ellipse)
        if found.pupil:
            draw_ellipse(picture, found.pupil.ellipse, BLUE)
    write_picture(folder / f"{name}.png", picture, private=True)
