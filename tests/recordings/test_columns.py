"""Arrays read straight from CDR equal the messages that the codec reads."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazegraph.messages.base import Header, Side, Status
from gazegraph.messages.codec import serialize, typestore
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.recordings.columns import ColumnReader

EYES = st.builds(EyeGaze, st.sampled_from(Side), st.just(Status.VALID), pupil_diameter=st.floats())
HEADERS = st.builds(Header, st.integers(0, 2 * 10**18), st.text("ab\u00e9", max_size=9))
GAZE = st.builds(
    Gaze, HEADERS, st.sampled_from(Status), screen_y=st.floats(), eyes=st.lists(EYES, max_size=2)
)


@given(st.lists(GAZE, max_size=12), st.booleans())
def test_any_mix_of_frames_eyes_and_byte_orders(messages, little_endian):
    expected = {
        "header.stamp": [gaze.header.stamp for gaze in messages],
        "header.frame_id": [gaze.header.frame_id for gaze in messages],
        "status": [gaze.status for gaze in messages],
        "screen_y": [gaze.screen_y for gaze in messages],
        "eyes.0.side": [gaze.eyes[0].side if gaze.eyes else -1 for gaze in messages],
        "eyes.1.pupil_diameter": [
            gaze.eyes[1].pupil_diameter if gaze.eyes[1:] else np.nan for gaze in messages
        ],
    }
    reader, store = ColumnReader(Gaze.ROS_TYPE, list(expected)), typestore()
    for index, gaze in enumerate(messages):
        stored = store.deserialize_cdr(serialize(gaze), Gaze.ROS_TYPE)
        order = little_endian or bool(index % 2)
        reader.add(bytes(store.serialize_cdr(stored, Gaze.ROS_TYPE, little_endian=order)))
    for path, values in reader.finish().items():
        np.testing.assert_array_equal(values, expected[path])


def test_bytes_of_another_definition_are_refused():
    reader = ColumnReader(Gaze.ROS_TYPE, ["status"])
    reader.add(serialize(Gaze(Header(), Status.LOST)) + bytes(8))
    with pytest.raises(ValueError, match="does not fit"):
        reader.finish()
