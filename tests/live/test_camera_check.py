"""What ``doctor`` says of an outside driver's frames."""

import numpy as np
import pytest

from gazegraph.live.camera_check import Heard
from gazegraph.messages.base import SECOND, Header
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.diagnostics import Level
from gazegraph.messages.images import from_array
from gazegraph.rig.rig_file import load_rig


@pytest.mark.parametrize(
    ("frames", "infos", "is_calibrated", "level", "words"),
    [
        (range(30), range(30), True, Level.OK, "4x2 mono8 at 30 Hz"),
        (range(0, 30, 2), range(30), True, Level.ERROR, "50% of its frames arrive"),
        ([], range(30), True, Level.ERROR, "no frames arrive; start the driver with"),
        (range(30), [], True, Level.ERROR, "no camera_info"),
        (range(30), range(30), False, Level.ERROR, "not calibrated"),
    ],
)
def test_the_verdict(frames, infos, is_calibrated, level, words):
    heard = Heard()
    for frame in frames:
        heard.keep(from_array(Header(frame * SECOND // 30), np.zeros((2, 4), np.uint8)))
    lens = {"k": load_rig().wide.camera_info().k} if is_calibrated else {}
    heard.infos += [CameraInfo(Header(frame * SECOND // 30), 2, 4, **lens) for frame in infos]
    found, text = heard.verdict()
    assert found == level
    assert words in text
