"""Heat maps and scan paths over a stimulus, with its areas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import cv2
import matplotlib as mpl
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gazegraph.analysis.hits import stimulus_key
from gazegraph.analysis.log import Log
from gazegraph.analysis.stimulus_gaze import StimulusGaze
from gazegraph.arrays import Floats, Pixels
from gazegraph.attention.targets_file import TargetsFile
from gazegraph.errors import InputError
from gazegraph.files.folders import find_files
from gazegraph.files.pictures import is_picture, read_picture
from gazegraph.geometry.areas import Area
from gazegraph.views.palette import SERIES, bgr

T = TypeVar("T")

WIDTH = 960
_ASPECTS = 0.25, 6
_BLANK, _WHITE, _INK = 240, (255, 255, 255), (51, 39, 29)
_BLUR_WIDTHS = 0.014
"""About half a degree on a usual screen, as is a good tracker's error."""
_OPACITY = 0.8
_RADIUS_OF_A_SECOND, _RADII = 26, (9, 40)
_FONT_SIZE = 20


@dataclass(frozen=True)
class Backdrops:
    """Each stimulus's picture, by `stimulus_key`, and the file that places it and its areas."""

    files: dict[str, Path]
    targets: TargetsFile

    @classmethod
    def find(cls, folder: Path | str | None, targets: TargetsFile | None) -> "Backdrops":
        files: dict[str, Path] = {}
        for path in find_files([Path(folder)], is_picture, "pictures") if folder else ():
            if (first := files.setdefault(stimulus_key(path.name), path)) != path:
                raise InputError(f"{first} and {path} are pictures of one stimulus; remove one")
        return cls(files, targets or TargetsFile())

    def note_missing(self, stimuli: Iterable[str], log: Log) -> None:
        missing = [name for name in stimuli if _picture_key(name) not in self.files]
        log.note(
            "no picture was found for the stimuli", *filter(None, missing if self.files else ())
        )

    def draw(self, stimulus: str, gaze: StimulusGaze) -> tuple[Pixels, Pixels]:
        """Return the heat map and the scan paths."""
        size = np.array([WIDTH, round(WIDTH / float(np.clip(gaze.aspect, *_ASPECTS)))])
        backdrop = self._backdrop(stimulus, size)
        named = self.targets.targets | (_of(self.targets.stimuli, stimulus) or {})
        areas = {name: area for name, area in named.items() if isinstance(area, Area)}
        heat = _with_areas(_with_heat(backdrop, gaze.seconds), areas)
        return heat, _with_paths(_with_areas(backdrop, areas), gaze.paths)

    def _backdrop(self, stimulus: str, size: Floats) -> Pixels:
        canvas = np.full((*size[::-1], 3), _BLANK, np.uint8)
        if _picture_key(stimulus) not in self.files:
            return canvas
        picture = read_picture(self.files[_picture_key(stimulus)], cv2.IMREAD_COLOR)
        own = np.array(picture.shape[1::-1])
        fitted = (size + np.outer([-1, 1], own * min(size / own))) / 2
        place = _of(self.targets.pictures, stimulus)
        low, high = np.rint(place.corners[0] * size if place else fitted)
        shown = cv2.resize(
            picture, np.maximum(high - low, 1).astype(int), interpolation=cv2.INTER_AREA
        )
        move = np.column_stack([np.eye(2), low])
        return np.asarray(cv2.warpAffine(shown, move, size.tolist(), borderValue=(_BLANK,) * 3))


def _picture_key(stimulus: str) -> str:
    return stimulus_key(stimulus).rpartition("/")[2]


def _of(by_name: dict[str, T], stimulus: str) -> T | None:
    alike = (own for name, own in by_name.items() if stimulus_key(name) == stimulus_key(stimulus))
    return by_name.get(stimulus) or next(alike, None)


def _with_heat(picture: Pixels, seconds: Floats) -> Pixels:
    heat = cv2.resize(seconds.astype(np.float32), picture.shape[1::-1])
    heat = cv2.GaussianBlur(heat, (0, 0), _BLUR_WIDTHS * WIDTH)
    level = np.sqrt(heat.clip(0) / (heat.max() or 1))
    colours = cv2.applyColorMap((255 * level).astype(np.uint8), cv2.COLORMAP_TURBO)
    opacity = (_OPACITY * (2 * level).clip(max=1)).astype(np.float32)
    return np.asarray(cv2.blendLinear(colours, picture, opacity, 1 - opacity))


def _with_areas(picture: Pixels, areas: dict[str, Area]) -> Pixels:
    """One that moves is drawn where it starts, with its way to the dot where it ends."""
    picture, size, labels = picture.copy(), np.array(picture.shape[1::-1]) - 1, []
    for name, area in areas.items():
        outline = np.rint(area.outline() * size).astype(np.int32)
        way = np.rint(area.corners.mean(axis=1) * size).astype(np.int32)
        for colour, width in ((_WHITE, 4), (_INK, 2)):
            cv2.polylines(picture, [outline], True, colour, width, cv2.LINE_AA)
            if len(way) > 1:
                cv2.polylines(picture, [way], False, colour, width // 2, cv2.LINE_AA)
                cv2.circle(picture, way[-1].tolist(), width + 2, colour, cv2.FILLED, cv2.LINE_AA)
        top = np.array([outline[:, 0].mean(), outline[:, 1].min() + _FONT_SIZE])
        labels.append((top.clip(_FONT_SIZE, size - _FONT_SIZE), " ".join(name.split())))
    return _with_labels(picture, labels, _FONT_SIZE)


def _with_paths(picture: Pixels, paths: Sequence[Floats]) -> Pixels:
    """A disc's area is its fixation's length. One person's fixations are numbered."""
    size, marks, labels = np.array(picture.shape[1::-1]), picture.copy(), []
    for colour, path in zip(map(bgr, SERIES), paths, strict=False):
        path = path[np.isfinite(path).all(axis=1)]
        points = np.rint(path[:, :2].clip(-1, 2) * size).astype(np.int32)
        radii = (_RADIUS_OF_A_SECOND * np.sqrt(path[:, 2])).clip(*_RADII).astype(int)
        cv2.polylines(marks, [points], False, colour, 2, cv2.LINE_AA)
        for point, radius in zip(points.tolist(), radii.tolist(), strict=True):
            cv2.circle(marks, point, radius, colour, cv2.FILLED, cv2.LINE_AA)
            cv2.circle(marks, point, radius, _WHITE, 1, cv2.LINE_AA)
        labels = [(point, str(number)) for number, point in enumerate(points, 1)]
    blended = np.asarray(cv2.addWeighted(marks, _OPACITY, picture, 1 - _OPACITY, 0), np.uint8)
    return _with_labels(blended, labels if len(paths) == 1 else [], 2 * _FONT_SIZE // 3)


def _with_labels(picture: Pixels, labels: Sequence[tuple[Floats, str]], size: int) -> Pixels:
    """OpenCV's own fonts have only ASCII."""
    image = Image.fromarray(picture)
    draw = ImageDraw.Draw(image)
    for (x, y), text in labels:
        draw.text((x, y), text, _INK, _font(size), "mm", stroke_width=2, stroke_fill=_WHITE)
    return np.array(image)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(f"{mpl.get_data_path()}/fonts/ttf/DejaVuSans.ttf", size)
