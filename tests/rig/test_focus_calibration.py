import time
from dataclasses import replace
from functools import cache
from math import nan

import cv2
import numpy as np
import pytest
from support.expectations import repeating
from support.live import live_graph

from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.messages.base import Header, Side, Status
from gazegraph.messages.face import EyeCamera, EyeCrop, EyeImage
from gazegraph.messages.images import compress
from gazegraph.rig.focus_calibration import Peak, fit_mapping, sharpness, sweep_peaks
from gazegraph.rig.rig_file import load_rig, save_rig
from gazegraph.sim.lens import SimulatedLens
from gazegraph.sim.stills import eye_still

CAMERA = load_rig().narrow[0]
TRUE = CAMERA.motor("scf4")


@cache
def sharp_eye():
    pixels = eye_still().pixels
    return cv2.getRectSubPix(pixels, (160, 120), (pixels.shape[1] / 2, pixels.shape[0] / 2))


def seen(depth, focus_distance):
    disc = CAMERA.lens.blur_disc_px(depth, focus_distance)
    noise = np.random.default_rng(0).integers(0, 8, sharp_eye().shape, np.uint8)
    return cv2.add(cv2.blur(sharp_eye(), (2 * round(disc / 2) + 1,) * 2), noise)


def sweep(depth):
    """The camera's stamps are 30 ms late, which must not shift the mapping."""
    times = np.arange(0, 6, 1 / 30)
    course = [0, 3, 6], [TRUE.travel[0], TRUE.travel[1], TRUE.travel[0]]
    focused = [
        CAMERA.lens.focus_distance(TRUE.extension(p)) for p in np.interp(times - 0.03, *course)
    ]
    frames = [(t, depth, sharpness(seen(depth, f))) for t, f in zip(times, focused, strict=True)]
    return sweep_peaks(np.column_stack([times, np.interp(times, *course)]), np.array(frames))


def worst_blur(motor):
    """Over the working range, with `motor`'s mapping on the true lens."""
    lens = CAMERA.lens
    sharp = (
        lens.focus_distance(TRUE.extension(motor.position(lens.extension(d)))) for d in (0.43, 0.58)
    )
    return max(map(lens.blur_disc_px, (0.43, 0.58), sharp))


def test_sweeps_at_a_few_depths_give_the_mapping_despite_false_peaks():
    peaks = [peak for depth in np.linspace(0.44, 0.56, 6) for peak in sweep(depth)]
    fit = fit_mapping(
        [*peaks, *(Peak(39000, 0.45 + i / 100, 1) for i in range(3))],
        CAMERA.lens,
        replace(TRUE, per_mm=nan),
    )
    assert fit.peaks == 12
    assert worst_blur(fit.motor) < 0.5


def test_a_depth_beyond_the_travel_gives_no_peak():
    assert sweep(0.2) == []


@pytest.mark.parametrize(
    ("peaks", "message"),
    [
        ([], "0 sharp moments"),
        ([Peak(31500 + i, 0.5, (-1) ** i) for i in range(12)], "lean nearer or farther"),
        (
            [Peak(31000 + i * 3571 % 2000, 0.4 + i / 40, (-1) ** i) for i in range(13)],
            "fit no line",
        ),
    ],
)
def test_too_little_evidence_is_refused(peaks, message):
    with pytest.raises(InputError, match=message):
        fit_mapping(peaks, CAMERA.lens, TRUE)


@pytest.mark.live
def test_the_command_calibrates_a_running_node(gazegraph, tmp_path, monkeypatch):
    quick = replace(TRUE, speed=40000, travel=(28000, 36000))
    camera = replace(CAMERA, motors={"scf4": replace(quick, per_mm=nan)})
    save_rig(tmp_path / "rig.yaml", load_rig().with_camera(camera))
    (tmp_path / "params.yaml").write_text("/**/autofocus: {ros__parameters: {sweep_seconds: 1.0}}")
    files = {"rig_file": tmp_path / "rig.yaml", "params_file": tmp_path / "params.yaml"}
    lens = SimulatedLens(tmp_path / "lens", "scf4", replace(CAMERA, motors={"scf4": quick}))

    def sit(client):
        depth = 0.5 + 0.07 * np.sin(time.monotonic() / 1.5)
        header, focus_distance = Header(time.time_ns()), lens.focus_distance
        view = EyeCamera(Side.LEFT, CAMERA.camera_info(), depth=depth)
        crop = EyeCrop(view, compress(header, seen(depth, focus_distance)))
        client.send(topics.EYE_IMAGE, EyeImage(header, Status.VALID, [crop]))

    with lens, live_graph("corneal", only={"autofocus"}, lens_port=lens.port, **files) as graph:
        states = graph.client.collect(topics.LENS_STATE)
        graph.wait(lambda: states and states[-1].position == 32000)
        monkeypatch.setenv("ROS_DOMAIN_ID", str(graph.domain))
        with repeating(lambda: sit(graph.client), 0.03):
            gazegraph("focus", "calibrate", "--out", tmp_path / "new.yaml")
    assert worst_blur(load_rig(tmp_path / "new.yaml").narrow[0].motor("scf4")) < 3
    assert not lens.motor.rammed
