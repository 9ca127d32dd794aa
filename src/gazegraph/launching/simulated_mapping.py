"""The simulated person's calibration on the infrared rig, for the demo."""

from itertools import product
from pathlib import Path

import numpy as np

from gazegraph.files.storage import write_yaml
from gazegraph.geometry.screen import read_screen
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.infrared.tracking import FeatureTracker
from gazegraph.messages.base import SECOND, Header
from gazegraph.messages.services import Empty, PointRequest
from gazegraph.paths import share_directory
from gazegraph.sim.scene import INFRARED_CAMERA, LIGHTS
from gazegraph.sim.stills import infrared_still
from gazegraph.stages.gaze_mapper import GazeMapper, GazeMapperParameters

SCREEN_FILE = share_directory() / "config" / "sim" / "infrared_screen.yaml"
_GRID = list(product([0.05, 0.35, 0.65, 0.95], [0.05, 0.5, 0.95]))
_FRAMES_PER_LOOK = 3


def simulated_geometry() -> tuple[tuple[float, float], tuple[float, ...]]:
    """Return ``gaze_mapper``'s `camera` and `lights` for the simulated rig."""
    screen = read_screen(SCREEN_FILE)
    x, y = screen.hits(-np.array(screen.viewer)).tolist()
    return (x, y), tuple(LIGHTS.ravel().tolist())


def write_simulated_mapping(path: Path, seed: int = 0) -> None:
    """Calibrate as a lab would: the real detector and node, on rendered looks at a grid."""
    camera, lights = simulated_geometry()
    mapper = GazeMapper(GazeMapperParameters(str(SCREEN_FILE), camera=camera, lights=lights))
    tracker, info = FeatureTracker(), INFRARED_CAMERA.camera_info()
    with Pipeline([mapper]) as pipeline:
        for look, (x, y) in enumerate(_GRID, start=1):
            for frame in range(_FRAMES_PER_LOOK):
                seconds = look + frame / 10
                pixels = infrared_still(x, y, seed, seconds).pixels
                header = Header(round(seconds * SECOND), INFRARED_CAMERA.frame_id)
                pipeline.send(topics.EYE_FEATURES, tracker.track(header, pixels, info))
            mapper.endpoints["add_point"].handle(PointRequest(screen_x=x, screen_y=y))
        mapper.endpoints["solve"].handle(Empty())
    write_yaml(path, mapper.calibration() or {})
