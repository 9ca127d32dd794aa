"""Which processes may be reached from other computers, and the DDS settings that see to it."""

import os
import random
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

import psutil

from gazegraph.errors import InputError
from gazegraph.files.storage import write_text
from gazegraph.paths import runtime_directory, share_directory

NETWORK_VARIABLE = "GAZEGRAPH_NETWORK"
MODES = ("local", "gaze", "all")
RESULT_NODES = frozenset(
    {
        "attention",
        "gaze_estimator",
        "gaze_mapper",
        "recalibrator",
        "recorder",
        "robot_bridge",
        "tobii_driver",
    }
)
"""Shared under ``network:=gaze``. They publish no image, and DDS relays nothing."""
FRAME_NODES = frozenset({"narrow_camera", "player", "wide_camera"})
"""They publish whole frames, and so get the large segment of shared memory."""
PROFILE = share_directory() / "config" / "fastdds.xml"

# Stock nodes and commands count up from 0; the profile's maxInitialPeersRange covers all.
_PARTICIPANTS = range(12, 72)
_SMALL_SEGMENT_BYTES = 4 * 2**20
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_PEER_VARIABLES = ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS", "FASTDDS_ENVIRONMENT_FILE")
_XML = "http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles"
# Labs count their domains from 0, and ports above domain 101 collide with ephemeral ones.
_SIMULATION_DOMAINS = range(50, 101)


def dds_environment(node: str, environment: Mapping[str, str]) -> dict[str, str | None]:
    """Return the variables to set, or with None to remove, before `node` starts ROS."""
    mode = environment.get(NETWORK_VARIABLE, "local")
    if mode not in MODES:
        raise InputError(f"network must be one of {', '.join(MODES)}, not {mode!r}")
    shared = mode == "all" or (mode == "gaze" and node in RESULT_NODES)
    if shared and any(environment.get(name) for name in _PROFILE_VARIABLES):
        return {}
    profile = str(_profile(node, shared))
    changes: dict[str, str | None] = dict.fromkeys(_PROFILE_VARIABLES, profile)
    if shared:
        return changes
    changes |= dict.fromkeys(_PEER_VARIABLES)
    middleware = environment.get("RMW_IMPLEMENTATION") or "rmw_fastrtps_cpp"
    if "fastrtps" in middleware:
        # LOCALHOST would add transports that listen on every address.
        return changes | {
            "RMW_IMPLEMENTATION": middleware,
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
            "ROS_LOCALHOST_ONLY": None,
        }
    raise InputError(
        f"only Fast DDS can be kept on this computer, and RMW_IMPLEMENTATION is {middleware}; "
        "unset it, or pass network:=all and confine that middleware yourself"
    )


def _profile(node: str, shared: bool) -> Path:
    """Write the variant of `PROFILE` for one life of `node`, or without one for a command."""
    ElementTree.register_namespace("", _XML)
    root = ElementTree.parse(PROFILE).getroot()
    if node not in FRAME_NODES:
        next(root.iter(f"{{{_XML}}}segment_size")).text = str(_SMALL_SEGMENT_BYTES)
    if shared:
        for tag in ("interfaceWhiteList", "metatrafficUnicastLocatorList", "initialPeersList"):
            for parent in root.findall(f".//{{*}}{tag}/.."):
                parent.remove(parent.findall(f"{{*}}{tag}")[0])
    name = f"{node or 'command'}-{'shared' if shared else 'local'}"
    if node:
        participant = str(_next_participant())
        ElementTree.SubElement(root.findall(".//{*}rtps")[0], "participantID").text = participant
        name += f"-{participant}"
    path = runtime_directory() / "dds" / f"{name}.xml"
    write_text(path, ElementTree.tostring(root, encoding="unicode"))
    return path


def _next_participant() -> int:
    """Take ids in turn. A node that inherits a killed one's port is often deaf for good."""
    # Appending is atomic, so the file's length counts the starts without a lock.
    with (runtime_directory() / "starts").open("ab", buffering=0) as starts:
        starts.write(b".")
        return _PARTICIPANTS[starts.tell() % len(_PARTICIPANTS)]


def unused_domain() -> int:
    """Return a ``ROS_DOMAIN_ID`` that no process here uses, so simulated gaze reaches no robot."""
    # RTPS gives each domain 250 ports, from 7400 up.
    taken = {(c.laddr.port - 7400) // 250 for c in psutil.net_connections("udp") if c.laddr}
    taken.add(int(os.environ.get("ROS_DOMAIN_ID") or 0))
    return random.SystemRandom().choice([d for d in _SIMULATION_DOMAINS if d not in taken])
