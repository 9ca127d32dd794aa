"""Fixtures that all tests share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from gazegraph.cli import main

# As in nodes and commands. The number of threads changes the last bits of a product.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

SHARED = Path(__file__).resolve().parents[2] / "shared"
if (SHARED / "models").is_dir():
    os.environ.setdefault("GAZEGRAPH_MODELS", str(SHARED / "models"))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The third-party reference data beside the checkout."""
    folder = SHARED / "data"
    if not folder.is_dir():
        required = os.environ.get("CI") and not os.environ.get("GAZEGRAPH_WITHOUT_SHARED")
        (pytest.fail if required else pytest.skip)(f"{folder} is absent")
    return folder


@pytest.fixture
def gazegraph(capsys):
    """Run a command in this process; return its stdout, or its stderr if it `fails`."""

    def run(*words, fails=False):
        status = main([str(word) for word in words])
        output = capsys.readouterr()
        assert bool(status) == fails, output.err
        return output.err if fails else output.out

    return run
