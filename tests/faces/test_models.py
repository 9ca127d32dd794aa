"""Where the networks come from, and that nothing else is sent."""

import hashlib
import os
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import gazegraph
from gazegraph.errors import InputError
from gazegraph.faces.tracker import FaceTracker
from gazegraph.files import models
from gazegraph.sim.stills import people_still

WEIGHTS = b"the makers' weights"
SUMS = {"net.bin": hashlib.sha256(WEIGHTS).hexdigest()}
# The hook refuses each attempt before it is made, and so nothing is sent if the test fails.
WATCHED = """
import sys
attempts = []
def refuse(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "os.fork",
                 "subprocess.Popen", "urllib.Request"):
        attempts.append((event, details))
        raise OSError("refused by the test")
sys.addaudithook(refuse)
import gazegraph
from gazegraph.sim.stills import people_still
table = gazegraph.track(people_still(2).pixels).to_frame()
print(table["valid"].sum(), [name for name in sys.modules if "openvino_telemetry" in name])
print(attempts)
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv(models.FOLDER_VARIABLE, raising=False)
    return tmp_path / "cache/gazegraph"


@pytest.fixture
def site(tmp_path, cache, monkeypatch):
    """The folder that a maker's site serves, on loopback, and the one model that it has."""
    (folder := tmp_path / "site").mkdir()
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    model = models.Model("tests", f"http://127.0.0.1:{server.server_port}/", SUMS, "less is known")
    monkeypatch.setattr(models, "MODELS", [model])
    monkeypatch.setenv("no_proxy", "*")
    yield folder, model
    server.shutdown()
    server.server_close()


def test_a_download_counts_only_with_its_checksum(site, cache):
    folder, model = site
    (folder / "net.bin").write_bytes(b"<html>Sign in to the hotel's network</html>")
    models.fetch()
    assert not (cache / "net.bin").exists()
    assert models.describe() == [(model, "missing, so less is known")]
    (folder / "net.bin").write_bytes(WEIGHTS)
    models.fetch()
    assert model.path() is None, "a site that failed is left alone for a day"
    models.fetch(again=True)
    assert model.needed().read_bytes() == WEIGHTS


def test_the_named_folder_comes_first_unless_its_copy_is_damaged(site, cache, monkeypatch):
    folder, model = site
    (folder / "net.bin").write_bytes(WEIGHTS)
    models.fetch()
    monkeypatch.setenv(models.FOLDER_VARIABLE, str(folder))
    assert model.path() == folder / "net.bin"
    (folder / "net.bin").write_bytes(WEIGHTS[:-1])
    assert model.path() == cache / "net.bin"
    (cache / "net.bin").unlink()
    with pytest.raises(InputError, match=r"net\.bin is missing or damaged"):
        model.needed()


def test_pip_brings_the_models_in_a_wheel(cache, tmp_path, monkeypatch):
    model = models.Model("tests", "mediapipe/modules/tests/", SUMS)
    monkeypatch.setattr(models, "MODELS", [model])
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(InputError, match=r"pip could not download .* put net\.bin"):
        models.fetch()
    about = "mediapipe-0.10.21.dist-info/"
    with zipfile.ZipFile(tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{model.source}net.bin", WEIGHTS)
        wheel.writestr(f"{about}WHEEL", "Wheel-Version: 1.0\n")
        wheel.writestr(
            f"{about}METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21"
        )
    models.fetch()
    assert model.path() == cache / "net.bin"


def test_mediapipes_models_alone_do_the_job(monkeypatch):
    found = models.Model.path
    monkeypatch.setattr(models.Model, "path", lambda model: None if model.without else found(model))
    monkeypatch.setattr(models, "MODELS", [m for m in models.MODELS if not m.without])
    assert FaceTracker().reader.finder.name == "BlazeFace"
    table = gazegraph.track(people_still(2, people=2).pixels).to_frame()
    assert table.select("person", "method").rows() == [("1", "landmarks"), ("2", "landmarks")]
    with pytest.raises(InputError, match=r"gaze-estimation-adas-0002\.xml is missing"):
        FaceTracker(method="network")


def test_no_library_reaches_for_the_network(shared_data, tmp_path):
    """OpenVINO would, if it could import its sender. A stand-in says if it did."""
    (tmp_path / "openvino_telemetry.py").write_text("print('the sender was imported')")
    # Senders keep quiet in CI, and a choice stored in the home folder would hide them too.
    names = {"HOME": tmp_path, "XDG_CACHE_HOME": models.cache_directory().parent, "CI": ""}
    paths = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    environment = os.environ | {k: str(v) for k, v in names.items()} | {"PYTHONPATH": paths}
    output = subprocess.check_output([sys.executable, "-c", WATCHED], env=environment, text=True)
    assert output.splitlines() == ["1 []", "[]"]
