"""Both camera nodes, on a clock that the tests own."""

import threading

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.devices.camera_picture import Picture
from gazegraph.errors import DeviceError, GazegraphError, InputError
from gazegraph.files.video import write_video
from gazegraph.graph import topics
from gazegraph.graph.health import Level
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.base import SECOND, Header
from gazegraph.messages.camera import RegionOfInterest, Window
from gazegraph.messages.images import to_depth, to_pixels
from gazegraph.stages.narrow_camera import NarrowCamera
from gazegraph.stages.wide_camera import WideCamera

PERIOD = 40_000_000
EYES = RegionOfInterest(100, 500, 500, 1800)
CALIBRATION = "image_width: 64\nimage_height: 48\ncamera_matrix: [80, 0, 32, 0, 80, 24, 0, 0, 1]\n"


class Bench:
    """A camera whose waits move the clock instead of taking time."""

    def __init__(self, kind, **parameters):
        texts = {k: str(v) if hasattr(v, "parent") else v for k, v in parameters.items()}
        self.camera = kind(kind.parameters_type(rate=25, **texts))
        self.time = 100 * SECOND
        self.camera.now = lambda: self.time
        self.camera.stopping.wait = self.wait
        self.pipeline = Pipeline([self.camera])
        self.heard = {o.topic: self.pipeline.collect(o.topic) for o in self.camera.outlets}

    def wait(self, seconds):
        self.time += max(round(seconds * SECOND), 0)

    def poll(self, count=1, topic=None):
        self.camera.disconnect()
        self.camera.connect()
        for _ in range(count):
            self.camera.poll()
        self.pipeline.drain()
        return self.heard.get(topic)

    def ask(self, roi):
        self.pipeline.send(topics.NARROW_WINDOW, Window(Header(), roi))

    @property
    def problem(self):
        return self.camera.health.summary()[1]


@pytest.fixture
def folder(tmp_path):
    """Frames 1, 2 and 10, each of that many times 20 grey levels, with a white corner."""
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames" / "._frame0.png").write_text("a Mac's litter")
    for number in (1, 2, 10):
        pixels = np.full((48, 64, 3), 20 * number, np.uint8)
        pixels[30:, 40:] = 255
        cv2.imwrite(str(tmp_path / "frames" / f"frame{number}.PNG"), pixels)
    (tmp_path / "camera.yaml").write_text(CALIBRATION)
    return tmp_path / "frames"


def levels(images):
    return [round(to_pixels(image)[0, 0, 0] / 20) for image in images]


def test_a_folder_plays_once_in_natural_order_with_its_calibration(folder):
    bench = Bench(WideCamera, source=folder, calibration=folder.parent / "camera.yaml")
    images = bench.poll(5, topics.WIDE_COLOR)
    assert levels(images) == [1, 2, 10]
    assert [image.header.stamp for image in images] == [
        100 * SECOND + n * PERIOD for n in (1, 2, 3)
    ]
    infos = bench.heard[topics.WIDE_COLOR_INFO]
    assert [(info.header, info.k[0]) for info in infos] == [(image.header, 80) for image in images]
    assert "no more frames" in bench.problem


def test_a_video_keeps_its_rate_and_its_place_and_loops(tmp_path):
    path = tmp_path / "clip.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for number in (1, 2, 3):
        writer.write(np.full((48, 64, 3), 20 * number, np.uint8))
    writer.release()
    bench = Bench(WideCamera, source=path, loop=True)
    bench.poll(2)
    images = bench.poll(3, topics.WIDE_COLOR)
    assert levels(images) == [1, 2, 3, 1, 2]
    assert set(np.diff([image.header.stamp for image in images])) == {SECOND // 10}


def test_a_video_of_variable_rate_is_stamped_and_sent_at_its_own_times(tmp_path):
    times = [0, 0.02, 0.04, 0.1, 1.5, 1.52, 1.7]
    with write_video(tmp_path / "phone.mp4") as add:
        for time in times:
            add(np.zeros((48, 64, 3), np.uint8), time)
    bench, sent = Bench(WideCamera, source=tmp_path / "phone.mp4"), []
    bench.camera.outlets[0].publish = lambda image: sent.append((image.header.stamp, bench.time))
    bench.poll(12)
    stamps, clocks = np.array(sent).T
    assert (stamps - stamps[0]) / SECOND == pytest.approx(times)
    assert np.abs(stamps - clocks).max() < 10


def test_one_image_repeats_with_its_depth(folder):
    cv2.imwrite(str(depth := folder.parent / "depth.png"), np.full((48, 64), 512, np.uint16))
    bench = Bench(WideCamera, source=folder / "frame2.PNG", depth_source=depth)
    assert levels(bench.poll(3, topics.WIDE_COLOR)) == [2, 2, 2]
    assert to_depth(bench.heard[topics.WIDE_DEPTH][2]) == pytest.approx(0.512)
    with pytest.raises(DeviceError, match="16-bit image of 64x48"):
        Bench(WideCamera, source=folder, depth_source=folder).poll()


def test_a_calibration_of_another_size_is_withheld(folder):
    (calibration := folder.parent / "camera.yaml").write_text(CALIBRATION.replace("64", "640"))
    bench = Bench(NarrowCamera, source=folder, calibration=calibration)
    assert bench.poll(1, topics.NARROW_INFO)[0].k[0] == 0
    assert "sends 64x48 but was calibrated at 640x48" in bench.problem


def test_a_damaged_image_is_named_and_passed_over(folder):
    (folder / "frame2.PNG").write_bytes(b"")
    bench = Bench(WideCamera, source=folder)
    with pytest.raises(InputError, match=r"frame2\.PNG is damaged"):
        bench.poll(2)
    assert levels(bench.poll(1, topics.WIDE_COLOR)) == [1, 10]


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone.mp4", "no such file"), (".", "holds no images"), ("notes.doc", "not a video")],
)
def test_an_unusable_source_is_named(tmp_path, name, message):
    (tmp_path / "notes.doc").write_text("notes")
    with pytest.raises(GazegraphError, match=message):
        Bench(WideCamera, source=tmp_path / name).poll()


