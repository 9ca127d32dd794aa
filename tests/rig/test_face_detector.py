import hashlib
import os
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from support.portraits import Sitter, photograph

from gazegraph.errors import InputError
from gazegraph.faces import detector as face_detector
from gazegraph.faces.detector import load_detector
from gazegraph.faces.model import cached_model, download
from gazegraph.faces.subject import SubjectTracker
from gazegraph.geometry.projection import project
from gazegraph.rig.rig_file import load_rig

YUNET = os.environ.get("YUNET") or cached_model()
needs_yunet = pytest.mark.skipif(not Path(YUNET).exists(), reason="YuNet was not downloaded")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.mark.parametrize("model", ["haar", pytest.param(str(YUNET), marks=needs_yunet, id="yunet")])
@pytest.mark.parametrize(("index", "roll_deg"), [(0, 0), (9, 25), (16, -25)])
def test_the_eyes_of_a_rolled_head_are_found(shared_data, model, index, roll_deg):
    sitter, wide = Sitter.number(shared_data, index, roll_deg=roll_deg), load_rig().wide
    pixels, _ = photograph([sitter], wide, wide.camera_info())
    tracker = SubjectTracker(load_detector(model), rank=lambda _: 0)
    face = [tracker.update(frame / 30, pixels) for frame in range(12)][-1]
    assert face.eyes == pytest.approx(project(wide.camera_info(), sitter.eyes), abs=3)


@pytest.mark.parametrize("shape", [(2, 2), (480, 640), (480, 640, 3)])
def test_noise_holds_no_face(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert load_detector().detect(pixels, (30, 300)) == []


def test_a_missing_or_broken_download_falls_back_to_haar(cache):
    assert load_detector().name == "Haar cascade"
    cached_model().parent.mkdir()
    cached_model().write_text("not a model")
    assert load_detector().name == "Haar cascade"


def test_a_model_that_was_named_must_work(tmp_path):
    with pytest.raises(InputError, match="is missing"):
        load_detector(str(tmp_path / "model.onnx"))
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(InputError, match="cannot run"):
        load_detector(str(tmp_path / "model.onnx"))


def test_the_distributions_cascade_serves_without_cv2_data(tmp_path, monkeypatch):
    folder = pytest.importorskip("cv2.data").haarcascades
    monkeypatch.delattr(cv2, "data")
    monkeypatch.setattr(face_detector, "_SYSTEM_CASCADES", [str(tmp_path)])
    with pytest.raises(InputError, match="opencv-data"):
        load_detector("haar")
    shutil.copy(Path(folder, "haarcascade_frontalface_alt2.xml"), tmp_path)
    assert load_detector("haar").name == "Haar cascade"


def test_only_the_right_file_is_kept(cache, tmp_path):
    source = tmp_path / "served"
    assert not download(source.as_uri())
    source.write_bytes(b"weights")
    assert not download(source.as_uri())
    assert download(source.as_uri(), hashlib.sha256(b"weights").hexdigest())
    assert cached_model().read_bytes() == b"weights"
