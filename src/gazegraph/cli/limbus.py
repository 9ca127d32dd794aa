"""``gazegraph limbus``: the limbus in eye images and videos."""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.cli._pictures import in_parallel, is_video, read_picture, read_video
from gazegraph.corneal.limbus.finder import find_any_size
from gazegraph.corneal.limbus.measurement import Sighting
from gazegraph.corneal.limbus.tracking import FINDERS, SMALLEST_RADIUS
from gazegraph.errors import InputError
from gazegraph.files.storage import atomic_write, protect_inputs
from gazegraph.files.tables import write_table
from gazegraph.messages.limbus import Ellipse
from gazegraph.views.overlays import BLUE, canvas, draw_ellipse, draw_label

_FRAMES_FOR_SIZE = 25
"""Sightings in a video that settle the radius, if it is not given."""


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="IMAGE", help="eye images, or videos to follow")
    add("--radius", type=float, metavar="PX", help="of the limbus, within 20 %%; else it is sought")
    add("--method", choices=FINDERS, default="default", help="paper: Hough search, particle filter")
    add("--overlays", type=Path, metavar="DIR", help="also draw each result on its image")
    add("--out", type=Path, required=True, metavar="CSV", help="one row for each image or frame")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    files, radius, overlays = arguments.files, arguments.radius, arguments.overlays
    if radius is not None and not SMALLEST_RADIUS <= radius < math.inf:
        raise InputError(f"--radius must be at least {SMALLEST_RADIUS} pixels")
    if radius is None and arguments.method == "paper":
        raise InputError("the paper's method needs the limbus's size; give --radius")
    protect_inputs(arguments.out, files)
    if overlays and any(overlays.resolve() == path.resolve().parent for path in files):
        raise InputError(f"{overlays} holds inputs; give --overlays a folder of its own")

    def measure(number: int) -> list[Ellipse]:
        ellipses = []
        for frame, (pixels, found) in enumerate(_follow(files[number], radius, arguments.method)):
            ellipses.append(found.ellipse if found else Ellipse())
            if overlays:
                _draw(
                    overlays / f"{number:04d}_{files[number].stem}_{frame:05d}.png", pixels, found
                )
        return ellipses

    results = in_parallel(measure, range(len(files)))
    rows = [(p, *row) for p, found in zip(files, results, strict=True) for row in enumerate(found)]
    paths, frames, ellipses = zip(*rows, strict=True)
    names = "cx", "cy", "r_major", "r_minor"
    columns = {name: np.array([getattr(e, name) for e in ellipses]) for name in names}
    valid, angles = np.isfinite(columns["cx"]), np.degrees([e.angle for e in ellipses])
    table = {"file": list(map(str, paths)), "valid": valid, **columns}
    write_table(arguments.out, table | {"angle_deg": angles, "frame": frames}, decimals=3)
    print(f"{arguments.out}: a limbus in {valid.sum()} of {len(valid)} images")


def _follow(
    path: Path, radius: float | None, method: str
) -> Iterator[tuple[Pixels, Sighting | None]]:
    finder, found, sizes = FINDERS[method](), None, []
    for pixels in read_video(path) if is_video(path) else [read_picture(path)]:
        if radius:
            found = finder.find(pixels, radius, found.ellipse if found else None)
        elif found := find_any_size(pixels):
            sizes.append(found.ellipse.r_major)
            radius = float(np.median(sizes)) if len(sizes) == _FRAMES_FOR_SIZE else None
        yield pixels, found


def _draw(path: Path, pixels: Pixels, found: Sighting | None) -> None:
    picture = canvas(pixels)
    if found:
        draw_ellipse(picture, found.ellipse)
        draw_ellipse(picture, found.pupil.ellipse if found.pupil else Ellipse(), BLUE)
    else:
        draw_label(picture, "no limbus")
    with atomic_write(path) as partial:
        partial.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
