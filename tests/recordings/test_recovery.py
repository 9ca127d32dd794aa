"""``gazegraph recover`` keeps every whole chunk, and names what is not."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.bags import at, gaze_at

from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.recordings import bag_writer
from gazegraph.recordings.bag_reader import Bag
from gazegraph.recordings.recovery import recover

CHUNKS, IN_A_CHUNK = 5, 20


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "bag"
    with bag_writer.BagWriter(path) as writer, pytest.MonkeyPatch.context() as patch:
        for number in range(CHUNKS * IN_A_CHUNK):
            patch.setattr(bag_writer, "COMMIT_SECONDS", 1000)
            patch.setattr(bag_writer, "_MAX_PENDING_BYTES", 2**30 if number % IN_A_CHUNK else 0)
            writer._due = float("inf")
            writer.write(topics.GAZE, gaze_at(number / 10), at(number / 10))
    return path


def stamps(path):
    with Bag(path) as bag:
        return [gaze.header.stamp for gaze in bag.messages(topics.GAZE)]


def flipped(whole, folder, offset):
    file = shutil.copytree(whole, folder / "damaged") / "bag_0.mcap"
    data = bytearray(file.read_bytes())
    data[offset(data)] ^= 0x10
    file.write_bytes(data)
    return file.parent


@pytest.mark.parametrize(("chunk", "span"), [(0, "its start to 0.00 s"), (2, "3.90 s to 6.00 s")])
def test_one_flipped_bit_costs_one_chunk(whole, tmp_path, gazegraph, chunk, span):
    bag = flipped(whole, tmp_path, lambda d: [m.end() for m in re.finditer(b"zstd", d)][chunk] + 40)
    with pytest.raises(InputError, match="gazegraph recover"):
        stamps(bag)
    assert f"lost from {span}" in gazegraph("recover", bag, "--out", tmp_path / "new")
    expected = stamps(whole)
    del expected[chunk * IN_A_CHUNK : (chunk + 1) * IN_A_CHUNK]
    assert stamps(tmp_path / "new") == expected
    assert (tmp_path / "new").stat().st_mode & 0o077 == 0


@given(st.floats(0, 0.9999))
def test_wherever_the_bit_is_no_loss_goes_unnamed(whole, tmp_path_factory, place):
    folder = tmp_path_factory.mktemp("flip")
    recovered = recover(flipped(whole, folder, lambda d: int(place * len(d))), folder / "new")
    kept, expected = stamps(folder / "new"), stamps(whole)
    assert len(kept) >= len(expected) - IN_A_CHUNK
    for stamp in set(expected) - set(kept):
        assert any((a or 0) < stamp < (b or 2**63) for _, (a, b) in recovered.losses)
    assert set(kept) <= set(expected)


def test_a_sound_bag_loses_nothing_and_is_never_replaced(whole, tmp_path, gazegraph):
    assert "nothing was lost" in gazegraph("recover", whole, "--out", tmp_path / "new")
    assert stamps(tmp_path / "new") == stamps(whole)
    assert "never replaced" in gazegraph("recover", whole, "--out", whole, fails=True)
