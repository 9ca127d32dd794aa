"""A study's own program, such as one in PsychoPy, in charge of a rig."""

import math
import os
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

from gazegraph.errors import GazegraphError, InputError
from gazegraph.graph import topics
from gazegraph.graph.launch_file import find_launch_file, read_launch_file
from gazegraph.graph.recorder_control import RecorderControl
from gazegraph.graph.service_calls import ask
from gazegraph.graph.target_run import Link, TargetRun
from gazegraph.graph.topics import Topic
from gazegraph.launching.simulated_rigs import simulated_rig
from gazegraph.live.graph import Connection, join_graph, start_graph
from gazegraph.live.watching import Dwell, Heard
from gazegraph.messages import services
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.calibration import RunKind
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.recalibration import Anchor
from gazegraph.messages.study import Marker, MarkerKind

Spot = Sequence[float]
Show = Callable[[float, float], object]

CALIBRATION_SPOTS = ((0.5, 0.5), (0.1, 0.1), (0.9, 0.9), (0.9, 0.1), (0.1, 0.9))
VALIDATION_SPOTS = ((0.3, 0.3), (0.7, 0.7), (0.7, 0.3), (0.3, 0.7))
READY_SECONDS = 60.0
_MATCH_SECONDS = 0.3
_ANSWER_SECONDS = 10.0
_STALE = SECOND // 2
_LOOK_SHARE = 0.5
"""The last part of a target's time is measured; in the first the eyes find it."""
_FRAME_SECONDS = 0.002
_SENT: tuple[Topic[Any], ...] = topics.MARKERS, topics.ANCHORS, topics.RUN, topics.VALIDATION


