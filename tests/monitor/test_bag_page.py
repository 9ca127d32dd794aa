import numpy as np
import pytest
from support.browser import browser_page, place_of
from support.eyes import marked_reflection

from gazegraph.errors import InputError
from gazegraph.files.storage import read_yaml
from gazegraph.files.tables import read_table
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Header, Pose, Side, Status
from gazegraph.messages.face import EyeCamera, EyeCrop, EyeImage
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.images import compress
from gazegraph.recordings.bag_reader import Bag
from gazegraph.recordings.bag_writer import BagWriter
from gazegraph.sim.stills import eye_still
from gazegraph.views.monitor.bag_points import BagPoints, bag_page
from gazegraph.views.monitor.requests import Request

LOOKS = "partner_face", "robot_eyes", "ball", "blocks", (-0.1, -0.15, -0.05)


@pytest.fixture(scope="module")
def stills():
    return [eye_still(target, seconds=index) for index, target in enumerate(LOOKS)]


@pytest.fixture(scope="module")
def bag(stills, tmp_path_factory):
    path = tmp_path_factory.mktemp("bag")
    with BagWriter(path) as writer:
        writer.write(topics.GAZE, Gaze(Header(3 * SECOND // 4), Status.NO_FACE), SECOND)
        for index, still in enumerate(stills):
            header = Header((index + 1) * SECOND, "narrow_optical_frame")
            view = EyeCamera(Side.RIGHT, still.camera_info, Pose(), still.depth, 0.005, 0.0058)
            crop = EyeCrop(view, compress(header, still.pixels))
            writer.write(topics.EYE_IMAGE, EyeImage(header, Status.VALID, [crop]), header.stamp)
    with Bag(path) as opened:
        yield opened


def reflection(still):
    return np.array([still.truth.reflection_u, still.truth.reflection_v])


def test_clicked_points_become_a_profile(bag, stills, tmp_path):
    out = tmp_path / "profile.yaml"
    with bag_page(bag, out) as address, browser_page(address) as page:
        eye = page.locator("[data-side='1'] canvas")
        for index, still in enumerate(stills):
            page.locator("#frame").fill(str(index))
            page.shows("#time", f"{index + 0.25:.2f} s")
            page.mouse.click(*place_of(eye, *marked_reflection(still)))
        page.reload()
        page.shows("#points", "4.25 s, right eye")
        page.click("#write")
        outcome = page.locator("#outcome:not(:empty)").inner_text()
    assert "of 5 points kept" in outcome
    assert float(outcome.split()[-2]) < 2
    assert read_yaml(out)["format"] == "gazegraph/profile"


def test_clicked_points_become_a_table_that_calibrate_reads(bag, stills, tmp_path, gazegraph):
    out = tmp_path / "points.csv"
    points = [
        {"id": str(i), "frame": i, "stamp": str((i + 1) * SECOND), "side": 1, "u": u, "v": v}
        for i, (u, v) in enumerate(reflection(still).tolist() for still in stills)
    ]
    for _ in range(2):
        BagPoints(bag, out).actions()["write"](Request({"points": points}))
    written = read_table(out, ["file"]).numbers("reflection_u", "reflection_v")
    assert written[0] == pytest.approx(marked_reflection(stills[0]))
    gazegraph("corneal", "calibrate", out, "--out", tmp_path / "profile.yaml")
    assert read_yaml(tmp_path / "profile.yaml")["format"] == "gazegraph/profile"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("targets.yaml", "format: gazegraph/targets\n"),
        ("p01.yaml", "format: gazegraph/profile\nparticipant: P01\n"),
        ("trials.csv", "file,trial\na,1\n"),
    ],
)
def test_write_replaces_no_other_file(bag, tmp_path, name, text):
    write = BagPoints(bag, tmp_path / name).actions()["write"]
    (tmp_path / name).write_text(text)
    point = {"id": "a", "frame": 0, "stamp": str(SECOND), "side": 1, "u": 1, "v": 1}
    with pytest.raises(InputError, match="choose another path"):
        write(Request({"points": [point]}))
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize(
    ("out", "problem"),
    [(None, "with --out"), ("points.txt", "must end in .yaml"), ("metadata.yaml", "is an input")],
)
def test_the_command_refuses_a_bad_result_path(bag, gazegraph, out, problem):
    options = ["--out", bag.path / out] if out else []
    assert problem in gazegraph("monitor", bag.path, *options, fails=True)
