"""The node that keeps a narrow camera focused on the eyes."""

import queue
import time
from contextlib import suppress
from dataclasses import dataclass
from math import inf, isnan
from pathlib import Path

import numpy as np

from gazegraph.devices.lens import open_lens
from gazegraph.devices.lens_serial import SILENT, HomingError, SerialLens
from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.graph.driver import SILENCE_SECONDS, Driver
from gazegraph.graph.health import Level
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.messages import services
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.face import Face
from gazegraph.messages.lens import LensMode, LensState
from gazegraph.messages.services import Empty, Outcome
from gazegraph.rig.focus_control import (
    COMMAND_SECONDS,
    METHODS,
    FocusControl,
    eye_depth,
    sweep_legs,
)
from gazegraph.rig.rig_file import CONTROLLERS, load_rig

_HOMING_PAUSE_SECONDS = 0.02
_FIXED_LENS_SECONDS = 0.2


@dataclass(frozen=True)
class AutofocusParameters(Parameters):
    rig_file: str = parameter("", "The lens and its motor; empty for the simulator's rig.")
    camera: str = parameter("narrow", "The name of the lens's camera in the rig file.")
    port: str = parameter("", "The controller's serial port; empty for a fixed-focus lens.")
    controller: str = parameter("scf4", "What drives the motor.", choices=tuple(CONTROLLERS))
    method: str = parameter(
        "predictive", "Focus where the head will be, or where it was last seen.", choices=METHODS
    )
    dead_band_px: float = parameter(
        0.3, "The blur disc's diameter below which the motor rests.", minimum=0, maximum=20
    )
    sweep_seconds: float = parameter(
        3.0, "The time that a calibration sweep takes each way.", minimum=0.5, maximum=60
    )


class Autofocus(Driver[AutofocusParameters]):
    """Drives the focus motor to where the subject's eyes are about to be."""

    parameters_type = AutofocusParameters

    def __init__(self, parameters: AutofocusParameters) -> None:
        super().__init__(parameters)
        rig = load_rig(parameters.rig_file)
        self._camera = rig.camera(parameters.camera)
        self._state = self.advertise(narrow_topics(parameters.camera).lens_state)
        self._lens: SerialLens | None = None
        self._failed_homing: HomingError | None = None
        self._depths: queue.Queue[tuple[float, float]] = queue.Queue(maxsize=8)
        self._sweep_end = -inf
        self.serve("sweep", services.TRIGGER, self._sweep)
        if not parameters.port:
            return
        self._motor = self._camera.motor(parameters.controller)
        self._sweep_legs = sweep_legs(self._motor, parameters.sweep_seconds)
        self._control = FocusControl(
            self._camera,
            self._motor,
            parameters.method,
            parameters.dead_band_px,
            rig.subject_distance,
        )
        self.subscribe(topics.FACE, self._on_face, required=True)
        if isnan(self._motor.per_mm):
            advice = "the focus motor is uncalibrated; run gazegraph focus calibrate"
            self.health.report("mapping", advice, Level.WARN)

    @property
    def device_name(self) -> str:
        return f"lens {self.parameters.port or '(fixed focus)'}"

    def connect(self) -> None:
        port = self.parameters.port
        if not port:
            return
        if self._failed_homing and Path(port).exists():
            raise HomingError(f"{self._failed_homing}, then plug it in again")
        self._failed_homing = None
        lens = self._lens = open_lens(self.parameters.controller, port, self._motor)
        start = time.monotonic()
        try:
            for _ in lens.home():
                self._state.publish(LensState(self._header(), LensMode.HOMING))
                if not lens.answered and time.monotonic() - start > SILENCE_SECONDS:
                    self.health.report("device", f"{self.device_name}: {SILENT}")
                if self.stopping.wait(_HOMING_PAUSE_SECONDS):
                    return
        except HomingError as error:
            self._failed_homing = error
            raise
        self.health.update("settings", lens.advice and f"{self.device_name}: {lens.advice}")

    def poll(self) -> None:
        if self._lens is None:
            self._state.publish(LensState(self._header(), LensMode.READY))
            self.stopping.wait(_FIXED_LENS_SECONDS)
            return
        with suppress(queue.Empty):
            self._control.observe(*self._depths.get(timeout=1.1 * COMMAND_SECONDS))
            while True:
                self._control.observe(*self._depths.get_nowait())
        position, moving = self._lens.read()
        header = self._header()
        if (target := self._next_target(header.stamp / SECOND, self._lens.target)) is not None:
            self._lens.move(target)
        mode = LensMode.MOVING if moving or target is not None else LensMode.READY
        sharp = self._camera.lens.focus_distance(self._motor.extension(position))
        state = LensState(header, mode, position, self._lens.target, sharp, self._control.distance)
        self._state.publish(state)

    def disconnect(self) -> None:
        if self._lens:
            self._lens.close()
        self._lens = None
        if not self.stopping.is_set():
            self._state.publish(LensState(self._header(), LensMode.FAULT))

    def _on_face(self, face: Face) -> None:
        if face.status is Status.VALID:
            eyes = np.array([face.left_eye, face.right_eye])
            if face.header.frame_id != self._camera.frame_id:  # else it is a single camera's
                eyes = self._camera.from_wide(eyes)
            with suppress(queue.Full):  # the lens is away
                self._depths.put_nowait((face.header.stamp / SECOND, eye_depth(self._camera, eyes)))

    def _sweep(self, _: Empty) -> Outcome:
        """Run the motor through its travel and back, for ``focus calibrate``."""
        if not self.parameters.port:
            raise InputError("the lens has a fixed focus; launch the graph with its port")
        self._sweep_end = time.monotonic() + sum(self._sweep_legs)
        return Outcome(message="sweeping")

    def _next_target(self, now: float, target: float) -> float | None:
        left = self._sweep_end - time.monotonic()
        if left <= 0:
            return self._control.command(now, target)
        low, high = self._motor.travel
        each_way = self._sweep_legs[1]
        return float(np.interp(left, [0, each_way, 2 * each_way], [low, high, low]))

    def _header(self) -> Header:
        return Header(self.now(), self._camera.frame_id)
