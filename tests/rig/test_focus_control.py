import numpy as np
import pytest

from gazegraph.geometry.motion import Motion
from gazegraph.rig.focus_control import FocusControl, eye_depth
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.lens_boards import SimulatedMotor

CAMERA = load_rig().narrow[0]
MOTOR = CAMERA.motor("scf4")


def run(method, depth, seconds=6):
    """Return the blur four times a frame, and the number of commands, in simulated time."""
    noise, now, blurs, commands = np.random.default_rng(0), 0.0, [], 0
    target = MOTOR.position(CAMERA.lens.extension(depth(0)))
    motor = SimulatedMotor(MOTOR, target, lambda: now)
    control = FocusControl(CAMERA, MOTOR, method, dead_band_px=0.3, rest=0.5)
    for tick in range(seconds * 120):
        now = tick / 120
        if tick % 4 == 0:
            control.observe(now - 0.02, depth(now - 0.02) + noise.normal(0, 0.001))
            if (position := control.command(now, target)) is not None:
                motor.follow(target := position)
                commands += 1
        sharp = CAMERA.lens.focus_distance(MOTOR.extension(motor.position()))
        blurs.append(CAMERA.lens.blur_disc_px(depth(now), sharp))
    return np.array(blurs), commands


def test_prediction_at_least_halves_the_papers_defocus():
    ours, paper = (
        run(m, lambda t: 0.5 + 0.075 * np.sin(np.pi * t))[0] for m in ("predictive", "paper")
    )
    assert ours.mean() < paper.mean() / 2


def test_a_step_settles_without_overshoot():
    blurs, _ = run("predictive", lambda t: 0.47 + 0.06 * (t > 1), seconds=3)
    assert blurs[round(1.25 * 120) :].max() < 2


def test_the_motor_rests_for_a_still_head():
    assert run("predictive", lambda t: 0.5)[1] < run("paper", lambda t: 0.5)[1] / 4


def test_a_lost_face_is_not_chased():
    control = FocusControl(CAMERA, MOTOR, "predictive", dead_band_px=0.3, rest=0.5)
    for frame in range(10):
        control.observe(frame / 30, 0.5 + 0.01 * frame)
    control.observe(0.4, np.nan)
    assert control.command(5, 32000) == pytest.approx(MOTOR.position(CAMERA.lens.extension(0.59)))
    assert np.isnan(control.distance)


def test_motion_starts_again_when_time_runs_back():
    motion = Motion()
    for frame in range(10):
        motion.update(100 + frame / 30, np.array([0.5 + 0.005 * frame]))
    motion.update(3, np.array([0.55]))
    assert motion.at(3.1) == pytest.approx(0.55)


def test_the_eye_in_view_sets_the_focus():
    assert eye_depth(CAMERA, np.array([[0.09, 0, 0.53], [0.03, 0, 0.5]])) == 0.5
