"""Every action of the live page."""

from collections.abc import Callable
from functools import partial

from gazegraph.files.storage import Document
from gazegraph.graph.target_run import Link
from gazegraph.views.monitor import snapshot
from gazegraph.views.monitor.controls import Controls
from gazegraph.views.monitor.latest import Latest
from gazegraph.views.monitor.pictures import PICTURES, available
from gazegraph.views.monitor.requests import Actions, Request
from gazegraph.views.monitor.runs import Runs


class LivePage:
    """It keeps nothing that the graph holds, so all tabs show the same."""

    def __init__(self, title: str, latest: Latest, link: Callable[[], Link]) -> None:
        self._title, self._latest, self._link = title, latest, link
        self.runs = Runs(latest, link)
        self.actions: Actions = {
            "overview": self._overview,
            "live": lambda request: snapshot.live(latest, request.stamp("after")),
            **{name: partial(draw, latest) for name, draw in PICTURES.items()},
            **Controls(latest, link).actions(),
            **self.runs.actions(),
        }

    def _overview(self, request: Request) -> Document:
        self._latest.watch()
        self.runs.keep_alive(request)
        state = snapshot.overview(self._latest, self._link().now())
        own = {"title": self._title, "ownRun": self.runs.name, "pictures": available(self._latest)}
        return state | own
