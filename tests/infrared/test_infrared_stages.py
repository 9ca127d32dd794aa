"""``pupil_tracker`` and ``gaze_mapper`` in a pipeline, on the simulator's infrared eye."""

import dataclasses
import math
from itertools import count, product

import cv2
import numpy as np
import pytest
from support.pcr import Bench, grid

from gazegraph.arrays import angle_between
from gazegraph.errors import InputError
from gazegraph.files.storage import write_yaml
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.launching.simulated_mapping import SCREEN_FILE, write_simulated_mapping
from gazegraph.mapping import create_mapping, fit_and_validate
from gazegraph.mapping.files import MappingFile
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.messages.codec import deserialize, serialize
from gazegraph.messages.features import EyeFeatures
from gazegraph.messages.images import decompress, from_array
from gazegraph.messages.limbus import Ellipse
from gazegraph.messages.services import Empty, FileRequest, PointRequest
from gazegraph.messages.study import Session
from gazegraph.sim.scene import INFRARED_CAMERA
from gazegraph.sim.stills import infrared_still
from gazegraph.stages.gaze_mapper import GazeMapper, GazeMapperParameters
from gazegraph.stages.pupil_tracker import PupilTracker, PupilTrackerParameters

NINE = list(product([0.1, 0.5, 0.9], repeat=2))


class Rig:
    def __init__(self, **parameters):
        self.tracker = PupilTracker(PupilTrackerParameters())
        self.mapper = GazeMapper(GazeMapperParameters(str(SCREEN_FILE), **parameters))
        self.pipeline = Pipeline([self.tracker, self.mapper])
        self.features, self.pictures, self.gaze, self.screens, self.mappings = map(
            self.pipeline.collect,
            (topics.EYE_FEATURES, topics.EYE_IMAGE, topics.GAZE_RAW, topics.SCREEN, topics.MAPPING),
        )
        self.stamps = count(SECOND, SECOND)
        self.pipeline.__enter__()

    def show(self, pixels, stamp=None, **info):
        header = Header(stamp or next(self.stamps), INFRARED_CAMERA.frame_id)
        described = dataclasses.replace(INFRARED_CAMERA.camera_info(), header=header, **info)
        self.pipeline.send(topics.NARROW_INFO, described)
        self.pipeline.send(topics.NARROW_IMAGE, from_array(header, pixels))
        return self.gaze[-1]

    def call(self, service, request=Empty()):  # noqa: B008
        answer = self.mapper.endpoints[service].call(request)
        self.pipeline.drain()
        return answer

    def calibrate(self, targets, looks=None):
        for (x, y), look in zip(targets, looks or targets, strict=True):
            self.show(infrared_still(*look).pixels)
            assert self.call("add_point", PointRequest(screen_x=x, screen_y=y)).success
        return self.call("solve")


@pytest.fixture(scope="module")
def mapping(tmp_path_factory):
    path = tmp_path_factory.mktemp("infrared") / "mapping.yaml"
    write_simulated_mapping(path)
    return str(path)


def test_gaze_is_accurate_consistent_and_honest_while_the_head_sways(mapping):
    rig, points = Rig(mapping=mapping), np.random.default_rng(0).uniform(0, 1, (40, 2))
    stills = [infrared_still(x, y, seconds=20 + 0.7 * n) for n, (x, y) in enumerate(points)]
    gaze = [rig.show(still.pixels) for still in stills]
    errors = angle_between(
        *(np.array([g.direction for g in side]) for side in (gaze, [s.truth for s in stills]))
    )
    assert np.degrees(np.median(errors)) < 0.35
    assert np.mean(errors < [g.error95 for g in gaze]) >= 0.9
    assert max(g.error95 for g in gaze) < math.radians(1.2)
    assert np.abs([(g.screen_x, g.screen_y) for g in gaze] - points).mean() < 0.01
    assert rig.screens[0].header.frame_id == gaze[0].header.frame_id
    assert deserialize(serialize(rig.features[0]), EyeFeatures).row() == rig.features[0].row()


