"""The shell of ``monitor``: gives the page the graph's clock and services."""

from functools import partial

from gazegraph.nodes.client import GraphClient
from gazegraph.nodes.shell import StageNode
from gazegraph.stages.monitor import Monitor
from gazegraph.views.monitor.access import address


class MonitorNode(StageNode[Monitor]):
    def configure(self) -> None:
        super().configure()
        stage = self.stage
        stage.latest.namespace = self.node.get_namespace()
        stage.controls.now = self.now
        stage.controls.call = GraphClient(self.node).call
        if stage.parameters.port:
            # Not through the logger, which would publish the key on /rosout.
            stage.on_listening = partial(
                print, f"monitor: {address(stage.parameters.port)}", flush=True
            )
