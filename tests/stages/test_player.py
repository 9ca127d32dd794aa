"""What the player publishes, and when it stops."""

import time

import pytest
from support.bags import at, gaze_at, study, write_bag

from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.stages.player import CLOCK, Player, PlayerParameters


@pytest.fixture
def bag(tmp_path):
    return write_bag(tmp_path / "bag", study(), namespace="rig")


def play(bag, passes=1, **parameters):
    player = Player(PlayerParameters(bag=str(bag), **parameters))
    pipeline = Pipeline([player])
    heard = [pipeline.collect(t) for t in (topics.GAZE, CLOCK, topics.SESSION, topics.LOOKS)]
    for _ in range(passes):
        player.poll()
    pipeline.drain()
    return player, *heard


def test_all_messages_at_the_asked_pace_with_a_clock(bag):
    began = time.monotonic()
    player, gaze, clock, sessions, looks = play(bag, rate=20.0, exclude="/looks", loop=True)
    assert time.monotonic() - began > 3.99 / 20
    assert len(gaze) == 700
    ticks = [tick.clock for tick in clock]
    assert ticks == sorted(ticks)
    assert (ticks[0], ticks[-1]) == (at(0), at(3.995) + 1)
    assert sessions == looks == []
    assert not player.stopping.is_set()


def test_it_ends_after_one_pass_unless_it_loops(bag):
    assert play(bag, rate=1e6)[0].stopping.is_set()
    assert len(play(bag, passes=2, rate=1e6, loop=True)[1]) == 1400


def test_a_clock_set_forward_while_recording_is_not_waited_for(tmp_path):
    messages = [(topics.GAZE, gaze_at(seconds)) for seconds in (0, 10**7)]
    assert len(play(write_bag(tmp_path, messages), loop=True)[1]) == 2


def test_damage_ends_even_a_loop(bag):
    data = bytearray((bag / "bag_0.mcap").read_bytes())
    data[4000] ^= 0xFF
    (bag / "bag_0.mcap").write_bytes(data)
    player = play(bag, rate=1e6, loop=True)[0]
    assert player.stopping.is_set()
    assert "damaged" in str(player.failure)


def test_a_mistyped_topic_is_refused(bag):
    with pytest.raises(InputError, match="no topic 'gase'"):
        play(bag, exclude="gase")
