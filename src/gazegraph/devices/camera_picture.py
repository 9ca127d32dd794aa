"""Whether a camera's picture is usable: not dark, burnt out, blurred or mere noise."""

from dataclasses import dataclass

import cv2
import numpy as np

from gazegraph.arrays import Pixels

_DARK = 40
_BURNT = 250
_BLURRED = 9.0
_WIDE_STEP = 16


@dataclass(frozen=True)
class Picture:
    """Grey levels of the 10th and 95th percentiles, and the sharpest edge's width in pixels."""

    shadows: float
    highlights: float
    edge_width: float
    is_noise: bool

    @classmethod
    def measure(cls, pixels: Pixels) -> "Picture":
        grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        sample = grey[::8, ::8]
        shadows, highlights = np.percentile(sample, [10, 95])
        if min(grey.shape) <= _WIDE_STEP:
            return cls(shadows, highlights, 0.0, False)
        # Neighbouring pixels differ as much as distant ones only in noise.
        roughness = cv2.absdiff(grey[::8, 1:], grey[::8, :-1]).mean()
        smooth = np.asarray(cv2.blur(grey, (3, 3)), np.uint8)
        width = 2 * _largest_step(smooth, _WIDE_STEP) / max(_largest_step(smooth, 2), 1)
        return cls(shadows, highlights, width, bool(roughness > max(0.8 * sample.std(), 20)))

    @property
    def flaw(self) -> str:
        """What is wrong and how to mend it, or nothing."""
        if self.is_noise:
            return "sends noise instead of a picture; check its cable and pixel_format"
        if self.highlights < _DARK:
            return "is dark; uncover the lens, add light, or raise exposure or gain"
        if self.shadows > _BURNT:
            return "is overexposed; lower exposure or gain"
        if self.edge_width > _BLURRED:
            return "is blurred; focus or clean the lens"
        return ""


def _largest_step(grey: Pixels, distance: int) -> float:
    across = cv2.norm(grey[:, distance:], grey[:, :-distance], cv2.NORM_INF)
    return max(across, cv2.norm(grey[distance:], grey[:-distance], cv2.NORM_INF))
