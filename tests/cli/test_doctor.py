import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from support.live import need_ros

from gazegraph.cli import main
from gazegraph.live import checkup


@pytest.mark.live
def test_a_working_installation_passes():
    need_ros()
    output = subprocess.check_output([sys.executable, "-m", "gazegraph", "doctor"], text=True)
    assert "a message came back" in output


def test_each_fault_comes_with_its_fix(monkeypatch, tmp_path, capsys):
    need_ros()
    (tmp_path / "ttyACM0").touch()
    monkeypatch.setattr(checkup, "DEVICES", tmp_path)
    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=64 * 10**6))
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    assert main(["doctor"]) == 1
    output = capsys.readouterr().out
    for fix in ("--shm-size", "usermod -aG", "plug in a camera", "pass network:=all"):
        assert fix in output
