"""The simulated people on whom SacCalib's stock forest was trained."""

import numpy as np

from gazegraph.recalibration.training import TargetSession
from gazegraph.sim.tobii_viewer import Viewer

_PEOPLE, _SECONDS, _RATE = 12, 40, 300


def simulated_sessions() -> list[TargetSession]:
    times, sessions = np.arange(_SECONDS * _RATE) / _RATE, []
    for seed in range(_PEOPLE):
        viewer = Viewer(seed=seed)
        measured = viewer.take(times)
        points = measured.points.mean(0)
        sessions.append(TargetSession.from_samples(viewer.screen, times, points, measured.truth))
    return sessions
