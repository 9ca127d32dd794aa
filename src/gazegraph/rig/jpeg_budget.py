"""JPEG at the best quality that a rate of bytes allows."""

from math import log

from gazegraph.arrays import Pixels
from gazegraph.messages.base import SECOND, Header
from gazegraph.messages.camera import CompressedImage
from gazegraph.messages.face import EyeCamera, EyeCrop
from gazegraph.messages.images import compress

_WORST, _BEST = 20, 97
_PERIODS = 1 / 240, 1 / 30
_GAIN = 4
_OVERRUN = 1.05


class JpegBudget:
    """Steers the quality from frame to frame, so that most frames are compressed once."""

    def __init__(self, gigabytes_per_hour: float) -> None:
        self._rate = gigabytes_per_hour * 1e9 / 3600
        self._stamp = 0
        self.quality = 90.0

    def crops(self, header: Header, cuts: list[tuple[EyeCamera, Pixels]]) -> list[EyeCrop]:
        """Return one frame's eyes as they are sent."""
        jpegs = self.compress(header, [pixels for _, pixels in cuts]) if cuts else []
        return [EyeCrop(view, jpeg) for (view, _), jpeg in zip(cuts, jpegs, strict=True)]

    def compress(self, header: Header, pictures: list[Pixels]) -> list[CompressedImage]:
        """Compress one frame's pictures. No frame gets much more than one at 30 Hz would."""
        period = min(max(abs(header.stamp - self._stamp) / SECOND, _PERIODS[0]), _PERIODS[1])
        self._stamp = header.stamp
        while True:
            images = [compress(header, pixels, round(self.quality)) for pixels in pictures]
            size = sum(len(image.data) for image in images)
            accepted = size <= _OVERRUN * self._rate * _PERIODS[1] or self.quality == _WORST
            change = _GAIN * log(self._rate * period / size)
            self.quality += change if accepted else min(3 * change, -1)
            self.quality = min(max(self.quality, _WORST), _BEST)
            if accepted:
                return images
