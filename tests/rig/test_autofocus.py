"""The node against simulated boards on pseudo-terminals."""

import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from gazegraph.devices.lens import open_lens
from gazegraph.errors import DeviceError
from gazegraph.graph import topics
from gazegraph.graph.health import Level
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import UNKNOWN, Header, Status
from gazegraph.messages.face import Face
from gazegraph.messages.lens import LensMode
from gazegraph.rig.rig_file import load_rig, save_rig
from gazegraph.sim.lens import SimulatedLens
from gazegraph.sim.lens_boards import Scf4Board
from gazegraph.stages.autofocus import Autofocus, AutofocusParameters

both_controllers = pytest.mark.parametrize("controller", ["scf4", "grbl"])


class Bench:
    def __init__(self, folder, controller, **changes):
        rig = load_rig()
        motor = rig.narrow[0].motor(controller)
        camera = replace(
            rig.narrow[0], motors={controller: replace(motor, speed=4 * motor.speed, **changes)}
        )
        save_rig(folder / "rig.yaml", rig.with_camera(camera))
        self.lens = SimulatedLens(
            folder / "lens",
            controller,
            replace(rig.narrow[0], motors={controller: replace(motor, speed=4 * motor.speed)}),
        )
        files = {"rig_file": str(folder / "rig.yaml"), "port": str(self.lens.port)}
        self.stage = Autofocus(AutofocusParameters(controller=controller, **files))
        self.pipeline = Pipeline([self.stage])
        self.states = self.pipeline.collect(topics.LENS_STATE)

    @contextmanager
    def running(self):
        with self.pipeline, self.pipeline.driving():
            yield self
        self.lens.unplug()

    @property
    def health(self):
        return self.stage.health.summary()

    def until(self, condition, depth=0.5):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, (self.health, self.states[-1:])
            eye = (0.0, 0.04, depth) if depth else UNKNOWN
            face = Face(Header(time.time_ns()), Status.VALID, left_eye=eye, right_eye=eye)
            self.pipeline.send(topics.FACE, face)
            self.pipeline.spin(0.03)

    def focuses_on(self, depth):
        def sharp():
            said = self.states[-1].focus_distance if self.states else 0
            both = [said, self.lens.focus_distance]
            return both == pytest.approx([depth] * 2, abs=0.003) and self.health[0] is Level.OK

        self.until(sharp, depth)


@both_controllers
def test_it_follows_the_eyes_and_stops_at_the_ends_of_travel(tmp_path, controller):
    bench = Bench(tmp_path, controller)
    with bench.lens, bench.running():
        bench.focuses_on(0.42)
        travel = bench.lens.motor.motor.travel
        for depth in (0.08, 50):
            start = bench.lens.motor.position()
            bench.until(lambda s=start: bench.lens.motor.position() in set(travel) - {s}, depth)
        count = len(bench.states)
        bench.until(lambda: len(bench.states) > count + 3, depth=None)
        bench.focuses_on(0.6)
    assert bench.states[0].mode is LensMode.HOMING
    assert not bench.lens.motor.rammed


@both_controllers
def test_every_fault_is_named_and_the_lens_is_homed_again(tmp_path, controller):
    bench = Bench(tmp_path, controller)
    lens = bench.lens
    faults = [
        (lambda: None, "cannot open", lens.plug),
        (lens.reboot, "rebooted", lambda: None),
        (
            lambda: setattr(lens, "silent", True),
            "not answer",
            lambda: setattr(lens, "silent", False),
        ),
        (
            lambda: setattr(lens, "garbled", True),
            "nonsense",
            lambda: setattr(lens, "garbled", False),
        ),
        (lens.unplug, "cannot open", lens.plug),
    ]
    with bench.running():
        for number, (cause, words, mend) in enumerate(faults):
            del bench.states[:]
            cause()
            bench.until(lambda words=words: words in bench.health[1])
            assert f"lens {lens.port}" in bench.health[1]
            mend()
            bench.focuses_on(0.45 + 0.03 * number)
            assert {LensMode.FAULT, LensMode.HOMING} <= {state.mode for state in bench.states}
    assert not lens.motor.rammed


def test_a_motor_that_finds_no_sensor_is_not_rammed_again(tmp_path, monkeypatch):
    monkeypatch.setattr(Scf4Board, "SENSOR", 60000)
    bench = Bench(tmp_path, "scf4")
    with bench.lens, bench.running():
        bench.until(lambda: "plug it in again" in bench.health[1])
        del bench.states[:]
        bench.until(lambda: len(bench.states) > 1)
        assert {state.mode for state in bench.states} == {LensMode.FAULT}
        assert "no limit sensor" in bench.health[1]


def test_an_uncalibrated_motor_stays_home_and_says_so(tmp_path):
    bench = Bench(tmp_path, "scf4", per_mm=float("nan"))
    with bench.lens, bench.running():
        bench.until(lambda: sum(state.mode is LensMode.READY for state in bench.states) > 5, 0.4)
        assert bench.states[-1].position == 32000
        assert "focus calibrate" in bench.health[1]


def test_the_simulators_travel_is_refused_on_a_real_port(tmp_path):
    (tmp_path / "ttyACM0").touch()
    with pytest.raises(DeviceError, match="could damage a real lens"):
        open_lens("scf4", str(tmp_path / "ttyACM0"), load_rig().narrow[0].motor("scf4"))


def test_a_fixed_lens_is_healthy():
    stage = Autofocus(AutofocusParameters())
    pipeline = Pipeline([stage])
    states = pipeline.collect(topics.LENS_STATE)
    stage.connect()
    stage.poll()
    pipeline.drain()
    assert [state.mode for state in states] == [LensMode.READY]
    assert stage.health.summary()[0] is Level.OK