@pytest.mark.parametrize("model", ["default", "homography", "stampe_1993", "mine"])
def test_calibrates_through_its_services_with_any_model(model, tmp_path):
    (tmp_path / "custom.yaml").write_text("mine: [1, x, y, x*y, y^2]")
    rig = Rig(model=model, polynomials=str(tmp_path / "custom.yaml"))
    assert rig.show(infrared_still(0.3, 0.7).pixels).status == Status.UNCALIBRATED
    solution = rig.calibrate(NINE)
    assert solution.success, solution.message
    assert solution.error < math.radians(1)
    for point in ((0.3, 0.7), (0.8, 0.2)):
        gaze = rig.show(infrared_still(*point).pixels)
        assert (gaze.screen_x, gaze.screen_y) == pytest.approx(point, abs=0.025)


def test_a_missed_point_is_named_and_a_bad_calibration_changes_nothing():
    rig = Rig()
    assert "at least 5" in rig.call("solve").message
    assert rig.calibrate(NINE, [(0.9, 0.5), *NINE[1:]]).rejected == ["1"]
    before = rig.mapper.calibration()
    rig.mapper.forget_looks()
    assert not rig.calibrate(NINE, [NINE[n] for n in (4, 8, 0, 2, 6, 1, 3, 7, 5)]).success
    assert rig.mapper.calibration() == before


def test_the_mapping_outlives_a_restart_but_not_a_session(mapping, tmp_path):
    rig, pixels = Rig(mapping=mapping), infrared_still(0.3, 0.7).pixels
    before = rig.show(pixels).screen_x
    assert rig.call("save", FileRequest(str(tmp_path / "saved.yaml"))).success
    again = Rig()
    again.mapper.restore(rig.mappings[-1])
    assert again.show(pixels).screen_x == before

    rig.pipeline.send(topics.SESSION, Session(Header(), "next child"))
    assert rig.show(pixels).status == Status.UNCALIBRATED
    restarted = GazeMapper(rig.mapper.parameters)
    restarted.restore(rig.mappings[-1])
    restarted.start()
    assert restarted.calibration() is None
    assert rig.call("load", FileRequest(str(tmp_path / "saved.yaml"))).success
    assert rig.show(pixels).screen_x == before


def table_mapping(path, scale, unit, shift=0, bench=Bench()):  # noqa: B008
    targets, model = grid() * scale + shift, create_mapping()
    validation = fit_and_validate(model, bench.features(grid()), targets)
    write_yaml(path, MappingFile.validated(model, validation, unit).to_document())
    return str(path)


def features_of(row, stamp=1):
    return EyeFeatures(Header(stamp), Status.VALID, Ellipse(*row[:2], 9, 9, 0), np.array(row[2:]))


@pytest.mark.parametrize(
    ("unit", "scale"), [("mm", 1), ("px", 4.8), ("screen", (1 / 400, 1 / 250))]
)
def test_a_mapping_in_any_stated_unit_gives_the_same_point(unit, scale, tmp_path):
    rig = Rig(mapping=table_mapping(tmp_path / "m.yaml", np.array(scale), unit))
    rig.pipeline.send(topics.EYE_FEATURES, features_of(Bench().features([(100, 200)])[0]))
    assert (rig.gaze[0].screen_x, rig.gaze[0].screen_y) == pytest.approx((0.25, 0.8), abs=0.01)


@pytest.mark.parametrize(
    ("unit", "shift", "message"),
    [
        (None, 0, "does not say in which unit"),
        ("screen", 0, "do not fit"),
        ("mm", -200, "top left"),
    ],
)
def test_a_mapping_in_an_unknown_or_wrong_unit_is_refused(unit, shift, message, tmp_path):
    with pytest.raises(InputError, match=message):
        Rig(mapping=table_mapping(tmp_path / "m.yaml", 1, unit, shift))


