"""``gazegraph limbus`` and ``gazegraph corneal``."""

import cv2
import numpy as np
import pytest
from support.bags import read_rows
from support.eyes import FIVE, OTHERS, degrees_between, still, true_ellipse

HEADER = "file,eye,fx,fy,cx,cy,depth_mm,target_x,target_y,target_z"


def write_frames(path, eyes, video=False):
    lines = [HEADER + ",time_s" * video]
    for index, eye in enumerate(eyes):
        name = f"{path.stem}{index}.png"
        cv2.imwrite(str(path.with_name(name)), eye.pixels)
        camera = eye.camera_info.image_matrix()[[0, 1, 0, 1], [0, 1, 2, 2]]
        numbers = [*camera, 1000 * eye.depth, *(1000 * eye.target), *[index / 30] * video]
        lines.append(",".join([name, "right", *map(str, numbers)]))
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("video", [False, True])
def test_calibrate_then_track(gazegraph, tmp_path, video):
    points = write_frames(tmp_path / "points.csv", [still(point, seed=1) for point in FIVE])
    eyes = [still(point, seed=1) for point in OTHERS]
    frames = write_frames(tmp_path / "frames.csv", [*eyes, still(closure=1.0)], video)
    profile, out = tmp_path / "profile.yaml", tmp_path / "gaze.csv"
    assert "leave-one-out error" in gazegraph("corneal", "calibrate", points, "--out", profile)
    gazegraph("corneal", "track", frames, "--profile", profile, "--out", out)
    *answers, closed = read_rows(out)
    assert (closed["valid"], closed["gaze_x"], closed["status"]) == (
        "0",
        "",
        "blink" if video else "lost",
    )
    for row, eye in zip(answers, eyes, strict=True):
        gaze = [float(row[f"gaze_{axis}"]) for axis in "xyz"]
        assert degrees_between(gaze, eye.truth.direction) < min(float(row["error95_deg"]), 1.5)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a.png,both,1e4,1e4,0,0,500,1,2,3", "row 1: eye must be left or right"),
        ("a.png,left,0,1e4,0,0,500,1,2,3", "fx, fy, cx and cy"),
        ("a.png,left,1e4,1e4,0,0,0.5,1,2,3", "millimetres"),
        ("a.png,left,1e4,1e4,0,0,500,1,,3", "all numbers or all empty"),
        ("a.png,left,1e4,1e4,0,0,500,,,", "neither a target nor a reflection"),
        ("a.png,left,1e4,1e4,0,0,500,1,2,3", "no image file"),
        ("points.csv,left,1e4,1e4,0,0,500,1,2,3", "not an image"),
        ("", "no rows"),
    ],
)
def test_a_bad_table_is_refused_by_cause(gazegraph, tmp_path, row, message):
    table, out = tmp_path / "points.csv", tmp_path / "profile.yaml"
    table.write_text(f"{HEADER}\n{row}\n")
    assert message in gazegraph("corneal", "calibrate", table, "--out", out, fails=True)
    assert not out.exists()


def test_limbus_answers_each_image_and_frame_and_draws_them(gazegraph, tmp_path):
    eye, image, clip = still(), tmp_path / "eye.png", tmp_path / "clip.avi"
    cv2.imwrite(str(image), eye.pixels)
    video = cv2.VideoWriter(str(clip), cv2.VideoWriter_fourcc(*"MJPG"), 30, eye.pixels.shape[1::-1])
    for pixels in (eye.pixels, np.zeros_like(eye.pixels)):
        video.write(pixels)
    video.release()
    out, overlays = tmp_path / "limbus.csv", tmp_path / "overlays"
    gazegraph("limbus", image, clip, "--radius", 110, "--overlays", overlays, "--out", out)
    rows = read_rows(out)
    assert [(row["valid"], row["frame"]) for row in rows] == [("1", "0"), ("1", "0"), ("0", "1")]
    assert float(rows[0]["cx"]) == pytest.approx(true_ellipse(eye.limbus).cx, abs=1)
    assert len(list(overlays.iterdir())) == 3
    assert "is an input" in gazegraph("limbus", image, "--out", image, fails=True)
    assert "at least" in gazegraph("limbus", image, "--radius", "nan", "--out", out, fails=True)
