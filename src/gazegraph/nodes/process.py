"""One process of a graph: its nodes, on one executor."""

import ctypes
import gc
import importlib.util
import pkgutil
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import count, takewhile
from typing import Any

from gazegraph.graph.inputs import Take
from gazegraph.graph.mailbox import Mailbox
from gazegraph.graph.runner import TICK_SECONDS
from gazegraph.nodes import ros_parameters
from gazegraph.nodes.context import new_executor
from gazegraph.nodes.shell import StageNode

_TICKS_PER_TRIM = 25


class Process:
    """Each stage stays a node of its own, with its name, parameters, topics and services."""

    def __init__(self, context: Any, arguments: Sequence[str]) -> None:
        self.context, self.arguments = context, arguments
        self.executor = new_executor(context)
        self.mailbox = Mailbox(self.later)
        self.offered: dict[str, list[Take]] = {}
        """For each topic that is published here, the nodes here that take it directly."""
        self._shells: list[StageNode[Any]] = []

    def offer(self, topic_name: str) -> list[Take]:
        return self.offered.setdefault(topic_name, [])

    def later(self, call: Callable[[], None]) -> None:
        self.executor.create_task(call)

    def run(self, executables: Sequence[str], is_told_to_stop: Callable[[], bool]) -> None:
        """Serve until told to stop, or until a source such as a bag has ended."""
        with ExitStack() as stack:
            stack.callback(self._shut_down)
            for name in executables:
                self._add(name)
            shells = self._shells
            for shell in shells:
                shell.prepare()
            for shell in shells:
                shell.begin()
                stack.callback(shell.end)
            # Collections would otherwise walk all that the imports made, in the middle of a frame.
            gc.freeze()
            try:
                for tick in takewhile(lambda _: not is_told_to_stop(), count()):
                    if tick % _TICKS_PER_TRIM == 0:
                        # The heap would keep what starting, or loading a network, took.
                        ctypes.CDLL(None).malloc_trim(0)
                    for shell in shells:
                        shell.check()
                    if any(shell.has_finished for shell in shells):
                        break
                    self._spin(TICK_SECONDS)
            finally:
                for shell in shells:
                    shell.halt()
            self._spin(max((shell.linger_seconds for shell in shells), default=0))

    def _add(self, executable: str) -> None:
        module = f"gazegraph.nodes.{executable}_node"
        kind = StageNode
        if importlib.util.find_spec(module):
            kind = pkgutil.resolve_name(f"{module}:{executable.title().replace('_', '')}Node")
        shell: StageNode[Any] = kind(executable, self)
        if ros_parameters.is_enabled(shell.node, executable):
            self._shells.append(shell)
        else:
            self.executor.remove_node(shell.node)
            shell.node.destroy_node()

    def _spin(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.executor.spin_once(timeout_sec=left)

    def _shut_down(self) -> None:
        self.executor.shutdown()
        for shell in self._shells:
            shell.node.destroy_node()
