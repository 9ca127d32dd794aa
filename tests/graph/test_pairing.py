from hypothesis import given
from hypothesis import strategies as st

from gazegraph.graph.pairing import Pairing
from gazegraph.messages.base import Header, Status
from gazegraph.messages.gaze import Gaze

stamps = st.sets(st.integers(0, 12)).map(sorted)


def at(stamp):
    return Gaze(Header(stamp), Status.LOST)


@given(stamps, stamps, st.randoms())
def test_all_common_stamps_pair_however_the_topics_interleave(firsts, seconds, random):
    paired = []
    pairing = Pairing(lambda a, b: paired.append((a.header.stamp, b.header.stamp)))
    queues = [(pairing.first, iter(firsts)), (pairing.second, iter(seconds))]
    turns = [0] * len(firsts) + [1] * len(seconds)
    random.shuffle(turns)
    for turn in turns:
        take, waiting = queues[turn]
        take(at(next(waiting)))
    assert paired == [(stamp, stamp) for stamp in firsts if stamp in seconds]


def test_messages_without_a_partner_are_counted_and_let_go():
    pairing = Pairing(lambda *_: None)
    for stamp in range(1000):
        pairing.first(at(stamp))
    assert pairing.unpaired > 950
    pairing.second(at(999))
    assert pairing.unpaired == 999
