"""Makes a process that is confined to loopback known to this computer's Cyclone DDS nodes.

Those expect greetings by multicast, and from Cyclone 11 on only at the network's interface. Fast
DDS sends neither while it is confined. Once a node has been greeted, all else runs on loopback.
"""

import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from gazegraph.nodes.dds_profile import LOOPBACK, discovery_ports

Address = tuple[str, int]

_GROUP = "239.255.0.1"
_ALL_OF_LOOPBACK = "127.255.255.255"
"""Reaches each of the nodes that share a port, where another address reaches only the last."""
_LARGEST_DATAGRAM = 65535


class Greeter:
    """Fast DDS greets `port` as a peer. What comes from `senders` is passed on in their domain."""

    def __init__(self) -> None:
        self.senders: dict[Address, int] = {}
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._socket.bind((LOOPBACK, 0))  # The kernel lets nothing from here leave the computer.
        # Several readers are sent their data through their group, which they have joined on the
        # network's interface only. Loopback carries it while any socket is a member there.
        membership = socket.inet_aton(_GROUP) + socket.inet_aton(LOOPBACK)
        self._socket.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
        self.port: int = self._socket.getsockname()[1]
        threading.Thread(target=self._pass_on, daemon=True).start()

    def _pass_on(self) -> None:
        while True:
            greeting, sender = self._socket.recvfrom(_LARGEST_DATAGRAM)
            if sender in self.senders:
                for listener in _stock_listeners(self.senders[sender]):
                    with suppress(OSError):  # The interface has gone down.
                        self._socket.sendto(greeting, listener)


@cache
def greeter() -> Greeter:
    """Return the process's only one, since Fast DDS reads its profile once."""
    return Greeter()


def own_addresses() -> set[str]:
    """Return the IPv4 addresses of this computer."""
    cards = psutil.net_if_addrs().values()
    return {found.address for card in cards for found in card if found.family == socket.AF_INET}


def _stock_listeners(domain: int) -> Iterator[Address]:
    """Yield the domain's discovery ports that are open at every address, at each of them."""
    # psutil would also search every process for the sockets' owners.
    bound = (line.split()[1] for line in Path("/proc/self/net/udp").read_text().splitlines())
    ports = {int(place[-4:], 16) for place in bound if place.startswith("00000000:")}
    for port in ports.intersection(discovery_ports(domain)):
        yield from ((address, port) for address in own_addresses() | {_ALL_OF_LOOPBACK})
