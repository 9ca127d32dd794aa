"""The ``player`` node: a bag's messages at their recorded pace, with ``/clock``."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gazegraph.errors import InputError
from gazegraph.graph import topics
from gazegraph.graph.driver import Driver
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.plugins import all_topics
from gazegraph.graph.topics import Topic
from gazegraph.messages.base import SECOND, Header, Message, Stamp
from gazegraph.messages.study import Playback
from gazegraph.recordings.bag_reader import Bag, Source, parse_remappings

# These describe the graph that is running: a replay must not pass for a recording in progress.
_NEVER_PLAYED = (topics.SESSION, topics.SETTINGS, topics.DIAGNOSTICS, topics.PLAYBACK, topics.RUN)
_CLOCK_SECONDS, _REPORT_SECONDS = 0.01, 1.0
_DELIVERY_SECONDS = 0.5
_LONGEST_PAUSE = 60 * SECOND
"""A longer one is skipped: the recorder was paused, or its clock was set forward."""


@dataclass(slots=True)
class Clock(Message, ros_type="rosgraph_msgs/msg/Clock"):
    """The time that nodes with ``use_sim_time`` follow."""

    clock: Stamp


CLOCK = Topic("/clock", Clock)


@dataclass(frozen=True)
class PlayerParameters(Parameters):
    bag: str = parameter("", "The bag's folder, or a .mcap or .db3 file")
    rate: float = parameter(1.0, "Speed, as a multiple of real time", minimum=1e-3, maximum=1e6)
    loop: bool = parameter(False, "Start again at the end; time then jumps back")
    exclude: str = parameter("", "Topics to leave out, separated by spaces, such as 'gaze looks'")
    delay: float = parameter(1.5, "Wait before the start, for subscribers to connect", minimum=0)
    bag_namespace: str = parameter("", "The rig to play, if the bag holds several")
    remap: str = parameter("", "Our topics' names in the bag, as 'TOPIC:=RECORDED ...'")


class Player(Driver[PlayerParameters]):
    """Publishes a bag's topics under its own namespace, and the bag's time on ``/clock``."""

    parameters_type = PlayerParameters
    publishes_frames = True

    def __init__(self, parameters: PlayerParameters) -> None:
        super().__init__(parameters)
        excluded = [name.strip("/") for name in parameters.exclude.split()]
        for name in set(excluded) - all_topics().keys():
            raise InputError(f"there is no topic {name!r} to exclude")
        self.topics = [
            topic
            for topic in all_topics().values()
            if topic not in _NEVER_PLAYED and topic.name not in excluded
        ]
        self.recorded_namespace = ""
        if parameters.bag:
            with self._open() as bag:
                self.recorded_namespace = bag.namespace
                self.topics = [topic for topic in self.topics if topic in bag]
        self._outlets = {topic.name: self.advertise(topic) for topic in self.topics}
        self._clock, self._playback = self.advertise(CLOCK), self.advertise(topics.PLAYBACK)
        self.publish: Callable[[Source, bytes], None] = self.publish_decoded
        self.failure: InputError | None = None

    @property
    def device_name(self) -> str:
        return f"bag {self.parameters.bag}"

    def start(self) -> None:
        if not self.parameters.bag:
            raise InputError("name the bag to play with bag:=FOLDER")

    def publish_decoded(self, source: Source, data: bytes) -> None:
        self._outlets[source.topic.name].publish(source.decode(data))

    def connect(self) -> None:
        self.stopping.wait(self.parameters.delay)

    def poll(self) -> None:
        """Play the bag once. Damage ends the playing, since trying again would not mend it."""
        try:
            with self._open() as bag:
                self._play(bag)
        except InputError as error:
            self.failure = error
        if self.failure or not self.parameters.loop:
            self.stopping.wait(_DELIVERY_SECONDS)
            self.stopping.set()

    def check_silence(self) -> None:
        """A pause in a bag is no fault."""

    def disconnect(self) -> None:
        """`poll` has closed the bag."""

    def _open(self) -> Bag:
        parameters = self.parameters
        remap = parse_remappings(parameters.remap.split())
        return Bag(Path(parameters.bag).expanduser(), parameters.bag_namespace or None, remap)

    def _play(self, bag: Bag) -> None:
        began, speed = time.monotonic(), self.parameters.rate * SECOND
        next_tick, next_report, origin, last = 0.0, 0.0, bag.start, bag.start
        for source, log_time, data in bag.records(*self.topics):
            if log_time - last > _LONGEST_PAUSE:
                origin += log_time - last
            due, last = (log_time - origin) / speed, log_time
            while not self.stopping.is_set():
                elapsed = time.monotonic() - began
                if elapsed >= next_tick:
                    next_tick = elapsed + _CLOCK_SECONDS
                    self._clock.publish(Clock(min(origin + round(elapsed * speed), log_time)))
                if elapsed >= next_report:
                    next_report = elapsed + _REPORT_SECONDS
                    self._report(bag, log_time)
                if elapsed >= due:
                    break
                time.sleep(min(due, next_tick) - elapsed)
            else:
                return
            self.publish(source, data)
        self._clock.publish(Clock(bag.end))
        self._report(bag, bag.end, ended=not self.parameters.loop)

    def _report(self, bag: Bag, now: int, ended: bool = False) -> None:
        position, duration = ((stamp - bag.start) / SECOND for stamp in (now, bag.end))
        self._playback.publish(Playback(Header(now), str(bag.path), position, duration, ended))