class Experiment:
    """Starts a rig, or joins a running one, for as long as its ``with`` block lasts.

    `rig` is a launch file's name or path, and the keywords are its launch arguments. Without a
    `rig` it joins the graph in `namespace`, which needs ROS. `simulated` puts the simulator
    behind the rig. Places on the screen run from 0 to 1, from its top left, and an area is its
    left, top, right and bottom. Times are seconds, and errors degrees.

    Raises `InputError` for a wrong argument or unit, and `GazegraphError` with the nodes' own
    words if no gaze comes or a node refuses.

    >>> with Experiment("screen", simulated=True, monitor_port=0) as study:
    ...     with study.trial("1"), study.stimulus("cross", at=(0.5, 0.5)):
    ...         looked = study.wait_for_look((0.4, 0.4, 0.6, 0.6), 0.2, timeout=30)
    >>> looked
    True
    """

    def __init__(self, rig: str = "", *, simulated: bool = False, **arguments: object) -> None:
        if not rig and (simulated or arguments.keys() - {"namespace", "network"}):
            raise InputError("a running graph takes only namespace and network; or name a rig")
        self._rig, self._simulated = os.fspath(rig), simulated
        self._arguments = {name: _launch_text(value) for name, value in arguments.items()}
        self._stack = ExitStack()

    def __enter__(self) -> "Experiment":
        with ExitStack() as stack:
            self._open(stack)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def gaze(self) -> Gaze:
        """The latest sample; its `screen_x` and `screen_y` are NaN unless it is valid.

        If none has come for half a second, its status is ``LOST``.
        """
        latest, now = self._heard.gazes[-1], self._graph.now()
        return latest if now - latest.header.stamp < _STALE else Gaze(Header(now), Status.LOST)

    def wait_for_look(
        self,
        area: Sequence[float] | str,
        seconds: float = 0.3,
        *,
        timeout: float = 10.0,
        meanwhile: Callable[[], object] | None = None,
    ) -> bool:
        """Return True once gaze has rested for `seconds` from now on, or False after `timeout`.

        `area` may also name a target of the graph. `meanwhile` is called over and over, to draw.
        """
        source, is_on = self._judge(area)
        dwell, deadline = Dwell(self._graph.now()), time.monotonic() + timeout
        _require_seconds(seconds, timeout)
        while True:
            fresh = takewhile(lambda m: m.header.stamp > dwell.seen, reversed(source.copy()))
            if dwell.reaches(seconds, [(m.header.stamp, is_on(m)) for m in fresh][::-1]):
                return True
            if time.monotonic() > deadline:
                return False
            if meanwhile:
                meanwhile()
            time.sleep(_FRAME_SECONDS)

    def start_session(self, participant: str, *, consent: bool = False) -> Path:
        """Forget the last person's calibration, and record into a new bag, which is returned."""
        bag = RecorderControl(self._graph.call).start_session(participant, consent=consent)
        self._heard.wait_until(
            lambda: (session := self._heard.last(topics.SESSION)) and session.bag == bag,
            _ANSWER_SECONDS,
            "the session did not begin",
        )
        time.sleep(_MATCH_SECONDS)  # in which the recorder finds the gaze
        return Path(bag)

    def stop_recording(self) -> None:
        """Close the bag. A rig that this experiment started also does so when it ends."""
        RecorderControl(self._graph.call).stop()

    def calibrate(
        self, show: Show, spots: Sequence[Spot] = CALIBRATION_SPOTS, seconds: float = 1.5
    ) -> float:
        """Calibrate, and return the mean error at the `spots`; `validate` tells it elsewhere.

        `show(x, y)` draws the target, and is called over and over for `seconds` at each spot. If
        too few looks succeed this raises `GazegraphError`, and the earlier calibration stays.
        """
        solution = self._run_targets(RunKind.CALIBRATION, show, spots, seconds)
        if not solution.success:
            raise GazegraphError(solution.message)
        return math.degrees(solution.error)

    def validate(
        self, show: Show, spots: Sequence[Spot] = VALIDATION_SPOTS, seconds: float = 1.5
    ) -> float:
        """Return the mean error at the `spots`, or NaN if none was seen, and record it."""
        return math.degrees(self._run_targets(RunKind.VALIDATION, show, spots, seconds).accuracy)

    @contextmanager
    def trial(self, label: object) -> Iterator[None]:
        """Mark the start and the end of a trial round a ``with`` block."""
        self._mark(MarkerKind.TRIAL_START, label)
        try:
            yield
        finally:
            self._mark(MarkerKind.TRIAL_END, label)

    @contextmanager
    def stimulus(self, label: object, at: Spot | None = None) -> Iterator[None]:
        """Mark a stimulus round a ``with`` block; enter it as soon as the stimulus is on show.

        Give `at` only for a small one that is meant to be looked at.
        """
        self._mark(MarkerKind.STIMULUS_ON, label, () if at is None else _on_screen(at, 2))
        try:
            yield
        finally:
            self._mark(MarkerKind.STIMULUS_OFF, label)

    def note(self, text: str) -> None:
        """Record any other event, at this moment."""
        self._mark(MarkerKind.NOTE, text)

    def anchor(self, at: Spot, seconds: float) -> None:
        """Tell the recalibrator that the person probably looked `at` in the last `seconds`."""
        _require_seconds(seconds)
        (x, y), now = _on_screen(at, 2), self._graph.now()
        start = now - round(seconds * SECOND)
        self._graph.send(topics.ANCHORS, Anchor(Header(now), start, now, x, y))

    def freeze(self, frozen: bool = True) -> None:
        """Keep the recalibrator's correction as it is, or let it learn again."""
        if not (node := self._heard.offering("freeze")):
            raise GazegraphError("this rig has no recalibrator to freeze")
        ask(self._graph.call, f"{node}/freeze", services.SET_BOOL, services.Switch(frozen))

    def _open(self, stack: ExitStack) -> None:
        arguments, expected = self._arguments, set()
        check: Callable[[], None] = lambda: None  # noqa: E731
        if self._simulated:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="gazegraph-"))
            arguments = simulated_rig(self._rig, Path(scratch), given=arguments)
        namespace = arguments.get("namespace", "")
        if self._rig:
            description = read_launch_file(find_launch_file(self._rig), arguments)
            graph = stack.enter_context(start_graph(description, isolated=self._simulated))
            self._graph: Connection = graph.connect()
            check, expected = graph.check, {node.name for node in description.nodes}
        else:
            self._graph = stack.enter_context(join_graph(namespace, None, arguments.get("network")))
        for topic in _SENT:
            self._graph.advertise(topic)
        self._heard = heard = Heard(self._graph, namespace)

        def is_ready() -> bool:
            check()
            return bool(heard.gazes and heard.nodes) and expected <= heard.nodes.copy().keys()

        heard.wait_until(is_ready, READY_SECONDS, "no gaze came")
        time.sleep(_MATCH_SECONDS)  # in which the nodes find what this process sends

    def _judge(self, area: Sequence[float] | str) -> tuple[deque[Any], Callable[[Any], bool]]:
        """Return the messages that tell of a look at `area`, and how to tell."""
        if isinstance(area, str):
            known = self._heard.last(topics.ALL_TARGETS)
            names = [target.name for target in known.targets] if known else []
            if area not in names:
                raise InputError(f"there is no target {area!r}; there are: {', '.join(names)}")
            return self._heard.attention, lambda state: bool(state.target == area)
        left, top, right, bottom = _on_screen(area, 4)
        if left >= right or top >= bottom:
            raise InputError(f"an area is left, top, right and bottom, with y down, not {area}")
        if not self._heard.last(topics.SCREEN):
            raise InputError("the rig has no screen; give it a screen_file, or name a target")
        return self._heard.gazes, lambda g: bool(
            left <= g.screen_x <= right and top <= g.screen_y <= bottom
        )

    def _run_targets(self, kind: RunKind, show: Show, spots: Sequence[Spot], seconds: float) -> Any:
        places, graph, heard = [_on_screen(spot, 2) for spot in spots], self._graph, self._heard
        _require_seconds(seconds)
        node = heard.offering("add_point")
        if kind == RunKind.CALIBRATION and not node:
            raise GazegraphError("no node of this rig can be calibrated")
        link = Link(graph.call, graph.send, graph.now, heard.gazes.copy, heard.last, node)
        run = TargetRun(link, kind, len(places))
        try:
            for number, (x, y) in enumerate(places, 1):
                show(x, y)
                run.show(str(number), (x, y))
                deadline = time.monotonic() + seconds
                while time.monotonic() < deadline:
                    show(x, y)
                    time.sleep(_FRAME_SECONDS)
                run.measure(seconds * _LOOK_SHARE)
            return run.finish()
        finally:
            run.cancel()

    def _mark(self, kind: MarkerKind, label: object, spot: Spot = ()) -> None:
        x, y = spot or (math.nan, math.nan)
        self._graph.send(topics.MARKERS, Marker(Header(self._graph.now()), kind, str(label), x, y))


def _launch_text(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _on_screen(place: Sequence[float], count: int) -> list[float]:
    numbers = [float(number) for number in place]
    if len(numbers) != count or not all(0 <= number <= 1 for number in numbers):
        raise InputError(
            f"give {count} numbers from 0 to 1, from the screen's top left, not {tuple(numbers)}; "
            "pixels and PsychoPy's units must be converted"
        )
    return numbers


def _require_seconds(seconds: float, longest: float = 30.0) -> None:
    if not 0 <= seconds <= longest:
        raise InputError(f"a look lasts 0 to {longest:g} seconds here, not {seconds:g}")
