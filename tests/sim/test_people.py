"""The real networks find the drawn people, tell them apart and read their gaze."""

import numpy as np
import pytest

from gazegraph.arrays import angle_between
from gazegraph.faces.tracker import FaceTracker
from gazegraph.geometry.vectors import rotate
from gazegraph.messages.base import SECOND, Status
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.scene import Scene
from gazegraph.sim.settings import Simulation
from gazegraph.sim.stills import people_still


@pytest.mark.parametrize(("method", "limit_deg"), [("auto", 9), ("landmarks", 10)])
def test_two_people_before_a_panning_camera_keep_their_ids_and_show_their_gaze(method, limit_deg):
    tracker, seen = FaceTracker(method=method), {}
    for frame in range(24):
        still = people_still(frame / 5, people=2, pan_deg=5)
        for person in tracker.update(still.pixels, still.camera_info).people:
            truth = still.truths[person.head.position[0] - person.head.position[2] * 0.12 > 0]
            if person.status == truth.status == Status.VALID:
                error = angle_between(np.array(person.direction), np.array(truth.direction))
                seen.setdefault(person.id, []).append(np.degrees(error))
    assert len(seen) == 2
    for errors in seen.values():
        assert len(errors) > 18
        assert np.median(errors) < limit_deg


def test_depth_is_the_eyes_with_noise_and_holes():
    still = people_still(1.0, people=3)
    for truth in still.truths:
        u, v, _ = still.camera_info.image_matrix() @ truth.origin / truth.origin[2]
        patch = still.depth[round(v) - 4 : round(v) + 5, round(u) - 4 : round(u) + 5]
        assert np.median(patch) / 1000 == pytest.approx(truth.origin[2], abs=0.008)
    assert 0.01 < np.mean(still.depth == 0) < 0.05


def test_the_rooms_pose_undoes_the_pan():
    scene, stamp = Scene.named("sim_people", load_rig(), Simulation(pan_deg=20)), 2 * SECOND
    resting, panned = (one.frame.from_parent(np.zeros(3)) for one in (scene, scene.at(stamp)))
    assert np.degrees(angle_between(resting, panned)) == pytest.approx(20, abs=0.1)
    pose = scene.room_pose(stamp).transform
    assert rotate(pose.rotation, tuple(resting)) == pytest.approx(panned)
