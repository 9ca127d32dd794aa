"""The variants of ``config/fastdds.xml`` that the processes of a graph load."""

import os
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from gazegraph.files.storage import write_text
from gazegraph.graph.leftovers import launch_directory
from gazegraph.paths import runtime_directory, share_directory

PROFILE = share_directory() / "config" / "fastdds.xml"
LOOPBACK = "127.0.0.1"
FIRST_PORT, PORTS_PER_DOMAIN = 7400, 250
"""RTPS's numbering."""
_FIRST_PARTICIPANT_PORT, _PORTS_PER_PARTICIPANT = 10, 2

# Stock nodes and commands count up from 0; the profile's maxInitialPeersRange covers all.
_PARTICIPANTS = range(12, 72)
_SMALL_SEGMENT_BYTES = 4 * 2**20
_FRAME_SEGMENT_BYTES = 24 * 2**20
"""Half of an outside driver's: ours send windows, or frames only to a monitor or a recorder."""
_ON_FAST_DDS_2 = ("humble", "iron", "jazzy")
_XML = "http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles"
_CONFINING_TAGS = ("interfaceWhiteList", "metatrafficUnicastLocatorList", "initialPeersList")
_PEER = "<locator><udpv4><port>{port}</port><address>{address}</address></udpv4></locator>"
_WRITER_TIMES = (
    # A lost sample is sent again after a heartbeat, by default 3 s later.
    ("heartbeatPeriod", "heartbeat_period", 200),
    # At the default of 0, every sample wakes the thread that keeps the timers.
    ("nackSupressionDuration", "nack_supression_duration", 100),
)
"""Each one's tag in Fast DDS 2 and in 3, and its milliseconds."""
_TIME = "<{tag}><sec>0</sec><nanosec>{milliseconds}000000</nanosec></{tag}>"


@dataclass(frozen=True)
class Variant:
    """What differs between processes. `participant` is None for a command."""

    distribution: str
    domain: int
    participant: int | None
    greeter_port: int | None
    """None for a process that other computers may reach."""
    carries_frames: bool

    @property
    def is_shared(self) -> bool:
        return self.greeter_port is None

    @property
    def discovery_port(self) -> int:
        """Where the participant listens, or higher if that is taken."""
        own = _FIRST_PARTICIPANT_PORT + _PORTS_PER_PARTICIPANT * (self.participant or 0)
        return discovery_ports(self.domain).start + own

    def write(self) -> Path:
        ElementTree.register_namespace("", _XML)
        root = ElementTree.parse(PROFILE).getroot()

        def find(tag: str) -> ElementTree.Element:
            return root.findall(f".//{{*}}{tag}")[0]

        segment = _FRAME_SEGMENT_BYTES if self.carries_frames else _SMALL_SEGMENT_BYTES
        find("segment_size").text = str(segment)
        if self.is_shared:
            for tag in _CONFINING_TAGS:
                find(f"{tag}/..").remove(find(tag))
        else:
            peer = _PEER.format(port=self.greeter_port, address=LOOPBACK)
            find("initialPeersList").append(ElementTree.fromstring(peer))
        times = ElementTree.SubElement(find("data_writer"), "times")
        for old_tag, new_tag, milliseconds in _WRITER_TIMES:
            # One unknown tag discards the whole profile.
            tag = old_tag if self.distribution in _ON_FAST_DDS_2 else new_tag
            times.append(ElementTree.fromstring(_TIME.format(tag=tag, milliseconds=milliseconds)))
        if self.participant is not None:
            ElementTree.SubElement(find("rtps"), "participantID").text = str(self.participant)
        path = launch_directory(os.getpid()) / "fastdds.xml"
        write_text(path, ElementTree.tostring(root, encoding="unicode"))
        return path


def discovery_ports(domain: int) -> range:
    """Return the ports at which a domain's participants may listen for greetings."""
    first = FIRST_PORT + PORTS_PER_DOMAIN * domain
    return range(first, first + PORTS_PER_DOMAIN, _PORTS_PER_PARTICIPANT)


def next_participant() -> int:
    """Take ids in turn. A node that inherits a killed one's port is often deaf for good."""
    # Appending is atomic, so the file's length counts the starts without a lock.
    with (runtime_directory() / "starts").open("ab", buffering=0) as starts:
        starts.write(b".")
        return _PARTICIPANTS[starts.tell() % len(_PARTICIPANTS)]