def test_a_window_is_cut_from_files_and_clipped_to_the_sensor(folder):
    bench = Bench(NarrowCamera, source=folder)
    bench.ask(RegionOfInterest(40, 30, 100, 100))
    (image,) = bench.poll(1, topics.NARROW_IMAGE)
    assert to_pixels(image).shape == (18, 24, 3)
    assert (to_pixels(image) == 255).all()
    (info,) = bench.heard[topics.NARROW_INFO]
    assert (info.roi, info.width) == (RegionOfInterest(40, 30, 18, 24), 64)


@pytest.fixture(scope="module")
def narrow():
    return Bench(NarrowCamera, source="sim")


@given(st.builds(RegionOfInterest, *[st.integers(0, 2200)] * 2, *[st.integers(0, 600)] * 2))
def test_any_window_of_the_simulator_comes_with_matching_info_and_truth(narrow, roi):
    narrow.ask(roi)
    image = narrow.poll(1, topics.NARROW_IMAGE).pop()
    info, truth = narrow.heard[topics.NARROW_INFO].pop(), narrow.heard[topics.TRUTH].pop()
    assert image.header == info.header == Header(truth.header.stamp, "narrow_optical_frame")
    assert truth.header.frame_id == "wide_optical_frame"
    assert image.width * info.binning_x == (info.roi.width or 2048) <= 2048 - info.roi.x_offset
    assert image.height * info.binning_y == (info.roi.height or 1536) <= 1536 - info.roi.y_offset


def test_frames_are_published_at_their_stamps_whatever_the_clock_does():
    bench, delays = Bench(NarrowCamera, source="sim_infrared"), []
    bench.camera.outlets[0].publish = lambda image: delays.append(bench.time - image.header.stamp)
    for jump in (0, -50 * SECOND, 500 * SECOND, 0):
        bench.time += jump
        bench.poll(2)
    assert delays == [0] * 8


def test_a_short_stall_costs_no_frame():
    bench = Bench(NarrowCamera, source="sim_infrared")
    bench.poll()
    bench.time += 3 * PERIOD
    assert set(np.diff([gaze.header.stamp for gaze in bench.poll(5, topics.TRUTH)])) == {PERIOD}


def test_the_blur_follows_the_simulated_lens(tmp_path):
    (control := tmp_path / "sim.yaml").write_text(f"lens_port: {tmp_path}/lens")
    bench = Bench(NarrowCamera, source=f"sim:{control}")
    bench.ask(EYES)
    with bench.pipeline:
        assert (tmp_path / "lens").is_char_device()
        lens_blur = bench.camera.simulator.blur_disc
        assert lens_blur(0.5) < 0.1 < 15 < lens_blur(0.6)
        sharp = to_pixels(bench.poll(1, topics.NARROW_IMAGE)[-1])
        bench.camera.simulator.blur_disc = lambda depth: lens_blur(depth + 0.1)
        blurred = to_pixels(bench.poll(25, topics.NARROW_IMAGE)[-1])
    assert Picture.measure(blurred).edge_width > 2 * Picture.measure(sharp).edge_width
    assert "is blurred" in bench.problem
    assert not (tmp_path / "lens").exists()


@pytest.mark.parametrize(("gain", "problem"), [(-1, "is dark"), (40, "ok")])
def test_exposure_and_gain_set_the_brightness(gain, problem):
    bench = Bench(WideCamera, source="sim", exposure=0.00005, gain=gain)
    bench.poll(25)
    assert problem in bench.problem


@pytest.mark.parametrize("fault", ["absent", "unplugged"])
def test_a_missing_camera_fails_until_it_returns(tmp_path, fault):
    (control := tmp_path / "fault").write_text(f"fault: {fault}\n")
    bench = Bench(WideCamera, source=f"sim:{control}")
    with pytest.raises(DeviceError, match=fault):
        bench.poll()
    control.write_text("")
    assert len(bench.poll(1, topics.WIDE_COLOR)) == 1


def test_a_babbling_camera_is_named_within_a_second(tmp_path):
    (control := tmp_path / "fault").write_text("fault: babbling")
    bench = Bench(NarrowCamera, source=f"sim:{control}")
    bench.poll(25)
    assert bench.camera.health.summary()[0] == Level.ERROR
    assert "sends noise" in bench.problem
    control.write_text("fault: none")
    bench.poll(12)
    assert bench.problem == "ok"


def test_a_silent_camera_hangs_and_can_still_be_stopped(tmp_path):
    (control := tmp_path / "fault").write_text("fault: silent")
    camera = WideCamera(WideCamera.parameters_type(source=f"sim:{control}"))
    pipeline = Pipeline([camera])
    images = pipeline.collect(topics.WIDE_COLOR)
    threads = threading.active_count()
    with pipeline, pipeline.driving():
        pipeline.spin(0.2)
    assert (images, threading.active_count()) == ([], threads)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"camera": "third"}, "no camera 'third'"),
        ({"source": " "}, "source is empty"),
        ({"pixel_format": "MJPEG"}, "four letters"),
    ],
)
def test_wrong_parameters_are_named(parameters, message):
    with pytest.raises(InputError, match=message):
        Bench(NarrowCamera, **parameters)
