"""Which processes may be reached from other computers, and the proof that DDS obeyed."""

import os
import random
import re
import socket
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any

import psutil

from gazegraph.errors import GazegraphError, InputError
from gazegraph.graph.stage import Stage
from gazegraph.nodes import dds_profile
from gazegraph.nodes.dds_profile import LOOPBACK, Variant
from gazegraph.nodes.greeter import Address, greeter, own_addresses

NETWORK_VARIABLE = "GAZEGRAPH_NETWORK"
MODES = ("local", "gaze", "all")
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")

_FAST_DDS = "rmw_fastrtps_cpp"
_SERVER_VARIABLE = "ROS_DISCOVERY_SERVER"
_WIDENING_VARIABLES = (
    "FASTDDS_ENVIRONMENT_FILE",
    "ROS2_EASY_MODE",
    "ROS_LOCALHOST_ONLY",
    "ROS_STATIC_PEERS",
)
# Labs count their domains from 0, and ports above domain 101 collide with ephemeral ones.
_SIMULATION_DOMAINS = range(50, 101)


@dataclass(frozen=True)
class Reach:
    """How one process joins ROS. `variant` is None if it loads no profile of ours."""

    mode: str
    variant: Variant | None = None
    environment: dict[str, str | None] = field(default_factory=dict)
    """The variables to set, or with None to remove, before ROS starts."""
    warning: str = ""

    def greet_from(self, sockets: Collection[Address]) -> None:
        """Have stock nodes greeted on behalf of the participant that opened these."""
        if self.variant and not self.variant.is_shared:
            greeter().senders |= dict.fromkeys(sockets, self.variant.domain)

    def verify(self, sockets: Collection[Address]) -> None:
        """Refuse the sockets that DDS opened unless they show that it took our profile."""
        if not self.variant:
            return
        exposed = [f"{ip}:{port}" for ip, port in sockets if not ip_address(ip).is_loopback]
        lowest = self.variant.discovery_port
        if exposed and not self.variant.is_shared:
            sign = f"it listens on {min(exposed)}, which network:={self.mode} forbids"
        elif sockets and not any(
            0 <= p - lowest < dds_profile.PORTS_PER_DOMAIN for _, p in sockets
        ):
            sign = f"it does not listen on port {lowest}"
        else:
            return
        raise GazegraphError(
            f"refusing to run: Fast DDS did not follow {self.environment[PROFILE_VARIABLES[0]]}: "
            f"{sign}. An XMLPARSER line above names a tag that it rejected; check that ROS_DISTRO "
            "names this ROS, and that config/fastdds.xml is unchanged"
        )


def plan_reach(
    stages: Sequence[type[Stage[Any]]], environment: Mapping[str, str], domain: int | None = None
) -> Reach:
    """Decide for a process of these stages, or without any for a command."""
    mode = environment.get(NETWORK_VARIABLE, "local")
    if mode not in MODES:
        raise InputError(f"network must be one of {', '.join(MODES)}, not {mode!r}")
    has_results = bool(stages) and all(stage.shares_results for stage in stages)
    is_shared = mode == "all" or (mode == "gaze" and has_results)
    middleware = _middleware(environment.get("RMW_IMPLEMENTATION") or _FAST_DDS, mode)
    if "fastrtps" not in middleware:
        return Reach(mode)
    changes: dict[str, str | None] = {} if mode == "all" else {"RMW_IMPLEMENTATION": middleware}
    if is_shared and any(environment.get(name) for name in PROFILE_VARIABLES):
        return Reach(mode, None, changes)
    variant = Variant(
        environment.get("ROS_DISTRO") or "jazzy",
        int(environment.get("ROS_DOMAIN_ID") or 0) if domain is None else domain,
        dds_profile.next_participant() if stages else None,
        None if is_shared else greeter().port,
        any(stage.publishes_frames for stage in stages),
    )
    changes |= dict.fromkeys(PROFILE_VARIABLES, str(variant.write()))
    if is_shared:
        return Reach(mode, variant, changes)
    changes |= dict.fromkeys(_WIDENING_VARIABLES)
    # LOCALHOST would add transports that listen on every address.
    changes["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"
    servers = environment.get(_SERVER_VARIABLE, "")
    changes[_SERVER_VARIABLE] = _own_servers(servers) or None
    if not servers or changes[_SERVER_VARIABLE]:
        return Reach(mode, variant, changes)
    problem = f"the discovery server {servers} is on another computer"
    if mode == "gaze":
        raise InputError(f"{problem}, where the cameras may not go; run one here, or network:=all")
    warning = f"{problem}, so its clients cannot see this graph; run one here, or use network:=all"
    return Reach(mode, variant, changes, warning)


def _middleware(chosen: str, mode: str) -> str:
    """Only Fast DDS can be confined. Other makers' DDS nodes still exchange topics with it."""
    if mode == "all" or "fastrtps" in chosen:
        return chosen
    if "zenoh" in chosen:
        raise InputError(
            f"{chosen} cannot hear DDS, and only Fast DDS can be kept on this computer; pass "
            "network:=all, and have Zenoh's router listen on 127.0.0.1 alone"
        )
    return _FAST_DDS


def _own_servers(servers: str) -> str:
    """Return this computer's discovery servers at loopback, in their places, which are ids."""
    own = {"localhost", socket.gethostname(), *own_addresses()}
    kept = []
    for server in servers.split(";"):
        match = re.fullmatch(r"(?:UDPv4:)?\[?([\w.-]+)\]?(:\d+)?", server.strip())
        kept.append(LOOPBACK + (match[2] or "") if match and match[1] in own else "")
    return ";".join(kept).rstrip(";")


def own_sockets() -> set[Address]:
    """Return where this process's sockets are bound."""
    return {(c.laddr.ip, c.laddr.port) for c in psutil.Process().net_connections() if c.laddr}


def unused_domain() -> int:
    """Return a ``ROS_DOMAIN_ID`` that no process here uses, so simulated gaze reaches no robot."""
    ports = (c.laddr.port for c in psutil.net_connections("udp") if c.laddr)
    taken = {(port - dds_profile.FIRST_PORT) // dds_profile.PORTS_PER_DOMAIN for port in ports}
    taken.add(int(os.environ.get("ROS_DOMAIN_ID") or 0))
    return random.SystemRandom().choice([d for d in _SIMULATION_DOMAINS if d not in taken])