def test_windows_and_binning_give_pixels_of_the_full_image(mapping):
    rig, still = Rig(mapping=mapping), infrared_still(0.6, 0.4)
    window = still.pixels[40:440, 100:580]
    binned = cv2.resize(window, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    roi = RegionOfInterest(100, 40, 400, 480)
    for pixels, binning in ((window, 1), (binned, 2)):
        gaze = rig.show(pixels, roi=roi, binning_x=binning, binning_y=binning)
        assert rig.features[-1].row()[:2] == pytest.approx(still.pupil, abs=0.2)
        assert (gaze.screen_x, gaze.screen_y) == pytest.approx((0.6, 0.4), abs=0.03)
        (crop,) = rig.pictures[-1].crops
        info = crop.view.camera_info
        x, y = ((still.pupil - info.to_full_image(np.zeros(2))) / info.binning_x).astype(int)
        assert np.median(decompress(crop.image)[y - 3 : y + 4, x - 3 : x + 4]) < 50
        assert len(crop.image.data) * 60 * 3600 < 5e9


def test_every_frame_is_answered_and_no_bad_one_as_valid(mapping):
    rig, pixels = Rig(mapping=mapping), infrared_still(0.5, 0.5).pixels
    assert [rig.show(pixels, stamp).status for stamp in (9, 9, 3)] == [Status.VALID] * 3
    larger = cv2.resize(pixels, None, fx=1.5, fy=1.5)
    assert rig.show(larger, width=960, height=720).status == Status.UNCALIBRATED
    assert "size" in rig.mapper.health.summary()[1]
    assert rig.show(larger).status == Status.LOST
    assert "camera_info" in rig.tracker.health.summary()[1]
    assert rig.show(np.zeros((480, 640), np.float32)).status == Status.LOST
    assert rig.show(cv2.medianBlur(pixels, 15)).status == Status.LOST
    assert len(rig.features) == len(rig.pictures) == len(rig.gaze) == 7
    for row in ([math.nan] * 10, [1, 2], [1, 2, 3], [math.inf] * 10, list(range(100))):
        rig.pipeline.send(topics.EYE_FEATURES, features_of(row))
    assert len(rig.gaze) == 12
    assert all(g.status != Status.VALID and math.isnan(g.screen_x) for g in rig.gaze[3:])
    assert rig.show(pixels).status == Status.VALID


def test_a_camera_without_camera_info_works_and_gaps_are_counted(mapping):
    rig, pixels = Rig(mapping=mapping), infrared_still(0.5, 0.5).pixels
    for frame in (1, 2, 3, 4, 7, 8):
        rig.pipeline.send(topics.NARROW_IMAGE, from_array(Header(frame * 10**7), pixels))
    assert [gaze.status for gaze in rig.gaze] == [Status.VALID] * 5
    assert rig.gaze[0].origin == rig.screens[0].viewer
    assert rig.tracker.health.values["narrow/image_raw missed"] == 2


@pytest.mark.parametrize("lights", [[(200, 290)], [(30, 290), (370, 290)]], ids=["one", "two"])
@pytest.mark.parametrize("fault", ["ghost", "replaced"])
@pytest.mark.parametrize("step", [(5, 0), (-6, 0), (0, 5), (4, -4)])
def test_with_few_lights_a_false_glint_widens_the_error(lights, fault, step, tmp_path):
    bench = Bench(lights)
    rig = Rig(mapping=table_mapping(tmp_path / "m.yaml", 1, "mm", bench=bench))
    row = bench.features([(200, 125)])[0]
    false = row[2:] + np.tile(step, len(lights))
    spoilt = [*row[:2], *false, *row[2:]] if fault == "ghost" else [*row[:2], *false[:2], *row[4:]]
    for frame, features in enumerate((row, spoilt, spoilt, row), start=1):
        rig.pipeline.send(topics.EYE_FEATURES, features_of(features, frame * SECOND // 60))
    before, *during, after = rig.gaze
    assert after.error95 == before.error95 < math.radians(3)
    for gaze in during:
        error = angle_between(np.array(gaze.direction), np.array(before.direction))
        assert gaze.status == Status.LOST or error < gaze.error95 - before.error95 + 0.002
