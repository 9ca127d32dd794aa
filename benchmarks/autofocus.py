"""Autofocus

Simulated: the node runs in real time on lenses behind pseudo-terminals, and is given the eyes'
depth 20 ms late, with 2 mm of noise. The head sways 75 mm each way at 0.5 Hz, or steps by 6 cm;
settled means under 2 px of blur. The paper's method focuses on the last depth measured. The
calibration runs on rendered frames; its figure is the worst blur left from 425 to 575 mm.
"""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from harness import Figure

from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.face import Face
from gazegraph.rig.focus_calibration import fit_mapping, focus_sample, sweep_peaks
from gazegraph.rig.focus_control import METHODS
from gazegraph.rig.rig_file import CONTROLLERS, load_rig
from gazegraph.sim.lens import SimulatedLens
from gazegraph.stages.autofocus import Autofocus, AutofocusParameters
from gazegraph.stages.eye_cropper import EyeCropper
from gazegraph.stages.face_tracker import FaceTracker
from gazegraph.stages.narrow_camera import NarrowCamera
from gazegraph.stages.wide_camera import WideCamera

RATE, LATENCY, DEPTH_NOISE = 30, 0.02, 0.002
WARM_UP, SWAY_SECONDS, STEP_SECONDS = 4, 10, 1.5
SHARP_PX = 2.0
CAMERA = load_rig().narrow[0]


def blur_over_time(
    controller: str, method: str, depth: Callable[[float], float], seconds: float
) -> np.ndarray:
    """Return rows of time and blur disc, sampled four times a frame after the warm-up."""
    noise, samples = np.random.default_rng(0), []
    with (
        tempfile.TemporaryDirectory() as folder,
        SimulatedLens(f"{folder}/lens", controller, CAMERA) as lens,
    ):
        parameters = AutofocusParameters(port=str(lens.port), controller=controller, method=method)
        with Pipeline([Autofocus(parameters)]) as pipeline, pipeline.driving():
            zero = time.time() + WARM_UP
            for tick in range(-WARM_UP * RATE * 4, round(seconds * RATE * 4)):
                time.sleep(max(zero + tick / RATE / 4 - time.time(), 0))
                now = time.time() - zero
                samples.append((now, CAMERA.lens.blur_disc_px(depth(now), lens.focus_distance)))
                if tick % 4 == 0:
                    taken = tick / RATE / 4 - LATENCY
                    eye = 0.0, 0.04, depth(taken) + noise.normal(0, DEPTH_NOISE)
                    header = Header(round((zero + taken) * SECOND), "wide_optical_frame")
                    pipeline.send(
                        topics.FACE, Face(header, Status.VALID, left_eye=eye, right_eye=eye)
                    )
    return np.array([sample for sample in samples if sample[0] >= 0])


def sway_blur(controller: str, method: str) -> float:
    def sway(seconds: float) -> float:
        return 0.5 + 0.075 * np.sin(np.pi * seconds)

    return blur_over_time(controller, method, sway, SWAY_SECONDS)[:, 1].mean()


def settling_seconds(controller: str, method: str) -> float:
    samples = blur_over_time(controller, method, lambda t: 0.47 + 0.06 * (t > 0), STEP_SECONDS)
    return samples[samples[:, 1] > SHARP_PX, 0].max()


def calibration_blur(settings: Path, sweeps: int = 8) -> float:
    """Calibrate on the simulated person, in simulated time; return the worst blur that is left."""
    settings.write_text("sway_depth: 0.06")
    kinds = WideCamera, NarrowCamera
    wide, narrow = (kind(kind.parameters_type(source=f"sim:{settings}")) for kind in kinds)
    stages = (kind(kind.parameters_type()) for kind in (FaceTracker, EyeCropper))
    pipeline = Pipeline([wide, narrow, *stages])
    images, true, peaks = pipeline.collect(topics.EYE_IMAGE), CAMERA.motor("scf4"), []

    def blur(depth: float, position: float) -> float:
        return CAMERA.lens.blur_disc_px(depth, CAMERA.lens.focus_distance(true.extension(position)))

    for times in 1e9 + np.arange(sweeps * 6 * RATE).reshape(sweeps, -1) / RATE:
        positions = np.interp(times - times[0], [0, 3, 6], [*true.travel, true.travel[0]])
        for seconds, position in zip(times, positions, strict=True):
            narrow.simulator.blur_disc = partial(blur, position=position)
            for camera in (wide, narrow):
                camera.emit(round(seconds * SECOND))
                pipeline.drain()
        frames = np.array([focus_sample(image) for image in images if image.crops])
        peaks += sweep_peaks(np.column_stack([times, positions]), frames)
        images.clear()
    found = fit_mapping(peaks, CAMERA.lens, true).motor
    return max(blur(d, found.position(CAMERA.lens.extension(d))) for d in (0.425, 0.575))


def measure(data: Path) -> list[Figure]:
    figures = []
    for controller in CONTROLLERS:
        # Both methods run at once, so that they meet the same load.
        with ThreadPoolExecutor() as pool:
            ours, paper = pool.map(sway_blur, [controller] * 2, METHODS)
            settled = list(pool.map(settling_seconds, [controller] * 2, METHODS))
        figures += [
            Figure(f"{controller} | blur under sway, paper", paper, "px"),
            Figure(f"{controller} | blur under sway, predictive", ours, "px"),
            Figure(
                f"{controller} | blur under sway, paper over predictive",
                paper / ours,
                "x",
                at_least=2,
            ),
            Figure(f"{controller} | settling after 6 cm, paper", settled[1], "s"),
            Figure(f"{controller} | settling after 6 cm, predictive", settled[0], "s", at_most=0.5),
        ]
    with tempfile.TemporaryDirectory() as folder:
        left = calibration_blur(Path(folder) / "sim.yaml")
    return [*figures, Figure("blur left by focus calibration, worst", left, "px", at_most=2)]
